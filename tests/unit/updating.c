#include "updating.h"

const Occasion occasion = {"/t/metadata/00004-a.metadata.json", 1000000, UUID};

json_t *parse(const char *text) {
  g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
  json_t *value = json_loads(quoted, JSON_DECODE_ANY, NULL);
  if (value == NULL)
    g_error("This is not JSON: %s", quoted);
  return value;
}

void expect(const json_t *value, const char *path, const char *text) {
  g_auto(GStrv) steps = g_strsplit(path, "/", -1);
  for (char **step = steps; *step != NULL; step++)
    value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*step, NULL, 10))
                                 : json_object_get(value, *step);
  g_autoptr(json_t) expected = text != NULL ? parse(text) : NULL;
  if (value != expected && !json_equal(value, expected))
    g_error("%s is %s, and not %s", path, json_dumps(value, JSON_ENCODE_ANY), text);
}

static MetadataKind kind_of(const json_t *metadata) {
  return member(metadata, "view-uuid") != NULL ? VIEW_METADATA : TABLE_METADATA;
}

json_t *create(MetadataKind kind, const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) request = parse(text);
  json_t *metadata = metadata_create(kind, request, "/t//", &occasion, &error);
  g_assert_no_error(error);
  return metadata;
}

json_t *new_table(int format_version) {
  g_autofree char *request =
      g_strdup_printf("{'schema':" SCHEMA ",'properties':{'format-version':'%d'}}", format_version);
  return create(TABLE_METADATA, request);
}

json_t *new_view(void) {
  return create(VIEW_METADATA,
                "{'schema':" SCHEMA ",'view-version':" VERSION(9, SQL("hive", "1")) "}");
}

json_t *try_update(json_t *base, const char *text, const Occasion *when, GError **error) {
  g_autofree char *list = g_strconcat("[", text, "]", NULL);
  g_autoptr(json_t) updates = parse(list);
  g_autoptr(json_t) before = json_deep_copy(base);
  json_t *updated = metadata_update(kind_of(base), base, updates, when, error);
  expect(updates, "", list);
  g_assert_true(base == NULL || json_equal(base, before));
  g_autoptr(json_t) copy = json_deep_copy(updated);
  g_assert_true(updated == NULL ||
                (metadata_complete(kind_of(base), copy, NULL) && json_equal(copy, updated)));
  return updated;
}

void update_at(json_t **metadata, const char *text, gint64 now) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) base = *metadata;
  *metadata = try_update(base, text, &(Occasion){occasion.base_location, now, UUID}, &error);
  g_assert_no_error(error);
}

void update(json_t **metadata, const char *text) {
  update_at(metadata, text, occasion.now);
}

void expect_error(const GError *error, ErrorCode code, const char *words, const char *sent) {
  if (!error_is(error, code) || strstr(error->message, words) == NULL)
    g_error("%s gave \"%s\", and not error %d with \"%s\"", sent,
            error != NULL ? error->message : "success", code, words);
}

void expect_refusal(json_t *base, const char *text, ErrorCode code, const char *words) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) updated = try_update(base, text, &occasion, &error);
  expect_error(error, code, words, text);
  g_assert_null(updated);
}
