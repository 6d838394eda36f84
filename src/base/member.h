/* Reading the members of JSON objects. All take NULL, and give NULL or 0 for what is absent, null
 * or of another type. */
#pragma once

#include <glib.h>
#include <jansson.h>

json_t *member(const json_t *object, const char *name);
const char *member_text(const json_t *object, const char *name);
gint64 member_number(const json_t *object, const char *name);

/* Summaries and properties hold their numbers as text. This gives -1 for anything else. */
gint64 member_count(const json_t *object, const char *name);
