#include "hive/filter.h"

#include "base/error.h"
#include "base/text.h"

gboolean filter_fail(const Filter *test, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *fault = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fail(error, ERROR_META, "Error parsing filter at position %ld: %s", test->position, fault);
}

Filter *filter_group_new(FilterKind kind) {
  Filter *self = g_new0(Filter, 1);
  self->kind = kind;
  self->operands = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
  return self;
}

Filter *filter_test_new(FilterKind kind, const char *key, const char *value, glong position) {
  Filter *self = g_new(Filter, 1);
  *self = (Filter){kind, NULL, g_strdup(key), text_list_new(), .position = position};
  if (value != NULL)
    g_ptr_array_add(self->values, g_strdup(value));
  return self;
}

void filter_free(Filter *self) {
  g_clear_pointer(&self->operands, g_ptr_array_unref);
  g_clear_pointer(&self->values, g_ptr_array_unref);
  g_free(self->key);
  g_free(self);
}

char *filter_like_to_sql(const char *pattern) {
  GString *like = g_string_new(NULL);
  for (const char *at = pattern; *at != '\0'; at++) {
    gboolean escaped = *at == '\\' && g_ascii_ispunct(at[1]);
    at += escaped || (at[0] == '.' && at[1] == '*');
    if (*at == '!' || (escaped && (*at == '%' || *at == '_')))
      g_string_append_c(like, '!');
    g_string_append_c(like, escaped ? *at : *at == '*' ? '%' : *at == '.' ? '_' : *at);
  }
  return g_string_free(like, FALSE);
}
