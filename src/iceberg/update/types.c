#include "iceberg/update/types.h"

#include "base/text.h"

#define SPACES " \t\n\v\f\r"
#define DEFAULT_CRS "OGC:CRS84"

enum { HIGHEST_PRECISION = 38 };

static const char *const kind_names[] = {
    [TYPE_BOOLEAN] = "boolean",
    [TYPE_INT] = "int",
    [TYPE_LONG] = "long",
    [TYPE_FLOAT] = "float",
    [TYPE_DOUBLE] = "double",
    [TYPE_DATE] = "date",
    [TYPE_TIME] = "time",
    [TYPE_TIMESTAMP] = "timestamp",
    [TYPE_TIMESTAMPTZ] = "timestamptz",
    [TYPE_STRING] = "string",
    [TYPE_UUID] = "uuid",
    [TYPE_BINARY] = "binary",
    [TYPE_FIXED] = "fixed",
    [TYPE_DECIMAL] = "decimal",
    [TYPE_TIMESTAMP_NS] = "timestamp_ns",
    [TYPE_TIMESTAMPTZ_NS] = "timestamptz_ns",
    [TYPE_UNKNOWN] = "unknown",
    [TYPE_GEOMETRY] = "geometry",
    [TYPE_GEOGRAPHY] = "geography",
    [TYPE_VARIANT] = "variant",
    [TYPE_STRUCT] = "struct",
    [TYPE_LIST] = "list",
    [TYPE_MAP] = "map",
    [TYPE_INVALID] = "an unknown type",
};

static const Type invalid = {.kind = TYPE_INVALID};

const char *type_kind_name(TypeKind kind) {
  return kind_names[kind];
}

gboolean type_is_primitive(TypeKind kind) {
  return kind < TYPE_VARIANT;
}

gboolean type_needs_format_3(TypeKind kind) {
  return kind >= TYPE_TIMESTAMP_NS && kind <= TYPE_VARIANT;
}

const TypePart *type_parts(TypeKind kind) {
  static const TypePart list[] = {{"element", "element-id", "element-required"}, {0}};
  static const TypePart map[] = {
      {"key", "key-id", NULL}, {"value", "value-id", "value-required"}, {0}};
  return kind == TYPE_LIST ? list : kind == TYPE_MAP ? map : &list[1];
}

static char *trim(char *text) {
  text += strspn(text, SPACES);
  for (gsize length = strlen(text); length > 0 && strchr(SPACES, text[length - 1]); length--)
    text[length - 1] = '\0';
  return text;
}

static gboolean parse_size(const char *text, guint64 highest, gint64 *size) {
  guint64 parsed = 0;
  const gboolean is_valid =
      text != NULL && g_ascii_string_to_unsigned(text, 10, 0, highest, &parsed, NULL);
  *size = (gint64)parsed;
  return is_valid;
}

static const char *find_algorithm(const char *name) {
  static const char *const algorithms[] = {"spherical", "vincenty", "thomas", "andoyer", "karney"};
  for (gsize index = 0; index < G_N_ELEMENTS(algorithms); index++)
    if (text_equal_caseless(name, algorithms[index]))
      return algorithms[index];
  return NULL;
}

static gboolean spell_spatial(const char *crs, const char *algorithm_name, GString *arguments) {
  const char *algorithm = find_algorithm(algorithm_name);
  const gboolean is_default = text_equal_caseless(crs, DEFAULT_CRS);
  if (algorithm != NULL)
    g_string_printf(arguments, "(%s, %s)", is_default ? DEFAULT_CRS : crs, algorithm);
  else if (!is_default)
    g_string_printf(arguments, "(%s)", crs);
  return *crs != '\0' && (algorithm != NULL || algorithm_name == NULL);
}

/* `text` is what follows the name, with its brackets. */
static gboolean parse_arguments(Type *type, const char *text, GString *arguments) {
  const gsize length = strlen(text);
  const char *brackets = type->kind == TYPE_FIXED ? "[]" : "()";
  if (length < 2 || text[0] != brackets[0] || text[length - 1] != brackets[1])
    return FALSE;
  g_autofree char *inside = g_strndup(text + 1, length - 2);
  char *comma = type->kind == TYPE_GEOMETRY ? NULL : strchr(inside, ',');
  if (comma != NULL)
    *comma = '\0';
  const char *first = trim(inside);
  const char *second = comma != NULL ? trim(comma + 1) : NULL;

  if (type->kind == TYPE_GEOMETRY)
    return strchr(first, ')') == NULL && spell_spatial(first, NULL, arguments);
  if (type->kind == TYPE_GEOGRAPHY)
    return spell_spatial(first, second, arguments);
  if (type->kind == TYPE_FIXED && second == NULL && parse_size(first, G_MAXINT32, &type->size))
    g_string_printf(arguments, "[%d]", (int)type->size);
  if (type->kind == TYPE_DECIMAL && parse_size(first, HIGHEST_PRECISION, &type->size) &&
      parse_size(second, G_MAXINT32, &type->scale))
    g_string_printf(arguments, "(%d, %d)", (int)type->size, (int)type->scale);
  return arguments->len > 0;
}

static TypeKind find_simple_kind(const char *name, gsize length) {
  for (TypeKind kind = 0; kind <= TYPE_VARIANT; kind++)
    if (g_ascii_strncasecmp(name, kind_names[kind], length) == 0 &&
        strlen(kind_names[kind]) == length)
      return kind;
  return TYPE_INVALID;
}

static Type parse_name(const char *name, GString *spelling) {
  const gsize length = strcspn(name, "([" SPACES);
  Type type = {.kind = find_simple_kind(name, length)};
  if (type.kind == TYPE_INVALID)
    return invalid;
  const char *rest = name + length + strspn(name + length, SPACES);
  g_autoptr(GString) arguments = g_string_new(NULL);
  if ((*rest != '\0' || type.kind == TYPE_FIXED || type.kind == TYPE_DECIMAL) &&
      !parse_arguments(&type, rest, arguments))
    return invalid;
  if (spelling != NULL)
    g_string_append(g_string_append(spelling, kind_names[type.kind]), arguments->str);
  return type;
}

Type type_parse(const json_t *type, GString *spelling) {
  if (json_is_string(type))
    return parse_name(json_string_value(type), spelling);
  for (TypeKind kind = TYPE_STRUCT; kind <= TYPE_MAP; kind++)
    if (text_equal(member_text(type, "type"), kind_names[kind]))
      return (Type){.kind = kind};
  return invalid;
}
