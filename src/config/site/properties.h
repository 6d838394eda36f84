/* The keys of a stock server's files, and of its JVM, as Hadoop holds them: a later value wins
 * unless the earlier was final, and ${NAME} is replaced when a key is asked for. */
#pragma once

#include <glib.h>

typedef struct {
  char *name;
  /* The file or option that gave it, and its rank among those. */
  char *place;
  guint rank;
  char *value;
  /* The first variable that has no value and so is still in `value`, or NULL. */
  char *unset_variable;
} Property;

typedef struct Properties Properties;

Properties *properties_new(void);
void properties_free(Properties *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Properties, properties_free)

/* What is added from now on outranks all before it. */
void properties_begin_resource(Properties *self);
void properties_add(Properties *self, const char *name, const char *text, gboolean is_final,
                    const char *place);
/* As -DNAME=VALUE does. It is a variable, and it overrides a key of that name, even a final one. */
void properties_define(Properties *self, const char *assignment, const char *place);

/* NULL if it is absent or empty. */
const Property *properties_find(Properties *self, const char *name);
const char *properties_value(Properties *self, const char *name);
gboolean properties_has_empty(const Properties *self, const char *name);

/* In order, those names that match and that nobody has asked for yet. They belong to `self`. */
GPtrArray *properties_unread(const Properties *self, const char *pattern);
