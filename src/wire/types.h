/* The generated types, and the means to fill them in. A field goes on the wire only when its
 * __isset_ flag is on. Lists and maps always exist; an absent string or inner struct is NULL. */
#pragma once

#include <hms_hive_metastore_types.h>

#define HMS_NEW(TYPE) g_object_new(HMS_TYPE_##TYPE, NULL)

/* Sends a list or map even when it is empty. */
#define HMS_MARK(object, field) ((object)->__isset_##field = TRUE)

#define HMS_SET(object, field, value) ((object)->field = (value), HMS_MARK(object, field))

/* Replaces a string with a new one, or with a copy. NULL unsets it. */
#define HMS_TAKE_TEXT(object, field, text)                                                         \
  ((object)->__isset_##field = hms_replace_text(&(object)->field, (text)))
#define HMS_SET_TEXT(object, field, text) HMS_TAKE_TEXT(object, field, g_strdup(text))

static inline gboolean hms_replace_text(char **field, char *text) {
  g_free(*field);
  *field = text;
  return text != NULL;
}

/* Makes a list field share `list`. */
static inline void hms_share_list(GPtrArray **field, GPtrArray *list) {
  g_ptr_array_ref(list);
  g_ptr_array_unref(*field);
  *field = list;
}
#define HMS_SET_LIST(object, field, list)                                                          \
  (hms_share_list(&(object)->field, (list)), HMS_MARK(object, field))

static inline GPtrArray *hms_list_new(void) {
  return g_ptr_array_new_with_free_func(g_object_unref);
}

/* The properties of an EnvironmentContext, which may be absent. */
static inline GHashTable *hms_context_properties(const HmsEnvironmentContext *context) {
  return context != NULL ? context->properties : NULL;
}
