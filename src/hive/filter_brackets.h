/* Joins a filter's terms as its brackets, ANDs and ORs say, without recursion.
 *
 * Generated filters have a bracket for each value: ((a OR b) OR c) OR d. That becomes one list, and
 * such brackets do not count towards limits.filter-depth. */
#pragma once

#include "hive/filter.h"

typedef struct Brackets Brackets;

Brackets *brackets_new(void);
void brackets_free(Brackets *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Brackets, brackets_free)

gboolean brackets_open(Brackets *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean brackets_are_open(const Brackets *self);
/* Takes over the term, and joins it to the one before by AND, unless an OR came between. */
gboolean brackets_add_term(Brackets *self, Filter *term, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Each of these must follow a term, or a bracket's close. */
gboolean brackets_add_or(Brackets *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean brackets_close(Brackets *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
Filter *brackets_finish(Brackets *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
