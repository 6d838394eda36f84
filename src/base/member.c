#include "base/member.h"

#include "base/text.h"

json_t *member(const json_t *object, const char *name) {
  json_t *value = json_object_get(object, name);
  return json_is_null(value) ? NULL : value;
}

const char *member_text(const json_t *object, const char *name) {
  return json_string_value(json_object_get(object, name));
}

gint64 member_number(const json_t *object, const char *name) {
  return json_integer_value(json_object_get(object, name));
}

gint64 member_count(const json_t *object, const char *name) {
  gint64 count = -1;
  g_ascii_string_to_signed(text_or(member_text(object, name), ""), 10, 0, G_MAXINT64, &count, NULL);
  return count;
}
