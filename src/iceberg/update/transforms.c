#include "iceberg/update/transforms.h"

#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/roster.h"

#define KIND(name) (1U << TYPE_##name)
#define TIMESTAMPS (KIND(TIMESTAMP) | KIND(TIMESTAMPTZ) | KIND(TIMESTAMP_NS) | KIND(TIMESTAMPTZ_NS))
#define TRUNCATABLE (KIND(INT) | KIND(LONG) | KIND(DECIMAL) | KIND(STRING) | KIND(BINARY))

typedef struct {
  const char *name;
  gboolean has_width;
  guint32 source_kinds;
} Transform;

static const Transform transforms[] = {
    {"identity", FALSE, ~(KIND(GEOMETRY) | KIND(GEOGRAPHY))},
    {"bucket", TRUE, TRUNCATABLE | TIMESTAMPS | KIND(DATE) | KIND(TIME) | KIND(FIXED) | KIND(UUID)},
    {"truncate", TRUE, TRUNCATABLE},
    {"year", FALSE, TIMESTAMPS | KIND(DATE)},
    {"month", FALSE, TIMESTAMPS | KIND(DATE)},
    {"day", FALSE, TIMESTAMPS | KIND(DATE)},
    {"hour", FALSE, TIMESTAMPS},
    {"void", FALSE, G_MAXUINT32},
};

static gboolean parse_width(const char *text, guint64 *width) {
  if (*text != '[' || !g_str_has_suffix(text, "]"))
    return FALSE;
  g_autofree char *digits = g_strndup(text + 1, strlen(text) - 2);
  return g_ascii_string_to_unsigned(digits, 10, 1, G_MAXINT32, width, NULL);
}

static const Transform *parse(const json_t *field, guint64 *width) {
  const char *text = text_or(member_text(field, "transform"), "");
  for (const Transform *known = transforms; known < transforms + G_N_ELEMENTS(transforms);
       known++) {
    const gsize length = strlen(known->name);
    if (g_ascii_strncasecmp(text, known->name, length) == 0)
      return (known->has_width ? parse_width(text + length, width) : text[length] == '\0') ? known
                                                                                           : NULL;
  }
  return NULL;
}

static char *respell(const json_t *field) {
  guint64 width = 0;
  const Transform *transform = parse(field, &width);
  if (transform == NULL)
    return NULL;
  return transform->has_width ? g_strdup_printf("%s[%d]", transform->name, (int)width)
                              : g_strdup(transform->name);
}

gboolean transform_normalise(json_t *field, GError **error) {
  g_autofree char *spelling = respell(field);
  if (spelling == NULL)
    return fail(error, ERROR_INVALID_INPUT, "'%s' is not a transform",
                member_text(field, "transform"));
  member_set_text(field, "transform", spelling);
  return TRUE;
}

void transform_describe(const json_t *field, GString *description) {
  g_autofree char *spelling = respell(field);
  describe_value(member(field, "source-id"), description);
  describe_text(text_or(spelling, member_text(field, "transform")), description);
}

gboolean transform_is_void(const json_t *field) {
  return text_equal_caseless(member_text(field, "transform"), "void");
}

gboolean transform_check_source(const json_t *field, const Columns *columns, GError **error) {
  const gint64 id = member_number(field, "source-id");
  const Column *source = columns_find(columns, id);
  if (source == NULL)
    return fail(error, ERROR_INVALID_OBJECT, "The schema has no column with the 'source-id' %s",
                ID_KEY(id));
  guint64 width = 0;
  const Transform *transform = parse(field, &width);
  if (!type_is_primitive(source->kind) ||
      (transform != NULL && (transform->source_kinds & 1U << source->kind) == 0))
    return fail(error, ERROR_INVALID_OBJECT, "%s cannot be applied to column %s, of type %s",
                member_text(field, "transform"), ID_KEY(id), type_kind_name(source->kind));
  return TRUE;
}
