#include "catalog/statistics/statistics.h"

#include "base/text.h"
#include "catalog/partition/partition_rules.h"
#include "catalog/statistics/file_statistics.h"
#include "catalog/statistics/statistics_summary.h"
#include "catalog/statistics/statistics_target.h"
#include "catalog/table/column_places.h"
#include "catalog/table/table_rules.h"

/* The Summaries are borrowed. Of two for one column, it has the later. */
static GHashTable *index_by_column(const GPtrArray *summaries) {
  GHashTable *by_column = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < summaries->len; index++)
    g_hash_table_replace(by_column, ((Summary *)summaries->pdata[index])->column,
                         summaries->pdata[index]);
  return by_column;
}

/* Keeps those that pass the test, in their order. */
static void keep_only(GPtrArray *summaries, gboolean (*test)(const Summary *, GHashTable *),
                      GHashTable *data) {
  guint kept = 0;
  for (guint index = 0; index < summaries->len; index++) {
    Summary *summary = summaries->pdata[index];
    if (!test(summary, data))
      continue;
    summaries->pdata[index] = summaries->pdata[kept];
    summaries->pdata[kept++] = summary;
  }
  g_ptr_array_set_size(summaries, (int)kept);
}

static gboolean is_latest(const Summary *summary, GHashTable *by_column) {
  return g_hash_table_lookup(by_column, summary->column) == summary;
}

static gboolean is_marked(const Summary *summary, GHashTable *marked) {
  return g_hash_table_contains(marked, summary->column);
}

/* The names are borrowed. */
static GPtrArray *columns_of(const GPtrArray *summaries) {
  GPtrArray *columns = g_ptr_array_new();
  for (guint index = 0; index < summaries->len; index++)
    g_ptr_array_add(columns, ((Summary *)summaries->pdata[index])->column);
  return columns;
}

/* If a column comes twice, the later one counts. */
static GPtrArray *unpack_all(Target *target, const GPtrArray *objects, GError **error) {
  g_autoptr(GPtrArray) summaries = summary_list_new();
  for (guint index = 0; index < objects->len; index++) {
    g_autoptr(Summary) summary = summary_unpack(objects->pdata[index], error);
    if (summary == NULL || !target_check_column(target, summary->column, error))
      return NULL;
    summary->analyzed = seconds_now();
    g_ptr_array_add(summaries, g_steal_pointer(&summary));
  }
  g_autoptr(GHashTable) by_column = index_by_column(summaries);
  keep_only(summaries, is_latest, by_column);
  return g_steal_pointer(&summaries);
}

/* Columns that are not marked as accurate are dropped: the sum would pass for the whole truth. */
static gboolean merge_with_stored(const Target *target, GPtrArray *summaries, const char *engine,
                                  GError **error) {
  g_autoptr(GPtrArray) stored = target_read(target, engine, error);
  if (stored == NULL)
    return FALSE;
  g_autoptr(GHashTable) marked = statistics_marked_columns(target->record->parameters);
  g_autoptr(GHashTable) by_column = index_by_column(stored);
  keep_only(summaries, is_marked, marked);
  for (guint index = 0; index < summaries->len; index++) {
    Summary *summary = summaries->pdata[index];
    const Summary *earlier = g_hash_table_lookup(by_column, summary->column);
    if (earlier != NULL && earlier->kind == summary->kind)
      summary_merge(summary, earlier);
  }
  return TRUE;
}

static gboolean write_target(Target *target, const HmsColumnStatistics *statistics,
                             StatisticsUpdate update, GError **error) {
  const char *engine = text_or(statistics->engine, text_or(update.engine, DEFAULT_ENGINE));
  g_autoptr(GPtrArray) summaries = unpack_all(target, statistics->statsObj, error);
  if (summaries == NULL || (update.merges && !merge_with_stored(target, summaries, engine, error)))
    return FALSE;
  g_autoptr(GPtrArray) columns = columns_of(summaries);
  if (!statistics_store_delete(target->db, &target->owner, columns, engine, error))
    return FALSE;
  if (!statistics_store_insert(target->db, &target->owner, summaries, engine, error))
    return FALSE;
  return update.leaves_marks || target_mark(target, columns, TRUE, error);
}

static Name *table_described(const HmsColumnStatisticsDesc *description) {
  return name_new(description->catName, description->dbName, description->tableName);
}

static gboolean check_descriptions(const GPtrArray *list, StatisticsLevel *level, GError **error) {
  g_autoptr(Name) first = NULL;
  for (guint index = 0; index < list->len; index++) {
    const HmsColumnStatisticsDesc *description =
        ((HmsColumnStatistics *)list->pdata[index])->statsDesc;
    if (description == NULL)
      return fail(error, ERROR_INVALID_OBJECT, "Column statistics need a description");
    g_autoptr(Name) name = table_described(description);
    if (!name_check(name, NAME_OF_OBJECT, error))
      return FALSE;
    if (*level == STATISTICS_AS_DESCRIBED)
      *level = description->isTblLevel ? STATISTICS_OF_TABLE : STATISTICS_OF_PARTITIONS;
    if (*level == STATISTICS_OF_PARTITIONS && description->partName == NULL)
      return fail(error, ERROR_INVALID_OBJECT, "Statistics of a partition need its name");
    if (first == NULL)
      first = g_steal_pointer(&name);
    else if (!name_equal(first, name))
      return fail(error, ERROR_META, "One call cannot set statistics of both %s and %s",
                  first->text, name->text);
  }
  return *level != STATISTICS_OF_TABLE || list->len == 1 ||
         fail(error, ERROR_META, "A table takes one set of statistics, and %u were given",
              list->len);
}

static gboolean write_all(const Subject *subject, const GPtrArray *list, StatisticsUpdate update,
                          GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint index = 0; update.level != STATISTICS_OF_TABLE && index < list->len; index++)
    g_ptr_array_add(names, ((HmsColumnStatistics *)list->pdata[index])->statsDesc->partName);
  for (guint index = 0; index < list->len; index++) {
    const HmsColumnStatistics *statistics = list->pdata[index];
    const char *partition = names->len > 0 ? names->pdata[index] : NULL;
    if (partition != NULL && index % SQL_LONGEST_LIST == 0 &&
        !subject_read_partitions(subject, names, index, error))
      return FALSE;
    g_auto(Target) target = {0};
    if (!target_find(&target, subject, partition, error))
      return FALSE;
    /* Each task that wrote to a partition reports its own share. */
    StatisticsUpdate share = update;
    share.merges |= !g_hash_table_add(seen, g_memdup2(&target.owner.id, sizeof(gint64)));
    if (!write_target(&target, statistics, share, error))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  const GPtrArray *list;
  StatisticsUpdate update;
} Writing;

static gboolean apply_update(gpointer writing, Unit *unit, GError **error) {
  const Writing *self = writing;
  g_autoptr(Name) name = table_described(((HmsColumnStatistics *)self->list->pdata[0])->statsDesc);
  g_auto(Subject) subject = {0};
  return subject_hold(&subject, unit, name, error) &&
         write_all(&subject, self->list, self->update, error);
}

gboolean statistics_update(const Change *change, const GPtrArray *list, StatisticsUpdate update,
                           GError **error) {
  if (list->len == 0)
    return TRUE;
  if (!check_descriptions(list, &update.level, error))
    return FALSE;
  return unit_apply(change, apply_update, &(Writing){list, update}, error);
}

/* Keeps those whose column the descriptor has, with that type. */
static void drop_outdated(HmsColumnStatistics *statistics, const HmsStorageDescriptor *descriptor) {
  g_autoptr(GHashTable) places = column_places_new(descriptor != NULL ? descriptor->cols : NULL);
  g_autoptr(GPtrArray) kept = hms_list_new();
  for (guint index = 0; descriptor != NULL && index < statistics->statsObj->len; index++) {
    HmsColumnStatisticsObj *object = statistics->statsObj->pdata[index];
    const int place = column_places_find(places, object->colName);
    if (place >= 0 && text_equal_caseless(((HmsFieldSchema *)descriptor->cols->pdata[place])->type,
                                          object->colType))
      g_ptr_array_add(kept, g_object_ref(object));
  }
  hms_share_list(&statistics->statsObj, kept);
}

static gboolean write_attached(Unit *unit, const Name *table, const GPtrArray *list,
                               StatisticsLevel level, gboolean is_new, GError **error) {
  g_auto(Subject) subject = {0};
  return list->len == 0 ||
         (subject_hold(&subject, unit, table, error) &&
          write_all(&subject, list, (StatisticsUpdate){level, .leaves_marks = !is_new}, error));
}

gboolean statistics_store_from_table(Unit *unit, const HmsTable *table, gboolean is_new,
                                     GError **error) {
  if (table->colStats == NULL)
    return TRUE;
  g_autoptr(Name) name = name_of_table(table);
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  if (!is_new)
    drop_outdated(table->colStats, table->sd);
  g_ptr_array_add(list, table->colStats);
  return write_attached(unit, name, list, STATISTICS_OF_TABLE, is_new, error);
}

/* They are the partition's, whatever name they came with. */
gboolean statistics_store_from_partitions(Unit *unit, const Record *table,
                                          const GPtrArray *partitions, gboolean are_new,
                                          GError **error) {
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  for (guint index = 0; index < partitions->len; index++) {
    const HmsPartition *partition = partitions->pdata[index];
    if (partition->colStats == NULL)
      continue;
    if (!are_new)
      drop_outdated(partition->colStats, partition->sd);
    HMS_TAKE_TEXT(partition->colStats->statsDesc, partName,
                  partition_name_of(table->table, partition->values));
    g_ptr_array_add(list, partition->colStats);
  }
  g_autoptr(Name) name =
      name_new(table->table->catName, table->table->dbName, table->table->tableName);
  return write_attached(unit, name, list, STATISTICS_OF_PARTITIONS, are_new, error);
}
