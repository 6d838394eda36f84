#include "store/partition/partition_search.h"

#include "base/meter.h"
#include "base/text.h"
#include "db/match.h"
#include "hive/expression/selection.h"
#include "hive/partition_name.h"

/* A filter reads names this many at a time, and keeps only those that it selects. */
enum { NAMES_AT_A_TIME = 50 * 1000 };
/* SQLite refuses a very long pattern. */
enum { LONGEST_NARROWING = 256 };

/* The leading values give the start of the name, which an index can find. */
static void narrow_to_values(Sql *sql, Db *db, const GPtrArray *keys, const GPtrArray *values) {
  g_autoptr(GString) start = g_string_new(NULL);
  for (guint index = 0; index < values->len && !text_is_empty(values->pdata[index]); index++)
    partition_name_append(start, ((HmsFieldSchema *)keys->pdata[index])->name,
                          values->pdata[index]);
  sql_escape_like(start);
  sql_add(
      sql, " AND PART_NAME LIKE ? ESCAPE '!'",
      db_comparable(db, "PARTITIONS.PART_NAME", sql_keep(sql, g_string_append_c(start, '%')->str)));
}

static gboolean has_values(const char *name, const GPtrArray *wanted) {
  g_autoptr(GPtrArray) values = text_list_new();
  partition_name_split(name, NULL, values);
  for (guint index = 0; index < wanted->len; index++)
    if (!text_is_empty(wanted->pdata[index]) &&
        (index >= values->len || !text_equal(wanted->pdata[index], values->pdata[index])))
      return FALSE;
  return TRUE;
}

/* Sorting takes a second copy of the keys. */
static gsize keys_weight(const DbRows *rows) {
  return 2 * sizeof(PartitionKey) * db_rows_count(rows);
}

static DbRows *query_keys(Db *db, const Sql *sql, GError **error) {
  Meter *meter = meter_current();
  if (meter == NULL)
    return sql_query(sql, db, error);
  meter->rows_stay_plain = TRUE;
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  meter->rows_stay_plain = FALSE;
  if (rows == NULL)
    return NULL;
  meter_add(meter, keys_weight(rows));
  return meter_check(meter, error) ? g_steal_pointer(&rows) : NULL;
}

/* The texts at an offset in each of a list's items. They are borrowed. */
static GPtrArray *texts_at(const GPtrArray *items, size_t offset) {
  GPtrArray *texts = g_ptr_array_new();
  for (guint index = 0; index < items->len; index++)
    g_ptr_array_add(texts, G_STRUCT_MEMBER(char *, items->pdata[index], offset));
  return texts;
}

static Sql *select_keys(const Record *table) {
  Sql *sql = sql_new(NULL);
  sql_add(sql, "SELECT PART_ID, PART_NAME FROM PARTITIONS WHERE TBL_ID = ?", table->id);
  return sql;
}

static gboolean gather(Db *db, const Record *table, const PartitionSearch *search, guint first_name,
                       FoundPartitions *found, GError **error) {
  g_autoptr(Sql) sql = select_keys(table);
  if (search->names != NULL) {
    sql_add(sql, " AND ");
    sql_match_texts(sql, db, "PARTITIONS.PART_NAME", (char **)search->names->pdata + first_name,
                    MIN(search->names->len - first_name, SQL_LONGEST_LIST));
  }
  if (search->values != NULL)
    narrow_to_values(sql, db, table->table->partitionKeys, search->values);
  DbRows *rows = query_keys(db, sql, error);
  if (rows == NULL)
    return FALSE;
  g_ptr_array_add(found->rows, rows);
  while (db_next(rows))
    if (!db_is_null(rows, 1) &&
        (search->values == NULL || has_values(db_text(rows, 1), search->values)))
      g_array_append_vals(found->keys,
                          &(PartitionKey){db_integer(rows, 0), (char *)db_text(rows, 1)}, 1);
  return TRUE;
}

/* The one value that a filter allows a string key, or "". Other types have many spellings. */
static const char *value_demanded(const Filter *filter, const HmsFieldSchema *key) {
  const char *value = "";
  for (guint index = 0;
       filter->kind == FILTER_AND && index < filter->operands->len && *value == '\0'; index++)
    value = value_demanded(filter->operands->pdata[index], key);
  if (filter->kind == FILTER_EQUAL && text_equal_caseless(filter->key, key->name) &&
      value_type_parse(text_or(key->type, "")).kind == VALUE_STRING)
    return filter->values->pdata[0];
  return value;
}

static DbRows *query_page(Db *db, const Record *table, const Filter *filter, gint64 after,
                          GError **error) {
  const GPtrArray *keys = table->table->partitionKeys;
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  for (guint index = 0; index < keys->len; index++) {
    const char *value = value_demanded(filter, keys->pdata[index]);
    if (*value == '\0' || strlen(value) > LONGEST_NARROWING)
      break;
    g_ptr_array_add(values, (gpointer)value);
  }
  g_autoptr(Sql) sql = select_keys(table);
  if (values->len > 0)
    narrow_to_values(sql, db, keys, values);
  sql_add(sql, " AND PART_ID > ? ORDER BY PART_ID LIMIT ?", after, (gint64)NAMES_AT_A_TIME);
  return query_keys(db, sql, error);
}

/* Moves `last` to the last id among the rows. */
static gboolean keep_filtered(FoundPartitions *self, const HmsTable *table, const Filter *filter,
                              DbRows *rows, gint64 *last, GError **error) {
  g_autoptr(GPtrArray) key_names = texts_at(table->partitionKeys, offsetof(HmsFieldSchema, name));
  g_autoptr(GPtrArray) key_types = texts_at(table->partitionKeys, offsetof(HmsFieldSchema, type));
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GArray) ids = id_list_new();
  while (db_next(rows)) {
    *last = db_integer(rows, 0);
    if (!db_is_null(rows, 1)) {
      g_array_append_vals(ids, last, 1);
      g_ptr_array_add(names, (gpointer)db_text(rows, 1));
    }
  }
  g_autoptr(Selection) selection = selection_new(key_names, key_types, names);
  if (!selection_add_filter(selection, filter, error))
    return FALSE;
  for (guint place = 0; place < names->len; place++)
    if (selection_match(selection, place) == MATCH_YES) {
      const PartitionKey key = {g_array_index(ids, gint64, place),
                                g_string_chunk_insert(self->names, names->pdata[place])};
      g_array_append_val(self->keys, key);
      meter_add(meter_current(), strlen(key.name) + 2 * sizeof key);
    }
  return meter_check(meter_current(), error);
}

static gboolean gather_filtered(Db *db, const Record *table, const Filter *filter,
                                FoundPartitions *found, GError **error) {
  found->names = g_string_chunk_new(4096);
  for (gint64 last = G_MININT64;;) {
    g_autoptr(DbRows) rows = query_page(db, table, filter, last, error);
    if (rows == NULL || !keep_filtered(found, table->table, filter, rows, &last, error))
      return FALSE;
    meter_remove(meter_current(), keys_weight(rows));
    if (db_rows_count(rows) < NAMES_AT_A_TIME)
      return TRUE;
  }
}

static void key_clear(gpointer key) {
  g_free(((PartitionKey *)key)->name);
}

static int compare_keys(gconstpointer left, gconstpointer right) {
  return strcmp(((const PartitionKey *)left)->name, ((const PartitionKey *)right)->name);
}

/* A name that is asked for twice may be found by two statements. */
static void remove_repeats(GArray *sorted) {
  PartitionKey *keys = (PartitionKey *)(gpointer)sorted->data;
  guint kept = 0;
  for (guint index = 0; index < sorted->len; index++)
    if (kept == 0 || keys[index].id != keys[kept - 1].id)
      keys[kept++] = keys[index];
  g_array_set_size(sorted, kept);
}

void expression_search_clear(ExpressionSearch *self) {
  g_clear_pointer(&self->unsure_name, g_free);
}

static GArray *select_places(Selection *selection, const GPtrArray *names, ExpressionSearch *search,
                             GError **error) {
  const Expression *expression = NULL;
  for (guint index = 0; index < search->expressions->len; index++) {
    Match best = MATCH_NO;
    if (!selection_add(selection, expression = search->expressions->pdata[index], &best, error))
      return NULL;
    search->has_idle_expression |= best == MATCH_NO;
  }
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint place = 0; place < names->len; place++) {
    if (selection_match(selection, place) != MATCH_NO)
      g_array_append_val(places, place);
    if (selection_match(selection, place) == MATCH_UNSURE && search->unsure_name == NULL)
      search->unsure_name = g_strdup(names->pdata[place]);
  }
  return expression == NULL || text_is_empty(search->order) ||
                 selection_sort(selection, places, search->order, error)
             ? g_steal_pointer(&places)
             : NULL;
}

static gboolean keep_selected(FoundPartitions *self, const HmsTable *table,
                              ExpressionSearch *search, GError **error) {
  g_autoptr(GPtrArray) key_names = texts_at(table->partitionKeys, offsetof(HmsFieldSchema, name));
  g_autoptr(GPtrArray) key_types = texts_at(table->partitionKeys, offsetof(HmsFieldSchema, type));
  g_autoptr(GPtrArray) names = g_ptr_array_sized_new(self->keys->len);
  for (guint index = 0; index < self->keys->len; index++)
    g_ptr_array_add(names, g_array_index(self->keys, PartitionKey, index).name);
  g_autoptr(Selection) selection = selection_new(key_names, key_types, names);
  g_autoptr(GArray) places = select_places(selection, names, search, error);
  if (places == NULL)
    return FALSE;
  g_autoptr(GArray) all = self->keys;
  self->keys = g_array_sized_new(FALSE, FALSE, sizeof(PartitionKey), places->len);
  for (guint index = 0; index < places->len; index++)
    g_array_append_vals(self->keys,
                        &g_array_index(all, PartitionKey, g_array_index(places, guint, index)), 1);
  return TRUE;
}

static gboolean gather_all(Db *db, const Record *table, const PartitionSearch *search,
                           FoundPartitions *found, GError **error) {
  const Filter *filter = search->filter;
  if (filter != NULL && !(filter->kind == FILTER_AND && filter->operands->len == 0))
    return gather_filtered(db, table, filter, found, error);
  for (guint first = 0; first < (search->names != NULL ? search->names->len : 1);
       first += SQL_LONGEST_LIST)
    if (!gather(db, table, search, first, found, error))
      return FALSE;
  return TRUE;
}

gboolean found_partitions_read(FoundPartitions *self, Db *db, const Record *table,
                               const PartitionSearch *search, GError **error) {
  self->keys = g_array_new(FALSE, FALSE, sizeof(PartitionKey));
  self->rows = g_ptr_array_new_with_free_func((GDestroyNotify)db_rows_free);
  if (!gather_all(db, table, search, self, error))
    return FALSE;
  g_array_sort(self->keys, compare_keys);
  if (search->names != NULL)
    remove_repeats(self->keys);
  if (search->by_expression != NULL &&
      !keep_selected(self, table->table, search->by_expression, error))
    return FALSE;
  if (search->is_limited && search->limit < self->keys->len)
    g_array_set_size(self->keys, search->limit);
  return TRUE;
}

void found_partitions_clear(FoundPartitions *self) {
  g_clear_pointer(&self->keys, g_array_unref);
  g_clear_pointer(&self->rows, g_ptr_array_unref);
  g_clear_pointer(&self->names, g_string_chunk_free);
}

GArray *partition_search(Db *db, const Record *table, const PartitionSearch *search,
                         GError **error) {
  g_auto(FoundPartitions) found = {0};
  if (!found_partitions_read(&found, db, table, search, error))
    return NULL;
  for (guint index = 0; index < found.keys->len; index++) {
    PartitionKey *key = &g_array_index(found.keys, PartitionKey, index);
    key->name = g_strdup(key->name);
  }
  g_array_set_clear_func(found.keys, key_clear);
  return g_steal_pointer(&found.keys);
}
