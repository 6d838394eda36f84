#include "catalog/statistics/statistics.h"

#include "base/text.h"
#include "catalog/partition/partition_rules.h"
#include "catalog/statistics/statistics_summary.h"
#include "catalog/table/table_reads.h"
#include "catalog/table/table_rules.h"
#include "store/table/table_store.h"

typedef struct {
  Db *db;
  Record *table;
  GHashTable *columns;
  const char *engine;
  /* Clients from before Hive 4 fail on the form for timestamps. They name no engine. */
  gboolean knows_timestamps;
} Reading;

static void reading_clear(Reading *self) {
  g_clear_pointer(&self->table, record_free);
  g_clear_pointer(&self->columns, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static gboolean reading_begin(Reading *self, Db *db, const StatisticsQuery *query, GError **error) {
  *self = (Reading){db, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    text_or(query->engine, DEFAULT_ENGINE), query->engine != NULL};
  for (guint index = 0; index < query->columns->len; index++)
    g_hash_table_add(self->columns, text_fold(query->columns->pdata[index]));
  if (!name_check(query->table, NAME_OF_OBJECT, error) || !db_begin_snapshot(db, error))
    return FALSE;
  self->table = table_store_get(db, query->table, error);
  return self->table != NULL &&
         table_check_readable_here(self->table->table, query->valid_write_ids, error);
}

static void add_packed(const Reading *self, GPtrArray *objects, const Summary *summary) {
  HmsColumnStatisticsObj *object = summary_pack(summary, self->knows_timestamps);
  if (object != NULL)
    g_ptr_array_add(objects, object);
}

HmsTableStatsResult *statistics_of_table(Db *db, const StatisticsQuery *query, GError **error) {
  g_auto(Reading) reading = {0};
  if (!reading_begin(&reading, db, query, error))
    return NULL;
  g_autoptr(GPtrArray) summaries = statistics_store_read(db, FALSE, &reading.table->id, 1,
                                                         reading.columns, reading.engine, error);
  if (summaries == NULL)
    return NULL;
  HmsTableStatsResult *result = HMS_NEW(TABLE_STATS_RESULT);
  for (guint index = 0; index < summaries->len; index++)
    add_packed(&reading, result->tableStats, summaries->pdata[index]);
  return result;
}

static HmsColumnStatistics *describe(const Reading *self, const Name *owner, const char *partition,
                                     const Summary *summary) {
  HmsColumnStatistics *result = HMS_NEW(COLUMN_STATISTICS);
  HmsColumnStatisticsDesc *description = result->statsDesc = HMS_NEW(COLUMN_STATISTICS_DESC);
  description->isTblLevel = partition == NULL;
  description->dbName = g_strdup(owner->database);
  description->tableName = g_strdup(owner->object);
  HMS_SET_TEXT(description, catName, owner->catalog);
  HMS_SET_TEXT(description, partName, partition);
  HMS_SET(description, lastAnalyzed, summary->analyzed);
  HMS_SET_TEXT(result, engine, self->engine);
  add_packed(self, result->statsObj, summary);
  return result;
}

static HmsColumnStatistics *read_column(const Reading *self, gint64 id, const char *partition,
                                        const char *column, GError **error) {
  g_autoptr(GPtrArray) found = statistics_store_read(self->db, partition != NULL, &id, 1,
                                                     self->columns, self->engine, error);
  if (found != NULL && found->len == 0)
    return fail_null(error, ERROR_NO_SUCH_OBJECT, "The column %s of %s has no statistics", column,
                     text_or(partition, self->table->table->tableName));
  const HmsTable *table = self->table->table;
  g_autoptr(Name) owner = name_of_table(table);
  return found != NULL ? describe(self, owner, partition, found->pdata[0]) : NULL;
}

static void attach(const Reading *self, const Name *owner, const char *partition,
                   const Summary *summary, HmsColumnStatistics **all) {
  if (*all == NULL)
    *all = describe(self, owner, partition, summary);
  else
    add_packed(self, (*all)->statsObj, summary);
}

gboolean statistics_attach_to_table(Db *db, HmsTable *table, const char *engine, GError **error) {
  const Reading reading = {.engine = text_or(engine, DEFAULT_ENGINE), .knows_timestamps = TRUE};
  g_autoptr(Name) name = name_of_table(table);
  g_autoptr(GPtrArray) found =
      statistics_store_read(db, FALSE, &table->id, 1, NULL, reading.engine, error);
  for (guint index = 0; found != NULL && index < found->len; index++)
    attach(&reading, name, NULL, found->pdata[index], &table->colStats);
  table->__isset_colStats = table->colStats != NULL;
  return found != NULL;
}

static gboolean attach_to_some(Db *db, const HmsTable *table, Record *const *records, guint count,
                               const char *engine, GError **error) {
  const Reading reading = {.engine = text_or(engine, DEFAULT_ENGINE), .knows_timestamps = TRUE};
  g_autoptr(Name) owner = name_of_table(table);
  g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autofree gint64 *ids = g_new(gint64, count);
  for (guint index = 0; index < count; index++) {
    ids[index] = records[index]->id;
    g_hash_table_insert(by_id, &ids[index], records[index]->partition);
  }
  g_autoptr(GPtrArray) found =
      statistics_store_read(db, TRUE, ids, count, NULL, reading.engine, error);
  for (guint index = 0; found != NULL && index < found->len; index++) {
    const Summary *summary = found->pdata[index];
    HmsPartition *partition = g_hash_table_lookup(by_id, &summary->owner_id);
    g_autofree char *name =
        partition->colStats == NULL ? partition_name_of(table, partition->values) : NULL;
    attach(&reading, owner, name, summary, &partition->colStats);
    HMS_MARK(partition, colStats);
  }
  return found != NULL;
}

gboolean statistics_attach_to_partitions(Db *db, const Record *table, const GPtrArray *records,
                                         const char *engine, GError **error) {
  for (guint start = 0; start < records->len; start += SQL_LONGEST_LIST)
    if (!attach_to_some(db, table->table, (Record **)records->pdata + start,
                        MIN(SQL_LONGEST_LIST, records->len - start), engine, error))
      return FALSE;
  return TRUE;
}

HmsColumnStatistics *statistics_of_column(Db *db, const Name *table, const char *partition,
                                          const char *column, GError **error) {
  if (column == NULL)
    return fail_null(error, ERROR_INVALID_INPUT, "The column's name is missing");
  g_autoptr(GPtrArray) columns = g_ptr_array_new();
  g_ptr_array_add(columns, (gpointer)column);
  g_auto(Reading) reading = {0};
  if (!reading_begin(&reading, db, &(StatisticsQuery){.table = table, .columns = columns}, error))
    return NULL;
  if (partition == NULL)
    return read_column(&reading, reading.table->id, NULL, column, error);
  g_autofree char *name =
      partition_chosen_name(reading.table->table, (PartitionChoice){.name = partition}, error);
  g_autoptr(Record) record = name != NULL ? partition_load(db, reading.table, name, error) : NULL;
  return record != NULL ? read_column(&reading, record->id, name, column, error) : NULL;
}

/* Gets the Summaries of one partition. It may take any of them, leaving an empty one behind. */
typedef void (*SummariesVisitor)(const Reading *reading, const char *partition, Summary **summaries,
                                 guint count, gpointer data);

static gboolean visit_some(const Reading *self, const PartitionKey *keys, guint count,
                           SummariesVisitor visit, gpointer data, GError **error) {
  g_autoptr(GArray) ids = id_list_new();
  g_autoptr(GHashTable) names = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint index = 0; index < count; index++) {
    g_array_append_val(ids, keys[index].id);
    g_hash_table_insert(names, (gpointer)&keys[index].id, keys[index].name);
  }
  g_autoptr(GPtrArray) found =
      statistics_store_read(self->db, TRUE, (const gint64 *)(gpointer)ids->data, count,
                            self->columns, self->engine, error);
  if (found == NULL)
    return FALSE;
  Summary **summaries = (Summary **)found->pdata;
  for (guint start = 0, end = 0; start < found->len; start = end) {
    while (end < found->len && summaries[end]->owner_id == summaries[start]->owner_id)
      end++;
    visit(self, g_hash_table_lookup(names, &summaries[start]->owner_id), summaries + start,
          end - start, data);
  }
  return TRUE;
}

static gboolean visit_partitions(const Reading *self, const GPtrArray *names,
                                 SummariesVisitor visit, gpointer data, GError **error) {
  g_autoptr(GArray) keys =
      partition_search(self->db, self->table, &(PartitionSearch){.names = names}, error);
  for (guint start = 0; keys != NULL && start < keys->len; start += SQL_LONGEST_LIST)
    if (!visit_some(self, &g_array_index(keys, PartitionKey, start),
                    MIN(keys->len - start, SQL_LONGEST_LIST), visit, data, error))
      return FALSE;
  return keys != NULL;
}

static void list_partition(const Reading *self, const char *partition, Summary **summaries,
                           guint count, gpointer by_partition) {
  GPtrArray *objects = hms_list_new();
  for (guint index = 0; index < count; index++)
    add_packed(self, objects, summaries[index]);
  g_hash_table_insert(by_partition, g_strdup(partition), objects);
}

HmsPartitionsStatsResult *statistics_of_partitions(Db *db, const StatisticsQuery *query,
                                                   const GPtrArray *partitions, GError **error) {
  g_auto(Reading) reading = {0};
  g_autoptr(HmsPartitionsStatsResult) result = HMS_NEW(PARTITIONS_STATS_RESULT);
  return reading_begin(&reading, db, query, error) &&
                 visit_partitions(&reading, partitions, list_partition, result->partStats, error)
             ? g_steal_pointer(&result)
             : NULL;
}

/* One column, over the partitions that have statistics for it. */
typedef struct {
  Summary *summary;
  guint partitions;
} Total;

static void total_free(gpointer self) {
  summary_free(((Total *)self)->summary);
  g_free(self);
}

typedef struct {
  GHashTable *totals;
  /* How many partitions have statistics for every column. */
  gint64 complete;
} Aggregate;

static void add_to_totals(GHashTable *totals, Summary *summary) {
  Total *total = g_hash_table_lookup(totals, summary->column);
  if (total == NULL) {
    total = g_new(Total, 1);
    *total = (Total){g_memdup2(summary, sizeof *summary), 1};
    *summary = (Summary){0};
    g_hash_table_insert(totals, total->summary->column, total);
  } else if (total->summary->kind == summary->kind) {
    summary_merge(total->summary, summary);
    total->partitions++;
  }
}

static void add_partition(const Reading *self, const char *partition, Summary **summaries,
                          guint count, gpointer data) {
  Aggregate *aggregate = data;
  aggregate->complete += count == g_hash_table_size(self->columns);
  for (guint index = 0; index < count; index++)
    add_to_totals(aggregate->totals, summaries[index]);
}

HmsAggrStats *statistics_aggregate(Db *db, const StatisticsQuery *query,
                                   const GPtrArray *partitions, GError **error) {
  g_auto(Reading) reading = {0};
  g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, total_free);
  Aggregate aggregate = {totals, 0};
  if (!reading_begin(&reading, db, query, error) ||
      !visit_partitions(&reading, partitions, add_partition, &aggregate, error))
    return NULL;
  HmsAggrStats *result = HMS_NEW(AGGR_STATS);
  result->partsFound = aggregate.complete;
  g_autoptr(GList) columns = g_list_sort(g_hash_table_get_keys(totals), (GCompareFunc)g_strcmp0);
  for (const GList *column = columns; column != NULL; column = column->next) {
    const Total *total = g_hash_table_lookup(totals, column->data);
    summary_extrapolate(total->summary, total->partitions, partitions->len);
    add_packed(&reading, result->colStats, total->summary);
  }
  return result;
}
