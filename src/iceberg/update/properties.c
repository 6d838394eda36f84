/* The actions on properties. As in Java, one that names any key makes a new version. */
#include "base/error.h"
#include "iceberg/update/actions.h"

typedef struct {
  MetadataKind kind;
  const char *key;
  gint64 lowest;
  gint64 highest;
} NumericProperty;

/* Java parses these whenever it commits or writes, so a bad one would stop every writer. */
static const NumericProperty numeric_properties[] = {
    {TABLE_METADATA, "commit.retry.num-retries", 0, G_MAXINT32},
    {TABLE_METADATA, "commit.retry.min-wait-ms", 0, G_MAXINT32},
    {TABLE_METADATA, "commit.retry.max-wait-ms", 0, G_MAXINT32},
    {TABLE_METADATA, "commit.retry.total-timeout-ms", 0, G_MAXINT32},
    {TABLE_METADATA, "commit.status-check.num-retries", G_MININT32, G_MAXINT32},
    {TABLE_METADATA, "commit.status-check.min-wait-ms", G_MININT64, G_MAXINT64},
    {TABLE_METADATA, "commit.status-check.max-wait-ms", G_MININT64, G_MAXINT64},
    {TABLE_METADATA, "commit.status-check.total-timeout-ms", G_MININT64, G_MAXINT64},
    {TABLE_METADATA, "commit.manifest.target-size-bytes", G_MININT64, G_MAXINT64},
    {TABLE_METADATA, "commit.manifest.min-count-to-merge", G_MININT32, G_MAXINT32},
    {TABLE_METADATA, "format-version", 1, HIGHEST_TABLE_FORMAT},
    {TABLE_METADATA, "write.metadata.previous-versions-max", G_MININT32, G_MAXINT32},
    {TABLE_METADATA, "write.metadata.metrics.max-inferred-column-defaults", G_MININT32, G_MAXINT32},
    {VIEW_METADATA, "version.history.num-entries", 1, G_MAXINT32},
};

const char *property_text(const json_t *metadata, const char *key) {
  return member_text(member(metadata, "properties"), key);
}

gint64 property_number(const json_t *metadata, const char *key, gint64 fallback) {
  const char *text = property_text(metadata, key);
  gint64 number = 0;
  return text != NULL && g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL)
             ? number
             : fallback;
}

static gboolean check_number(const NumericProperty *rule, const json_t *value, GError **error) {
  const char *text = json_string_value(value);
  if (text == NULL || (strlen(text) == json_string_length(value) &&
                       g_ascii_string_to_signed(text, 10, rule->lowest, rule->highest, NULL, NULL)))
    return TRUE;
  return fail(error, ERROR_INVALID_OBJECT, "The property %s must be an integer from %s to %s",
              rule->key, ID_KEY(rule->lowest), ID_KEY(rule->highest));
}

gboolean properties_store(Draft *draft, const json_t *properties, GError **error) {
  for (gsize index = 0; index < G_N_ELEMENTS(numeric_properties); index++) {
    const NumericProperty *rule = &numeric_properties[index];
    if (rule->kind == draft->kind && !check_number(rule, member(properties, rule->key), error))
      return FALSE;
  }
  if (json_object_size(properties) > 0)
    json_object_update(draft_edit(draft, "properties"), (json_t *)properties);
  return TRUE;
}

/* Java's early clients used other names. */
static const json_t *argument(const json_t *update, const char *name, const char *old_name,
                              Shape shape, GError **error) {
  if (member(update, name) == NULL && member(update, old_name) != NULL)
    name = old_name;
  return members_check(update, MEMBERS({name, shape, NEEDED}), "The update", error)
             ? member(update, name)
             : NULL;
}

gboolean set_properties(Draft *draft, const json_t *update, GError **error) {
  const json_t *properties = argument(update, "updates", "updated", A_TEXT_MAP, error);
  return properties != NULL && properties_store(draft, properties, error);
}

gboolean remove_properties(Draft *draft, const json_t *update, GError **error) {
  const json_t *keys = argument(update, "removals", "removed", SOME_TEXTS, error);
  FOR_EACH (key, keys)
    json_object_del(draft_edit(draft, "properties"), json_string_value(key));
  return keys != NULL;
}
