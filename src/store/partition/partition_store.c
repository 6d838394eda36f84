#include "store/partition/partition_store.h"

#include "base/text.h"
#include "hive/partition_name.h"
#include "store/partition/partition_rows.h"
#include "store/record/descriptor_store.h"
#include "store/sequence.h"
#include "warehouse/location.h"

#define WITH_DESCRIPTORS                                                                           \
  " FROM PARTITIONS p ORDERED_JOIN SDS ON SDS.SD_ID = p.SD_ID WHERE p.TBL_ID = ?"

static const DbSequence partition_sequence = {"MPartition", "PARTITIONS", "PART_ID"};
static const ParameterTable partition_parameters = PARAMETER_TABLE("PARTITION_PARAMS", "PART_ID");

#define PARTITION_ROW "PART_ID, TBL_ID, SD_ID, PART_NAME, CREATE_TIME, LAST_ACCESS_TIME"
#define VALUE_ROW "PART_ID, PART_KEY_VAL, INTEGER_IDX"

static const char *const partition_columns[] = {
    "PARTITIONS.TBL_ID",           "PARTITIONS.PART_NAME",  "PARTITIONS.CREATE_TIME",
    "PARTITIONS.LAST_ACCESS_TIME", "{PARTITIONS.WRITE_ID}", NULL};

char *partition_name_of(const HmsTable *table, const GPtrArray *values) {
  GString *name = g_string_new(NULL);
  for (guint index = 0; index < values->len; index++)
    partition_name_append(name, ((HmsFieldSchema *)table->partitionKeys->pdata[index])->name,
                          values->pdata[index]);
  return g_string_free(name, FALSE);
}

/* The values are taken from the name, which saves reading a row for each. */
static void build_partition(Record *record, const DbRows *row, guint first) {
  HmsPartition *partition = HMS_NEW(PARTITION);
  partition_name_split(text_or(db_text(row, first + PARTITION_NAME), ""), NULL, partition->values);
  partition->createTime = db_int(row, first + PARTITION_CREATE_TIME);
  partition->lastAccessTime = db_int(row, first + PARTITION_ACCESS_TIME);
  if (!db_is_null(row, first + PARTITION_WRITE_ID))
    HMS_SET(partition, writeId, db_integer(row, first + PARTITION_WRITE_ID));
  if (record->descriptor != NULL)
    HMS_SET(partition, sd, record->descriptor);
  HMS_MARK(partition, values);
  HMS_MARK(partition, parameters);
  record->partition = partition;
  record->parameters = partition->parameters;
  record->parent_id = db_integer(row, first + PARTITION_TABLE_ID);
}

static const RecordKind partition_kind = {.table = "PARTITIONS",
                                          .id = "PARTITIONS.PART_ID",
                                          .from = "PARTITIONS",
                                          .parameters = &partition_parameters,
                                          .columns = partition_columns,
                                          .build = build_partition};

static Sql *covering(const PartitionKey *keys, guint count) {
  g_autoptr(GArray) ids = id_list_new();
  for (guint index = 0; index < count; index++)
    g_array_append_val(ids, keys[index].id);
  Sql *condition = sql_new(NULL);
  sql_cover_ids(condition, partition_kind.id, id_list_sort(ids));
  return condition;
}

/* Takes over what was found, and returns those with the keys, in their order. */
static GPtrArray *choose(GPtrArray *found, const Record *table, const PartitionKey *keys,
                         guint count) {
  g_autoptr(GHashTable) by_id =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)record_free);
  while (found->len > 0) {
    Record *record = g_ptr_array_steal_index(found, found->len - 1);
    g_hash_table_insert(by_id, &record->id, record);
  }
  for (guint index = 0; index < count; index++) {
    Record *record = NULL;
    if (!g_hash_table_steal_extended(by_id, &keys[index].id, NULL, (gpointer *)&record))
      continue;
    HMS_SET_TEXT(record->partition, catName, table->table->catName);
    HMS_SET_TEXT(record->partition, dbName, table->table->dbName);
    HMS_SET_TEXT(record->partition, tableName, table->table->tableName);
    g_ptr_array_add(found, record);
  }
  return found;
}

GPtrArray *partition_store_read(Db *db, const Record *table, const PartitionKey *keys, guint count,
                                GError **error) {
  g_autoptr(Sql) condition = covering(keys, count);
  GPtrArray *found =
      (count == 1 ? records_read_one : records_read_many)(db, &partition_kind, condition, error);
  return found != NULL ? choose(found, table, keys, count) : NULL;
}

gboolean partition_store_stream(Db *db, const Record *table, const PartitionKey *keys, guint count,
                                const PartitionSink *sink, GError **error) {
  g_autoptr(Sql) condition = covering(keys, count);
  g_auto(RecordRows) rows = {0};
  if (!record_rows_read(&rows, db, &partition_kind, condition, error))
    return FALSE;
  g_autoptr(GPtrArray) records =
      rows.has_rare_parts ? choose(record_rows_build(&rows, &partition_kind), table, keys, count)
                          : NULL;
  for (guint index = 0; records != NULL && index < records->len; index++)
    sink->take_whole(((Record *)records->pdata[index])->partition, sink->data);
  FlatPartition flat = {.table = table->table};
  for (guint index = 0; records == NULL && index < count; index++)
    if (db_seek(rows.heads, db_rows_search(rows.heads, keys[index].id)) &&
        db_integer(rows.heads, HEAD_ID) == keys[index].id) {
      partition_rows_flatten(&rows, &flat);
      sink->take_flat(&flat, sink->data);
    }
  return TRUE;
}

static gint64 shared_columns(const Record *table, const HmsStorageDescriptor *descriptor) {
  return table->descriptor != NULL && columns_equal(table->descriptor->cols, descriptor->cols)
             ? table->ids.columns
             : 0;
}

/* Partitions share the table's list of columns, or failing that the list of the one before. */
static gboolean insert_descriptors(Db *db, const Record *table, const GPtrArray *partitions,
                                   DescriptorIds *ids, GError **error) {
  g_autofree HmsStorageDescriptor **descriptors =
      g_new(HmsStorageDescriptor *, partitions->len + 1);
  const GPtrArray *other_columns = NULL;
  gint64 other_id = 0;
  for (guint index = 0; index < partitions->len; index++) {
    const HmsStorageDescriptor *descriptor = descriptors[index] =
        ((HmsPartition *)partitions->pdata[index])->sd;
    ids[index].columns = descriptor != NULL ? shared_columns(table, descriptor) : 0;
    if (descriptor == NULL || ids[index].columns != 0)
      continue;
    if ((other_columns == NULL || !columns_equal(other_columns, descriptor->cols)) &&
        !columns_insert(db, descriptor->cols, &other_id, error))
      return FALSE;
    other_columns = descriptor->cols;
    ids[index].columns = other_id;
  }
  return descriptors_insert(db, descriptors, ids, partitions->len, error);
}

static void add_values(DbBatch *batch, gint64 id, const GPtrArray *values) {
  for (guint index = 0; index < values->len; index++)
    db_batch_add(batch, id, values->pdata[index], index);
}

gboolean partition_store_insert(Db *db, const Record *table, const GPtrArray *partitions,
                                gint64 *first_id, GError **error) {
  g_autofree DescriptorIds *ids = g_new0(DescriptorIds, partitions->len + 1);
  if (!descriptors_take_owner_ids(db, &partition_sequence, partitions->len, FALSE, first_id,
                                  error) ||
      !insert_descriptors(db, table, partitions, ids, error))
    return FALSE;
  g_autoptr(GPtrArray) names = text_list_new();
  g_autoptr(DbBatch) rows = db_batch_new(db, "PARTITIONS", PARTITION_ROW);
  g_autoptr(DbBatch) values = db_batch_new(db, "PARTITION_KEY_VALS", VALUE_ROW);
  g_autoptr(DbBatch) parameters = parameters_batch(db, &partition_parameters);
  for (guint index = 0; index < partitions->len; index++) {
    const HmsPartition *partition = partitions->pdata[index];
    g_ptr_array_add(names, partition_name_of(table->table, partition->values));
    db_batch_add(rows, *first_id + index, table->id,
                 DB_VALUE_IF(partition->sd != NULL, ids[index].descriptor), names->pdata[index],
                 partition->createTime, partition->lastAccessTime);
    add_values(values, *first_id + index, partition->values);
    parameters_add(parameters, *first_id + index, partition->parameters);
  }
  if (!db_batch_insert(rows, error))
    return FALSE;
  if (!db_batch_insert(values, error))
    return FALSE;
  return db_batch_insert(parameters, error);
}

static gboolean rename_rows(Db *db, const HmsTable *table, gint64 id, const char *name,
                            const GPtrArray *values, GError **error) {
  g_autoptr(DbBatch) batch = db_batch_new(db, "PARTITION_KEY_VALS", VALUE_ROW);
  add_values(batch, id, values);
  if (!db_execute(db, error, "DELETE FROM PARTITION_KEY_VALS WHERE PART_ID = ?", id))
    return FALSE;
  if (!db_batch_insert(batch, error))
    return FALSE;
  if (db_column(db, "PART_COL_STATS.PARTITION_NAME") == NULL)
    return TRUE;
  return db_update(db, error, "PART_COL_STATS", "PART_ID, DB_NAME, TABLE_NAME, PARTITION_NAME", id,
                   table->dbName, table->tableName, name);
}

gboolean partition_store_update(Db *db, const Record *table, Record *stored,
                                const HmsPartition *wanted, GError **error) {
  const HmsPartition *old = stored->partition;
  g_autofree char *name = partition_name_of(table->table, wanted->values);
  gboolean moves = stored->parent_id != table->id || !text_list_equal(old->values, wanted->values);
  if (old->sd != NULL && wanted->sd != NULL &&
      !descriptor_update(db, stored, wanted->sd, shared_columns(table, wanted->sd), error))
    return FALSE;
  if ((moves || old->createTime != wanted->createTime ||
       old->lastAccessTime != wanted->lastAccessTime) &&
      !db_update(db, error, "PARTITIONS", PARTITION_ROW, stored->id, table->id,
                 DB_VALUE_IF(old->sd != NULL, stored->ids.descriptor), name, wanted->createTime,
                 wanted->lastAccessTime))
    return FALSE;
  if (!parameters_update(db, &partition_parameters, stored->id, old->parameters, wanted->parameters,
                         error))
    return FALSE;
  if (!moves)
    return TRUE;
  return rename_rows(db, table->table, stored->id, name, wanted->values, error);
}

GPtrArray *partition_store_locations(Db *db, gint64 table_id, GError **error) {
  return db_take_texts(db_query(db, error, "SELECT SDS.LOCATION" WITH_DESCRIPTORS, table_id));
}

GArray *partition_store_relocate(Db *db, gint64 table_id, const char *from, const char *to,
                                 GError **error) {
  g_autoptr(DbRows) rows =
      db_query(db, error, "SELECT SDS.SD_ID, SDS.LOCATION" WITH_DESCRIPTORS, table_id);
  g_autoptr(GPtrArray) locations = text_list_new();
  g_autoptr(DbBatch) batch = db_batch_new(db, "SDS", "SD_ID, LOCATION");
  g_autoptr(GArray) ids = id_list_new();
  while (rows != NULL && db_next(rows)) {
    g_autofree char *rest = location_relative(db_text(rows, 1), from);
    if (rest == NULL)
      continue;
    g_ptr_array_add(locations, location_child(to, rest));
    db_batch_add(batch, db_integer(rows, 0), locations->pdata[locations->len - 1]);
    g_array_append_vals(ids, &(gint64){db_integer(rows, 0)}, 1);
  }
  return rows != NULL && db_batch_update(batch, error) ? g_steal_pointer(&ids) : NULL;
}

gboolean partition_store_share_columns(Db *db, gint64 table_id, gint64 columns_id, GError **error) {
  g_autoptr(GArray) replaced =
      db_take_ids(db_query(db, error, "SELECT DISTINCT SDS.CD_ID" WITH_DESCRIPTORS, table_id));
  if (replaced == NULL)
    return FALSE;
  if (!db_execute(
          db, error,
          "UPDATE SDS SET CD_ID = ? WHERE SD_ID IN (SELECT SD_ID FROM PARTITIONS WHERE TBL_ID = ?)",
          columns_id, table_id))
    return FALSE;
  return columns_delete_unused(db, replaced, error);
}

gboolean partition_store_delete(Db *db, const GArray *ids, GError **error) {
  static const DbReference references[] = {{"PARTITION_PARAMS", "PART_ID"},
                                           {"PARTITION_KEY_VALS", "PART_ID"},
                                           {"PART_COL_STATS", "PART_ID"},
                                           {"PART_PRIVS", "PART_ID"},
                                           {"PART_COL_PRIVS", "PART_ID"},
                                           {"PARTITIONS", "PART_ID"},
                                           {0}};
  g_autoptr(GArray) descriptors =
      sql_query_ids_for_ids(db, "SELECT SD_ID FROM PARTITIONS WHERE PART_ID IN ", ids, error);
  if (descriptors == NULL)
    return FALSE;
  if (!db_delete_references(db, references, ids, error))
    return FALSE;
  return descriptors_delete(db, descriptors, error);
}
