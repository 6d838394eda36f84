#include "catalog/iceberg/hive_columns.h"

#include "base/member.h"
#include "base/text.h"

typedef struct {
  GString *text;
  gboolean has_zoned_type;
} Spelling;

/* Iceberg's own catalog refuses the types that came with format 3. Each gets the nearest. */
static const char *simple_type(const char *type, gboolean has_zoned_type) {
  static const char *const by_prefix[][2] = {
      {"boolean", "boolean"}, {"int", "int"},         {"long", "bigint"},
      {"float", "float"},     {"double", "double"},   {"date", "date"},
      {"string", "string"},   {"uuid", "string"},     {"timestamp", "timestamp"},
      {"time", "string"},     {"fixed", "binary"},    {"binary", "binary"},
      {"geo", "binary"},      {"variant", "unknown"}, {"unknown", "void"}};
  if (has_zoned_type && g_str_has_prefix(type, "timestamptz"))
    return "timestamp with local time zone";
  for (guint index = 0; index < G_N_ELEMENTS(by_prefix); index++)
    if (g_str_has_prefix(type, by_prefix[index][0]))
      return by_prefix[index][1];
  return "unknown";
}

static void spell_primitive(const Spelling *self, const char *written) {
  g_autofree char *type = text_fold(written);
  if (!g_str_has_prefix(type, "decimal")) {
    g_string_append(self->text, simple_type(type, self->has_zoned_type));
    return;
  }
  for (const char *at = type; *at != '\0'; at++)
    if (!g_ascii_isspace(*at))
      g_string_append_c(self->text, *at);
}

static void spell(const Spelling *self, const json_t *type);

static void spell_fields(const Spelling *self, const json_t *fields) {
  for (size_t index = 0; index < json_array_size(fields); index++) {
    const json_t *field = json_array_get(fields, index);
    g_string_append_printf(self->text, "%s%s:", index > 0 ? "," : "",
                           text_or(member_text(field, "name"), ""));
    spell(self, json_object_get(field, "type"));
  }
}

static void spell(const Spelling *self, const json_t *type) {
  const char *kind = member_text(type, "type");
  if (kind == NULL) {
    spell_primitive(self, text_or(json_string_value(type), ""));
    return;
  }
  g_string_append_printf(self->text, "%s<", text_equal(kind, "list") ? "array" : kind);
  if (text_equal(kind, "list")) {
    spell(self, json_object_get(type, "element"));
  } else if (text_equal(kind, "map")) {
    spell(self, json_object_get(type, "key"));
    g_string_append_c(self->text, ',');
    spell(self, json_object_get(type, "value"));
  } else {
    spell_fields(self, json_object_get(type, "fields"));
  }
  g_string_append_c(self->text, '>');
}

void hive_columns_add(GPtrArray *columns, const json_t *schema, gboolean has_zoned_type) {
  const json_t *fields = json_object_get(schema, "fields");
  for (size_t index = 0; index < json_array_size(fields); index++) {
    const json_t *field = json_array_get(fields, index);
    const Spelling spelling = {g_string_new(NULL), has_zoned_type};
    spell(&spelling, json_object_get(field, "type"));
    HmsFieldSchema *column = HMS_NEW(FIELD_SCHEMA);
    HMS_SET_TEXT(column, name, member_text(field, "name"));
    HMS_TAKE_TEXT(column, type, g_string_free(spelling.text, FALSE));
    HMS_SET_TEXT(column, comment, member_text(field, "doc"));
    g_ptr_array_add(columns, column);
  }
}
