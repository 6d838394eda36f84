#include "catalog/iceberg/entry_row.h"

#include "base/member.h"
#include "base/text.h"
#include "catalog/iceberg/entries.h"
#include "catalog/iceberg/hive_columns.h"
#include "catalog/table/table_rules.h"
#include "iceberg/metadata_file.h"
#include "wire/protocol.h"

#define OWNER_PROPERTY "hive.metastore.table.owner"
#define ICEBERG_PACKAGE "org.apache.iceberg.mr.hive."

enum { LONGEST_JSON_PARAMETER = 32672 };

static const char *property(const json_t *metadata, const char *key) {
  return member_text(json_object_get(metadata, "properties"), key);
}

/* The one that is asked for is usually the last. */
static json_t *find(const json_t *metadata, const char *list_key, const char *id_key,
                    const json_t *id) {
  const json_t *list = json_object_get(metadata, list_key);
  for (size_t index = json_array_size(list); index > 0; index--)
    if (json_equal(json_object_get(json_array_get(list, index - 1), id_key), id))
      return json_array_get(list, index - 1);
  return NULL;
}

static json_t *current(const json_t *metadata, const char *list_key, const char *id_key,
                       const char *current_key) {
  return find(metadata, list_key, id_key, json_object_get(metadata, current_key));
}

static json_t *current_version(const json_t *view) {
  return current(view, "versions", "version-id", "current-version-id");
}

static json_t *current_schema(const RowSource *source) {
  const json_t *metadata = source->metadata;
  return source->kind == TABLE_METADATA
             ? current(metadata, "schemas", "schema-id", "current-schema-id")
             : find(metadata, "schemas", "schema-id",
                    json_object_get(current_version(metadata), "schema-id"));
}

/* NULL for a property that stays in the file, because in the row it would say what the row is. */
static const char *parameter_for(const char *property_key) {
  static const char *const kept_out[] = {
      POINTER_KEY,     PREVIOUS_POINTER_KEY, FORMAT_KEY,      "external",
      HANDLER_KEY,     PROVIDER_KEY,         "transactional", "transactional_properties",
      "metadata_hash", OWNER_PROPERTY,       DDL_TIME_KEY,    "translated_to_external"};
  g_autofree char *folded = text_fold(property_key);
  for (guint index = 0; index < G_N_ELEMENTS(kept_out); index++)
    if (text_equal_caseless(folded, kept_out[index]))
      return NULL;
  return text_equal(property_key, "gc.enabled") ? "external.table.purge" : property_key;
}

static void copy_properties(GHashTable *parameters, const json_t *metadata, gboolean removes) {
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach (json_object_get(metadata, "properties"), key, value) {
    const char *parameter = parameter_for(key);
    if (parameter != NULL)
      text_map_set(parameters, parameter, removes ? NULL : json_string_value(value));
  }
}

/* With NULL, or one that is too long, the parameter is removed. */
static void set_json(GHashTable *parameters, const char *key, const json_t *value) {
  g_autofree char *text = value != NULL ? json_dumps(value, JSON_COMPACT) : NULL;
  const gboolean fits = text != NULL && g_utf8_strlen(text, -1) <= LONGEST_JSON_PARAMETER;
  text_map_set(parameters, key, fits ? text : NULL);
}

static void set_unless_empty(GHashTable *parameters, const char *key, const json_t *listing) {
  set_json(parameters, key,
           json_array_size(json_object_get(listing, "fields")) > 0 ? listing : NULL);
}

static void describe_snapshot(GHashTable *parameters, const json_t *snapshot) {
  static const char *const totals[][2] = {{"numFiles", "total-data-files"},
                                          {"numRows", "total-records"},
                                          {"totalSize", "total-files-size"}};
  g_autoptr(json_t) summary = json_copy(json_object_get(snapshot, "summary"));
  json_object_del(summary, "operation");
  set_json(parameters, "current-snapshot-summary", summary);
  for (guint index = 0; index < G_N_ELEMENTS(totals); index++)
    if (member_text(summary, totals[index][1]) != NULL)
      text_map_set(parameters, totals[index][0], member_text(summary, totals[index][1]));
  static const char *const numbers[][2] = {{"current-snapshot-id", "snapshot-id"},
                                           {"current-snapshot-timestamp-ms", "timestamp-ms"}};
  for (guint index = 0; index < G_N_ELEMENTS(numbers); index++)
    if (snapshot == NULL)
      text_map_set(parameters, numbers[index][0], NULL);
    else
      text_map_set_number(parameters, numbers[index][0],
                          member_number(snapshot, numbers[index][1]));
}

/* The flag may have come from its creator's configuration, so its absence removes no handler. */
static void settle_handler(GHashTable *parameters, const json_t *metadata) {
  const char *flag = property(metadata, "engine.hive.enabled");
  if (flag != NULL)
    text_map_set(parameters, HANDLER_KEY,
                 text_is_true(flag) ? ICEBERG_PACKAGE "HiveIcebergStorageHandler" : NULL);
}

static void describe_table(GHashTable *parameters, const json_t *metadata) {
  settle_handler(parameters, metadata);
  text_map_set(parameters, "DO_NOT_UPDATE_STATS", "true");
  text_map_set(parameters, "COLUMN_STATS_ACCURATE", NULL);
  text_map_set_number(parameters, "snapshot-count",
                      (gint64)json_array_size(json_object_get(metadata, "snapshots")));
  describe_snapshot(parameters,
                    current(metadata, "snapshots", "snapshot-id", "current-snapshot-id"));
  set_unless_empty(parameters, "default-partition-spec",
                   current(metadata, "partition-specs", "spec-id", "default-spec-id"));
  set_unless_empty(parameters, "default-sort-order",
                   current(metadata, "sort-orders", "order-id", "default-sort-order-id"));
}

static void describe_view(HmsTable *row, const json_t *metadata) {
  const json_t *forms = json_object_get(current_version(metadata), "representations");
  const char *sql = NULL;
  for (size_t index = 0; index < json_array_size(forms); index++) {
    const json_t *form = json_array_get(forms, index);
    if (sql == NULL || text_equal_caseless(member_text(form, "dialect"), "hive"))
      sql = member_text(form, "sql");
  }
  HMS_SET_TEXT(row, viewOriginalText, sql);
  HMS_SET_TEXT(row, viewExpandedText, sql);
}

static HmsStorageDescriptor *descriptor_new(const RowSource *source, gboolean is_for_hive) {
  HmsStorageDescriptor *descriptor = HMS_NEW(STORAGE_DESCRIPTOR);
  hive_columns_add(descriptor->cols, current_schema(source), source->has_zoned_type);
  HMS_MARK(descriptor, cols);
  HMS_SET_TEXT(descriptor, location, member_text(source->metadata, "location"));
  HMS_SET_TEXT(descriptor, inputFormat,
               is_for_hive ? ICEBERG_PACKAGE "HiveIcebergInputFormat"
                           : "org.apache.hadoop.mapred.FileInputFormat");
  HMS_SET_TEXT(descriptor, outputFormat,
               is_for_hive ? ICEBERG_PACKAGE "HiveIcebergOutputFormat"
                           : "org.apache.hadoop.mapred.FileOutputFormat");
  HMS_SET(descriptor, serdeInfo, HMS_NEW(SER_DE_INFO));
  HMS_MARK(descriptor->serdeInfo, parameters);
  HMS_SET_TEXT(descriptor->serdeInfo, serializationLib,
               is_for_hive ? ICEBERG_PACKAGE "HiveIcebergSerDe"
                           : "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
  return descriptor;
}

static HmsTable *row_new(const RowSource *source) {
  HmsTable *row = HMS_NEW(TABLE);
  HMS_SET_TEXT(row, dbName, source->name->database);
  HMS_SET_TEXT(row, tableName, source->name->object);
  HMS_SET_TEXT(row, owner, source->user);
  HMS_SET(row, retention, G_MAXINT32);
  HMS_MARK(row, partitionKeys);
  HMS_SET_TEXT(row, tableType, source->kind == VIEW_METADATA ? "VIRTUAL_VIEW" : "EXTERNAL_TABLE");
  if (source->kind == TABLE_METADATA)
    text_map_set(row->parameters, "EXTERNAL", "TRUE");
  return row;
}

static void set_parameters(GHashTable *parameters, const RowSource *source) {
  copy_properties(parameters, source->old_metadata, TRUE);
  /* Left over from an unknown file, it would have a drop delete the new one's data. */
  if (source->old_metadata == NULL)
    text_map_set(parameters, "external.table.purge", NULL);
  copy_properties(parameters, source->metadata, FALSE);
  text_map_set(parameters, PREVIOUS_POINTER_KEY, text_map_get(parameters, POINTER_KEY));
  text_map_set(parameters, POINTER_KEY, source->pointer);
  text_map_set(parameters, FORMAT_KEY, entry_format(source->kind));
  text_map_set(parameters, "uuid", skeleton_uuid(source->metadata));
  set_json(parameters, "current-schema", current_schema(source));
}

HmsTable *entry_row_build(const RowSource *source) {
  HmsTable *row = source->stored != NULL ? wire_copy(source->stored) : row_new(source);
  const char *owner = property(source->metadata, OWNER_PROPERTY);
  if (owner != NULL && !text_equal(owner, property(source->old_metadata, OWNER_PROPERTY)))
    HMS_SET_TEXT(row, owner, owner);
  set_parameters(row->parameters, source);
  if (source->kind == VIEW_METADATA)
    describe_view(row, source->metadata);
  else
    describe_table(row->parameters, source->metadata);
  g_clear_object(&row->sd);
  HMS_SET(row, sd, descriptor_new(source, !text_is_empty(table_parameter(row, HANDLER_KEY))));
  return row;
}
