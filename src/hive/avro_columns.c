/* avro-c drops logical types and comments as it reads a schema, so this reads the JSON. */
#include "hive/avro_columns.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"

#include <jansson.h>

enum { DEEPEST = 200 };

typedef struct {
  /* Hive's types, by the full names that have been defined. A record has NULL until it ends. */
  GHashTable *named;
  gsize size;
  guint depth;
} Reader;

static char *type_of(Reader *self, const json_t *schema, const char *space, GError **error);

/* Some writers put a number in quotes. */
static int number_member(const json_t *schema, const char *key) {
  const char *text = member_text(schema, key);
  const double number =
      text != NULL ? g_ascii_strtod(text, NULL) : json_number_value(json_object_get(schema, key));
  return number >= 0 && number <= G_MAXINT ? (int)number : -1;
}

static char *full_name(const char *name, const char *space) {
  return strchr(name, '.') != NULL || text_is_empty(space) ? g_strdup(name)
                                                           : g_strconcat(space, ".", name, NULL);
}

static char *type_named(const Reader *self, const char *name, const char *space, GError **error) {
  static const char *const primitives[][2] = {
      {"null", "void"},   {"boolean", "boolean"}, {"int", "int"},      {"long", "bigint"},
      {"float", "float"}, {"double", "double"},   {"bytes", "binary"}, {"string", "string"}};
  for (guint index = 0; index < G_N_ELEMENTS(primitives); index++)
    if (text_equal(name, primitives[index][0]))
      return g_strdup(primitives[index][1]);
  g_autofree char *full = full_name(name, space);
  gpointer type = NULL;
  if (!g_hash_table_lookup_extended(self->named, full, NULL, &type) &&
      !g_hash_table_lookup_extended(self->named, name, NULL, &type))
    return fail_null(error, ERROR_DAMAGED, "the type %.100s is not defined", name);
  return type != NULL
             ? g_strdup(type)
             : fail_null(error, ERROR_DAMAGED, "%.100s holds itself, and no Hive type can", full);
}

static gboolean has_sizes_of_hive(const json_t *schema) {
  const char *logical = member_text(schema, "logicalType");
  const int precision = number_member(schema, "precision");
  const int scale = number_member(schema, "scale");
  const int length = number_member(schema, "maxLength");
  if (text_equal_caseless(logical, "decimal"))
    return precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision;
  if (text_equal_caseless(logical, "char") || text_equal_caseless(logical, "varchar"))
    return length >= 1 && length <= (text_equal_caseless(logical, "char") ? 255 : 65535);
  return TRUE;
}

/* Hive knows only these logical types. NULL for any other. */
static char *logical_type(const json_t *schema, const char *type) {
  const char *logical = member_text(schema, "logicalType");
  if (text_equal(type, "bytes") && text_equal_caseless(logical, "decimal"))
    return g_strdup_printf("decimal(%d,%d)", number_member(schema, "precision"),
                           number_member(schema, "scale"));
  if (text_equal(type, "string") && text_equal_caseless(logical, "char"))
    return g_strdup_printf("char(%d)", number_member(schema, "maxLength"));
  if (text_equal(type, "string") && text_equal_caseless(logical, "varchar"))
    return g_strdup_printf("varchar(%d)", number_member(schema, "maxLength"));
  if (text_equal(type, "int") && text_equal(logical, "date"))
    return g_strdup("date");
  return text_equal(type, "long") && text_equal(logical, "timestamp-millis") ? g_strdup("timestamp")
                                                                             : NULL;
}

/* Any Hive value may be null, so that branch goes. */
static char *union_type(Reader *self, const json_t *branches, const char *space, GError **error) {
  g_autoptr(GString) types = g_string_new(NULL);
  guint count = 0;
  for (size_t index = 0; index < json_array_size(branches); index++) {
    g_autofree char *type = type_of(self, json_array_get(branches, index), space, error);
    if (type == NULL)
      return NULL;
    if (!text_equal(type, "void") || json_array_size(branches) == 1)
      g_string_append_printf(types, "%s%s", count++ > 0 ? "," : "", type);
  }
  if (count == 0)
    return fail_null(error, ERROR_DAMAGED, "a union has no type in it");
  return count == 1 && json_array_size(branches) > 1 ? g_strdup(types->str)
                                                     : g_strdup_printf("uniontype<%s>", types->str);
}

static gboolean visit_fields(Reader *self, const json_t *record, const char *name,
                             AvroColumnVisitor visit, gpointer data, GError **error) {
  const json_t *fields = json_object_get(record, "fields");
  const char *dot = strrchr(name, '.');
  g_autofree char *space = g_strndup(name, dot != NULL ? dot - name : 0);
  if (!json_is_array(fields))
    return fail(error, ERROR_DAMAGED, "the record %.100s has no list of fields", name);
  g_hash_table_insert(self->named, g_strdup(name), NULL);
  for (size_t index = 0; index < json_array_size(fields); index++) {
    const json_t *field = json_array_get(fields, index);
    if (member_text(field, "name") == NULL)
      return fail(error, ERROR_DAMAGED, "a field of %.100s has no name", name);
    g_autofree char *column = text_fold(member_text(field, "name"));
    g_autofree char *type = type_of(self, json_object_get(field, "type"), space, error);
    if (type == NULL)
      return FALSE;
    visit(column, type, text_or(member_text(field, "doc"), ""), data);
  }
  return TRUE;
}

static void append_field(const char *name, const char *type, const char *comment, gpointer data) {
  GString *fields = data;
  g_string_append_printf(fields, "%s%s:%s", fields->len > 0 ? "," : "", name, type);
}

static gboolean is_record(const json_t *schema) {
  return text_equal(member_text(schema, "type"), "record") ||
         text_equal(member_text(schema, "type"), "error");
}

static char *name_defined(const json_t *schema, const char *space) {
  return full_name(text_or(member_text(schema, "name"), ""),
                   text_or(member_text(schema, "namespace"), space));
}

static char *define_type(Reader *self, const json_t *schema, const char *space, GError **error) {
  g_autofree char *name = name_defined(schema, space);
  g_autoptr(GString) fields = g_string_new(NULL);
  if (is_record(schema) && !visit_fields(self, schema, name, append_field, fields, error))
    return NULL;
  char *type =
      is_record(schema)
          ? g_strdup_printf("struct<%s>", fields->str)
          : g_strdup(text_equal(member_text(schema, "type"), "enum") ? "string" : "binary");
  g_hash_table_insert(self->named, g_steal_pointer(&name), g_strdup(type));
  return type;
}

static char *described_type(Reader *self, const json_t *schema, const char *space, GError **error) {
  const char *type = member_text(schema, "type");
  if (type == NULL)
    return fail_null(error, ERROR_DAMAGED, "a field, an array or a map has no type");
  if (is_record(schema) || text_equal(type, "enum") || text_equal(type, "fixed"))
    return define_type(self, schema, space, error);
  const gboolean is_map = text_equal(type, "map");
  if (is_map || text_equal(type, "array")) {
    g_autofree char *inner =
        type_of(self, json_object_get(schema, is_map ? "values" : "items"), space, error);
    return inner != NULL ? g_strdup_printf("%s%s>", is_map ? "map<string," : "array<", inner)
                         : NULL;
  }
  g_autofree char *logical = logical_type(schema, type);
  if (logical != NULL && !has_sizes_of_hive(schema))
    return fail_null(error, ERROR_DAMAGED, "Hive has no type %s", logical);
  return logical != NULL ? g_steal_pointer(&logical) : type_named(self, type, space, error);
}

static char *type_of(Reader *self, const json_t *schema, const char *space, GError **error) {
  if (++self->depth > DEEPEST)
    return fail_null(error, ERROR_DAMAGED, "it nests more than %d deep", DEEPEST);
  const gsize size_before = self->size;
  g_autofree char *type = json_is_string(schema)
                              ? type_named(self, json_string_value(schema), space, error)
                          : json_is_array(schema) ? union_type(self, schema, space, error)
                                                  : described_type(self, schema, space, error);
  self->depth--;
  if (type != NULL && (self->size = size_before + strlen(type)) > AVRO_LARGEST_SCHEMA)
    return fail_null(error, ERROR_DAMAGED, "its types take more than %d MB to spell",
                     AVRO_LARGEST_SCHEMA >> 20);
  return g_steal_pointer(&type);
}

static char *end_of_comment(char *start) {
  char *close = start[1] == '*' ? strstr(start + 2, "*/") : NULL;
  return close != NULL ? close + 2 : start[1] == '/' ? start + strcspn(start, "\n") : NULL;
}

/* Java's Avro allows comments, and many files begin with a licence. Lines keep their numbers. */
static void blank_comments(char *text) {
  gboolean is_in_string = FALSE;
  for (char *at = text; *at != '\0'; at++) {
    if (*at == '"')
      is_in_string = !is_in_string;
    else if (*at == '\\' && at[1] != '\0')
      at++;
    if (is_in_string || *at != '/')
      continue;
    const char *end = end_of_comment(at);
    if (end == NULL)
      return;
    for (char *inside = at; inside < end; inside++)
      *inside = *inside == '\n' ? '\n' : ' ';
  }
}

gboolean avro_columns_visit(const char *schema, AvroColumnVisitor visit, gpointer data,
                            GError **error) {
  if (strlen(schema) > AVRO_LARGEST_SCHEMA)
    return fail(error, ERROR_DAMAGED, "it is larger than %d MB", AVRO_LARGEST_SCHEMA >> 20);
  g_autofree char *text = g_strdup(schema);
  blank_comments(text);
  json_error_t fault;
  json_auto_t *record = json_loads(
      text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL,
      &fault);
  /* jansson's own words quote the text, which may be some other file's. */
  if (record == NULL)
    return fail(error, ERROR_DAMAGED, "it is not JSON, at line %d, column %d", fault.line,
                fault.column);
  if (!is_record(record))
    return fail(error, ERROR_DAMAGED, "it is not that of a record");
  g_autoptr(GHashTable) named = text_map_new();
  g_autofree char *name = name_defined(record, NULL);
  return visit_fields(&(Reader){.named = named}, record, name, visit, data, error);
}
