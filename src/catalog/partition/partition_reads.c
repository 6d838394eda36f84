#include "catalog/partition/partition_rules.h"

#include "base/meter.h"
#include "base/text.h"
#include "catalog/batches.h"
#include "catalog/statistics/statistics.h"
#include "catalog/table/column_places.h"
#include "config/settings.h"
#include "hive/partition_name.h"
#include "store/table/table_store.h"

/* More would save statements, but lose more than that to the processor's cache. */
enum { PARTITIONS_AT_A_TIME = 512 };

/* A key may be named many times, and each makes every row longer. */
enum { MOST_KEYS_ASKED_FOR = 1000 };

/* What a short text takes in a set, beyond its bytes. */
enum { SET_ENTRY_OVERHEAD = 48 };

static Record *begin_reading(Db *db, const Name *name, GError **error) {
  return db_in_transaction(db) || db_begin_snapshot(db, error) ? table_store_get(db, name, error)
                                                               : NULL;
}

static gboolean find(FoundPartitions *found, Db *db, const Record *table,
                     const PartitionSearch *search, GError **error) {
  if (search->values != NULL &&
      (search->values->len == 0 || search->values->len > table->table->partitionKeys->len))
    return fail(error, ERROR_META,
                "Incorrect number of partition values: %s has %u keys, and %u were given",
                table->table->tableName, table->table->partitionKeys->len, search->values->len);
  return found_partitions_read(found, db, table, search, error);
}

/* Names and values are not limited. The message begins in Hive's words. */
static gboolean find_whole(FoundPartitions *found, Db *db, const Record *table,
                           const PartitionSearch *search, GError **error) {
  if (!find(found, db, table, search, error))
    return FALSE;
  const gint64 limit = settings()->max_partitions;
  const guint count =
      search->names != NULL && !search->is_limited ? search->names->len : found->keys->len;
  return limit == NO_LIMIT || count <= limit ||
         fail(
             error, ERROR_META,
             "Number of partitions scanned (=%u) on table '%s' exceeds limit (=%d). The setting is "
             "limits.partitions, or metastore.limit.partition.request",
             count, table->table->tableName, (int)limit);
}

static const PartitionKey *key_at(const FoundPartitions *found, guint index) {
  return &g_array_index(found->keys, PartitionKey, index);
}

gboolean partitions_visit(Db *db, const Name *name, const PartitionSearch *search,
                          PartitionVisitor visit, gpointer data, GError **error) {
  g_autoptr(Record) table = begin_reading(db, name, error);
  g_auto(FoundPartitions) found = {0};
  if (table == NULL || !find_whole(&found, db, table, search, error))
    return FALSE;
  for (Batches batch = {.total = found.keys->len, .most = PARTITIONS_AT_A_TIME};
       batches_next(&batch);) {
    g_autoptr(GPtrArray) records =
        partition_store_read(db, table, key_at(&found, batch.start), batch.count, error);
    if (batches_shrink(&batch, error))
      continue;
    if (records == NULL ||
        (search->statistics_engine != NULL &&
         !statistics_attach_to_partitions(db, table, records, search->statistics_engine, error)))
      return FALSE;
    for (guint index = 0; index < records->len; index++)
      if (!visit(((Record *)records->pdata[index])->partition, data, error))
        return FALSE;
  }
  return TRUE;
}

gboolean partitions_stream(Db *db, const Name *name, const PartitionSearch *search,
                           const PartitionSink *sink, GError **error) {
  g_autoptr(Record) table = begin_reading(db, name, error);
  g_auto(FoundPartitions) found = {0};
  if (table == NULL || !find_whole(&found, db, table, search, error))
    return FALSE;
  for (Batches batch = {.total = found.keys->len, .most = PARTITIONS_AT_A_TIME};
       batches_next(&batch);) {
    const gboolean is_done =
        partition_store_stream(db, table, key_at(&found, batch.start), batch.count, sink, error);
    if (!batches_shrink(&batch, error) && !is_done)
      return FALSE;
  }
  return TRUE;
}

gboolean partitions_visit_names(Db *db, const Name *name, const PartitionSearch *search,
                                PartitionNameVisitor visit, gpointer data, GError **error) {
  g_autoptr(Record) table = begin_reading(db, name, error);
  g_auto(FoundPartitions) found = {0};
  if (table == NULL || !find(&found, db, table, search, error))
    return FALSE;
  for (guint index = 0; index < found.keys->len; index++)
    visit(key_at(&found, index)->name, data);
  return TRUE;
}

HmsPartition *partition_get(Db *db, const Name *name, PartitionChoice choice, GError **error) {
  g_autoptr(Record) table = begin_reading(db, name, error);
  g_autofree char *chosen =
      table != NULL ? partition_chosen_name(table->table, choice, error) : NULL;
  g_autoptr(Record) stored = chosen != NULL ? partition_load(db, table, chosen, error) : NULL;
  return stored != NULL ? g_object_ref(stored->partition) : NULL;
}

static GArray *places_of_keys(const HmsTable *table, const GPtrArray *keys, GError **error) {
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(int));
  if (keys->len == 0)
    return fail_null(error, ERROR_META, "The request names no partition key");
  if (keys->len > MOST_KEYS_ASKED_FOR)
    return fail_null(error, ERROR_META,
                     "The request names %u partition keys, and may name at most %d", keys->len,
                     MOST_KEYS_ASKED_FOR);
  g_autoptr(GHashTable) known = column_places_new(table->partitionKeys);
  for (guint index = 0; index < keys->len; index++) {
    const char *key = ((HmsFieldSchema *)keys->pdata[index])->name;
    int place = column_places_find(known, key);
    if (place < 0)
      return fail_null(error, ERROR_META, "%s is not a partitioning key for the table",
                       text_or(key, "null"));
    g_array_append_val(places, place);
  }
  return g_steal_pointer(&places);
}

static HmsPartitionValuesRow *project(const char *name, const GArray *places) {
  g_autoptr(GPtrArray) values = text_list_new();
  partition_name_split(name, NULL, values);
  HmsPartitionValuesRow *row = HMS_NEW(PARTITION_VALUES_ROW);
  for (guint index = 0; index < places->len; index++) {
    guint place = g_array_index(places, int, index);
    g_ptr_array_add(row->row, g_strdup(place < values->len ? values->pdata[place] : ""));
  }
  return row;
}

/* Rows that have every key differ as their partitions do. */
static gboolean may_repeat(const HmsTable *table, const GArray *places) {
  g_autoptr(GHashTable) distinct = g_hash_table_new(NULL, NULL);
  for (guint index = 0; index < places->len; index++)
    g_hash_table_add(distinct, GINT_TO_POINTER(g_array_index(places, int, index)));
  return g_hash_table_size(distinct) < table->partitionKeys->len;
}

/* If there is no room to remember it, the meter says so. */
static gboolean is_new(GHashTable *seen, const HmsPartitionValuesRow *row) {
  g_autoptr(GString) identity = g_string_new(NULL);
  for (guint index = 0; index < row->row->len; index++)
    partition_name_append(identity, "k", row->row->pdata[index]);
  if (g_hash_table_contains(seen, identity->str))
    return FALSE;
  if (meter_add(meter_current(), identity->len + SET_ENTRY_OVERHEAD))
    g_hash_table_add(seen, g_strdup(identity->str));
  return TRUE;
}

gboolean partitions_visit_values(Db *db, const Name *name, const HmsPartitionValuesRequest *request,
                                 PartitionValuesVisitor visit, gpointer data, GError **error) {
  g_autoptr(Filter) filter = filter_parse(request->filter, error);
  g_autoptr(Record) table = filter != NULL ? begin_reading(db, name, error) : NULL;
  g_autoptr(GArray) places =
      table != NULL ? places_of_keys(table->table, request->partitionKeys, error) : NULL;
  g_auto(FoundPartitions) found = {0};
  if (places == NULL || !find(&found, db, table, &(PartitionSearch){.filter = filter}, error))
    return FALSE;
  const gboolean skips_repeats = request->applyDistinct && may_repeat(table->table, places);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const guint count = found.keys->len;
  gint64 left = request->maxParts > 0 ? request->maxParts : count;
  for (guint index = 0; index < count && left > 0; index++) {
    g_autoptr(HmsPartitionValuesRow) row =
        project(key_at(&found, request->ascending ? index : count - 1 - index)->name, places);
    if (skips_repeats && !is_new(seen, row))
      continue;
    if (!meter_check(meter_current(), error))
      return FALSE;
    visit(row, data);
    left--;
  }
  return TRUE;
}
