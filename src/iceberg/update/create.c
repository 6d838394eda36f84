/* The first metadata of a table or a view. */
#include "base/error.h"
#include "iceberg/update/actions.h"
#include "iceberg/update/finish.h"
#include "iceberg/update/schema_json.h"

#define METRICS_PREFIX "write.metadata.metrics.column."

/* The sources of the request's spec or order follow their columns. Its partition fields are
 * numbered anew too. */
static json_t *with_new_sources(const json_t *sent, const json_t *new_ids) {
  json_t *fields = json_array();
  FOR_EACH (original, member(sent, "fields")) {
    json_t *field = json_copy(original);
    json_array_append_new(fields, field);
    json_object_set(field, "source-id",
                    member(new_ids, ID_KEY(member_number(original, "source-id"))));
    json_object_del(field, "field-id");
  }
  json_t *copy = sent != NULL ? json_copy((json_t *)sent) : json_object();
  json_object_set_new(copy, "fields", fields);
  return copy;
}

static json_t *renumbered(const json_t *request, const char *name, const json_t *new_ids,
                          GError **error) {
  const json_t *sent = member(request, name);
  FOR_EACH (field, member(sent, "fields")) {
    const IdKey id = id_key(member_number(field, "source-id"));
    if (!key_set_has(new_ids, id.text))
      return fail_null(error, ERROR_INVALID_OBJECT,
                       "The schema has no column with the 'source-id' %s, which '%s' has", id.text,
                       name);
  }
  return with_new_sources(sent, new_ids);
}

static gboolean store_spec(Draft *draft, const json_t *request, const json_t *new_ids,
                           GError **error) {
  const json_t *sent = member(request, "partition-spec");
  if (sent != NULL && !spec_check_form(sent, error))
    return FALSE;
  g_autoptr(json_t) spec = renumbered(request, "partition-spec", new_ids, error);
  return spec != NULL && spec_store(draft, spec, error);
}

static gboolean store_order(Draft *draft, const json_t *request, const json_t *new_ids,
                            GError **error) {
  const json_t *sent = member(request, "write-order");
  if (sent != NULL && !sort_order_check_form(sent, error))
    return FALSE;
  g_autoptr(json_t) order = renumbered(request, "write-order", new_ids, error);
  return order != NULL && sort_order_store(draft, order, error) &&
         draft_set_current(draft, SORT_ORDERS, LAST_ADDED, error);
}

static gboolean store_layout(Draft *draft, const json_t *request, GError **error) {
  g_autoptr(json_t) schema =
      schema_normalise(member(request, "schema"), draft_format(draft), error);
  /* The ids that were sent must tell the columns apart, though they are not kept. */
  g_autoptr(Columns) as_sent = schema != NULL ? columns_new(schema, error) : NULL;
  if (as_sent == NULL)
    return FALSE;
  g_autoptr(json_t) new_ids = schema_renumber(schema);
  return schema_store(draft, schema, error) && store_spec(draft, request, new_ids, error) &&
         store_order(draft, request, new_ids, error);
}

static gboolean check_table_property(Draft *draft, const char *key, GError **error) {
  if (draft_format(draft) < 3 &&
      (g_str_equal(key, "encryption.key-id") || g_str_equal(key, "encryption.data-key-length")))
    return fail(error, ERROR_INVALID_INPUT, "The property %s needs format version 3", key);
  if (!g_str_has_prefix(key, METRICS_PREFIX))
    return TRUE;
  const Columns *columns = draft_columns(draft, error);
  return columns != NULL &&
         (columns_find_named(columns, key + strlen(METRICS_PREFIX)) != NULL ||
          fail(error, ERROR_INVALID_OBJECT, "The property %s names no column", key));
}

static gboolean store_table_properties(Draft *draft, const json_t *sent, GError **error) {
  static const char *const reserved[] = {
      "format-version",           "uuid",
      "snapshot-count",           "current-snapshot-id",
      "current-snapshot-summary", "current-snapshot-timestamp-ms",
      "current-schema",           "default-partition-spec",
      "default-sort-order",       NULL};
  g_autoptr(json_t) properties = json_pack("{ss}", "write.parquet.compression-codec", "zstd");
  const char *key;
  json_t *value;
  json_object_foreach ((json_t *)sent, key, value) {
    if (!check_table_property(draft, key, error))
      return FALSE;
    if (!g_strv_contains(reserved, key))
      json_object_set(properties, key, value);
  }
  return properties_store(draft, properties, error);
}

static gboolean fill_table(Draft *draft, const json_t *request, GError **error) {
  const Member *members =
      MEMBERS({"partition-spec", AN_OBJECT, OPTIONAL}, {"write-order", AN_OBJECT, OPTIONAL});
  return members_check(request, members, "The request", error) &&
         store_layout(draft, request, error) &&
         store_table_properties(draft, member(request, "properties"), error);
}

/* The version's ids are the client's guesses. Its summary and time are its own to give. */
static gboolean fill_view(Draft *draft, const json_t *request, GError **error) {
  if (!members_check(request, MEMBERS({"view-version", AN_OBJECT, NEEDED}), "The request", error))
    return FALSE;
  g_autoptr(json_t) version = json_copy(member(request, "view-version"));
  member_set_number(version, "version-id", 1);
  member_set_number(version, "schema-id", LAST_ADDED);
  draft->has_set_version = TRUE;
  return add_schema(draft, request, error) && view_version_store(draft, version, error) &&
         draft_set_current(draft, VERSIONS, LAST_ADDED, error) &&
         properties_store(draft, member(request, "properties"), error);
}

json_t *metadata_create(MetadataKind kind, const json_t *request, const char *location,
                        const Occasion *occasion, GError **error) {
  const Member *members =
      MEMBERS({"schema", AN_OBJECT, NEEDED}, {"properties", A_TEXT_MAP, OPTIONAL});
  if (!members_check(request, members, "The request", error) ||
      !members_check_limits(request, error))
    return NULL;
  const gint64 format_version =
      kind == TABLE_METADATA && property_text(request, "format-version") != NULL
          ? property_number(request, "format-version", 0)
          : DEFAULT_TABLE_FORMAT;
  if (!format_version_check(TABLE_METADATA, format_version, error))
    return NULL;
  g_autoptr(Draft) draft = draft_new(kind, NULL, format_version, occasion);
  if (!location_store(draft, location, error) ||
      !(kind == TABLE_METADATA ? fill_table : fill_view)(draft, request, error))
    return NULL;
  return draft_finish(draft, error);
}
