#include "store/table/statistics_store.h"

#include "base/text.h"
#include "config/settings.h"
#include "db/match.h"
#include "hive/name.h"
#include "store/record/parameters.h"
#include "store/sequence.h"

/* Where the statistics of tables, or those of partitions, are kept. */
typedef struct {
  DbSequence sequence;
  const char *name_column, *engine_column, *written_columns;
  ParameterTable parameters;
} Level;

#define LEVEL(model, table, owner, parameter_table)                                                \
  {                                                                                                \
    {model, table, "CS_ID"}, table ".COLUMN_NAME", table ".ENGINE",                                \
        "CS_ID, " owner                                                                            \
        ", CAT_NAME, DB_NAME, TABLE_NAME, PARTITION_NAME, COLUMN_NAME, COLUMN_TYPE, "              \
        "LONG_LOW_VALUE, LONG_HIGH_VALUE, DOUBLE_LOW_VALUE, DOUBLE_HIGH_VALUE, "                   \
        "BIG_DECIMAL_LOW_VALUE, BIG_DECIMAL_HIGH_VALUE, NUM_NULLS, NUM_DISTINCTS, NUM_TRUES, "     \
        "NUM_FALSES, MAX_COL_LEN, AVG_COL_LEN, LAST_ANALYZED, BIT_VECTOR, HISTOGRAM, ENGINE",      \
        PARAMETER_TABLE(parameter_table, owner)                                                    \
  }

static const Level table_level =
    LEVEL("MTableColumnStatistics", "TAB_COL_STATS", "TBL_ID", "TABLE_PARAMS");
static const Level partition_level =
    LEVEL("MPartitionColumnStatistics", "PART_COL_STATS", "PART_ID", "PARTITION_PARAMS");

static const Level *level_of(const SummaryOwner *owner) {
  return owner->partition_name != NULL ? &partition_level : &table_level;
}

SummaryKind summary_kind_of(const char *type) {
  static const struct {
    const char *name;
    SummaryKind kind;
  } kinds[] = {
      {"boolean", SUMMARY_BOOLEAN}, {"tinyint", SUMMARY_LONG},       {"smallint", SUMMARY_LONG},
      {"int", SUMMARY_LONG},        {"bigint", SUMMARY_LONG},        {"float", SUMMARY_DOUBLE},
      {"double", SUMMARY_DOUBLE},   {"string", SUMMARY_STRING},      {"varchar", SUMMARY_STRING},
      {"char", SUMMARY_STRING},     {"binary", SUMMARY_BINARY},      {"decimal", SUMMARY_DECIMAL},
      {"date", SUMMARY_DATE},       {"timestamp", SUMMARY_TIMESTAMP}};
  g_autofree char *base = g_strndup(type, strcspn(type, "("));
  for (guint index = 0; index < G_N_ELEMENTS(kinds); index++)
    if (text_equal_caseless(base, kinds[index].name))
      return kinds[index].kind;
  return SUMMARY_UNKNOWN;
}

gboolean summary_kind_has_integer_bounds(SummaryKind kind) {
  return kind == SUMMARY_LONG || kind == SUMMARY_DATE || kind == SUMMARY_TIMESTAMP;
}

void summary_drop_sketches(Summary *self) {
  g_clear_pointer(&self->bit_vector, g_byte_array_unref);
  g_clear_pointer(&self->histogram, g_byte_array_unref);
}

void summary_free(Summary *self) {
  summary_drop_sketches(self);
  g_free(self->column);
  g_free(self->type);
  g_free(self->low.decimal);
  g_free(self->high.decimal);
  g_free(self);
}

GPtrArray *summary_list_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
}

/* The row has the integer, real and decimal forms in turn, from `first`. */
static Bound read_bound(const DbRows *row, guint first, SummaryKind kind) {
  guint column = first + (kind == SUMMARY_DOUBLE ? 1 : kind == SUMMARY_DECIMAL ? 2 : 0);
  return (Bound){!db_is_null(row, column), db_integer(row, first), db_real(row, first + 1),
                 g_strdup(db_text(row, first + 2))};
}

/* For a bit vector that is absent, a stock server may store "HL". */
static GByteArray *read_sketch(const DbRows *row, guint column) {
  const DbValue *cell = db_cell(row, column);
  if (cell->type < DB_TEXT || cell->length == 0 ||
      (cell->length == 2 && text_equal(cell->text, "HL")))
    return NULL;
  return g_byte_array_append(g_byte_array_new(), (const guint8 *)cell->text, cell->length);
}

static Summary *read_summary(const DbRows *row) {
  Summary *self = g_new(Summary, 1);
  SummaryKind kind = summary_kind_of(db_text(row, 2));
  *self = (Summary){.owner_id = db_integer(row, 0),
                    .column = g_strdup(db_text(row, 1)),
                    .type = g_strdup(db_text(row, 2)),
                    .kind = kind,
                    .low = read_bound(row, 3, kind),
                    .high = read_bound(row, 6, kind),
                    .nulls = db_integer(row, 9),
                    .distinct = db_integer(row, 10),
                    .trues = db_integer(row, 11),
                    .falses = db_integer(row, 12),
                    .longest = db_integer(row, 13),
                    .average_length = db_real(row, 14),
                    .analyzed = db_integer(row, 15),
                    .bit_vector = read_sketch(row, 16),
                    .histogram = read_sketch(row, 17)};
  return self;
}

static void match_engine(Sql *sql, Db *db, const Level *level, const char *engine) {
  if (engine != NULL && db_column(db, level->engine_column) != NULL)
    sql_add(sql, " AND EXACT(ENGINE) = ?", engine);
}

/* A list too long for one statement is left to the reader of the rows. */
static void match_columns(Sql *sql, Db *db, const Level *level, GHashTable *columns) {
  if (columns == NULL || g_hash_table_size(columns) > SQL_LONGEST_LIST)
    return;
  guint count = 0;
  g_autofree gpointer *names = g_hash_table_get_keys_as_array(columns, &count);
  sql_add(sql, " AND ");
  sql_match_texts(sql, db, level->name_column, (char *const *)names, count);
}

static void add_sketch_column(Sql *sql, const char *table, const char *column, gboolean is_wanted) {
  if (is_wanted)
    sql_add_names(sql, ", {%s.%s}", table, column);
  else
    sql_add(sql, ", NULL");
}

/* Racing stock servers can leave two rows for one column. The newer one comes first. */
static gboolean repeats_last(const GPtrArray *summaries, const Summary *next) {
  const Summary *last = summaries->len > 0 ? summaries->pdata[summaries->len - 1] : NULL;
  return last != NULL && last->owner_id == next->owner_id && text_equal(last->column, next->column);
}

GPtrArray *statistics_store_read(Db *db, gboolean of_partitions, const gint64 *ids, guint count,
                                 GHashTable *columns, const char *engine, GError **error) {
  const Level *level = of_partitions ? &partition_level : &table_level;
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(
      sql,
      "SELECT %s, COLUMN_NAME, COLUMN_TYPE, LONG_LOW_VALUE, DOUBLE_LOW_VALUE,"
      " BIG_DECIMAL_LOW_VALUE, LONG_HIGH_VALUE, DOUBLE_HIGH_VALUE, BIG_DECIMAL_HIGH_VALUE,"
      " NUM_NULLS, NUM_DISTINCTS, NUM_TRUES, NUM_FALSES, MAX_COL_LEN, AVG_COL_LEN,"
      " LAST_ANALYZED",
      level->parameters.owner);
  const char *table = level->sequence.table;
  add_sketch_column(sql, table, "BIT_VECTOR", settings()->returns_bit_vectors != 0);
  add_sketch_column(sql, table, "HISTOGRAM", settings()->returns_histograms != 0);
  sql_add_names(sql, " FROM %s WHERE %s IN ", table, level->parameters.owner);
  sql_add_ids(sql, ids, count);
  match_columns(sql, db, level, columns);
  match_engine(sql, db, level, engine);
  sql_add(sql, " ORDER BY 1, EXACT(COLUMN_NAME), CS_ID DESC");
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  if (rows == NULL)
    return NULL;
  GPtrArray *summaries = summary_list_new();
  while (db_next(rows)) {
    g_autoptr(Summary) summary = read_summary(rows);
    if ((columns == NULL || g_hash_table_contains(columns, summary->column)) &&
        !repeats_last(summaries, summary))
      g_ptr_array_add(summaries, g_steal_pointer(&summary));
  }
  return summaries;
}

/* What a kind does not use stays NULL. */
static void add_row(DbBatch *batch, gint64 id, const SummaryOwner *owner, const Summary *self,
                    const char *engine) {
  gboolean is_integer = summary_kind_has_integer_bounds(self->kind);
  gboolean is_real = self->kind == SUMMARY_DOUBLE;
  gboolean is_boolean = self->kind == SUMMARY_BOOLEAN;
  gboolean has_length = self->kind == SUMMARY_STRING || self->kind == SUMMARY_BINARY;
  const DbValue row[] = {DB_VALUE(id),
                         DB_VALUE(owner->id),
                         DB_VALUE(text_or(owner->table->catName, DEFAULT_CATALOG)),
                         DB_VALUE(owner->table->dbName),
                         DB_VALUE(owner->table->tableName),
                         DB_VALUE(owner->partition_name),
                         DB_VALUE(self->column),
                         DB_VALUE(self->type),
                         DB_VALUE_IF(is_integer && self->low.known, self->low.integer),
                         DB_VALUE_IF(is_integer && self->high.known, self->high.integer),
                         DB_VALUE_IF(is_real && self->low.known, self->low.real),
                         DB_VALUE_IF(is_real && self->high.known, self->high.real),
                         DB_VALUE(self->low.decimal),
                         DB_VALUE(self->high.decimal),
                         DB_VALUE(self->nulls),
                         DB_VALUE_IF(!is_boolean && self->kind != SUMMARY_BINARY, self->distinct),
                         DB_VALUE_IF(is_boolean, self->trues),
                         DB_VALUE_IF(is_boolean, self->falses),
                         DB_VALUE_IF(has_length, self->longest),
                         DB_VALUE_IF(has_length, self->average_length),
                         DB_VALUE(self->analyzed),
                         DB_VALUE(self->bit_vector),
                         DB_VALUE(self->histogram),
                         DB_VALUE(engine)};
  db_batch_add_values(batch, (DbValues){row, G_N_ELEMENTS(row)});
}

gboolean statistics_store_insert(Db *db, const SummaryOwner *owner, const GPtrArray *summaries,
                                 const char *engine, GError **error) {
  const Level *level = level_of(owner);
  gint64 first = 0;
  if (summaries->len > 0 && !db_take_new_ids(db, &level->sequence, summaries->len, &first, error))
    return FALSE;
  g_autoptr(DbBatch) batch = db_batch_new(db, level->sequence.table, level->written_columns);
  for (guint index = 0; index < summaries->len; index++)
    add_row(batch, first + index, owner, summaries->pdata[index], engine);
  return db_batch_insert(batch, error);
}

/* No index leads to an owner's column, so each statement that named some would read them all. */
static gboolean delete_many_columns(Db *db, const Level *level, const Sql *of_owners,
                                    const GPtrArray *columns, GError **error) {
  g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < columns->len; index++)
    g_hash_table_add(wanted, columns->pdata[index]);
  g_autoptr(Sql) sql = sql_new("SELECT CS_ID, COLUMN_NAME");
  sql_add_sql(sql, of_owners);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  g_autoptr(GArray) ids = id_list_new();
  while (rows != NULL && db_next(rows))
    if (g_hash_table_contains(wanted, db_text(rows, 1)))
      g_array_append_vals(ids, &(gint64){db_integer(rows, 0)}, 1);
  const DbReference by_id[] = {{level->sequence.table, "CS_ID"}, {0}};
  return rows != NULL && db_delete_references(db, by_id, ids, error);
}

static gboolean delete_columns(Db *db, const Level *level, const char *owners, gint64 id,
                               const GPtrArray *columns, const char *engine, GError **error) {
  if (columns->len == 0)
    return TRUE;
  g_autoptr(Sql) of_owners = sql_new(NULL);
  sql_add_names(of_owners, " FROM %s WHERE %s ", level->sequence.table, level->parameters.owner);
  sql_add(of_owners, owners, id);
  match_engine(of_owners, db, level, engine);
  if (columns->len > SQL_LONGEST_LIST)
    return delete_many_columns(db, level, of_owners, columns, error);
  g_autoptr(Sql) sql = sql_new("DELETE");
  sql_add_sql(sql, of_owners);
  sql_add(sql, " AND ");
  sql_match_texts(sql, db, level->name_column, (char *const *)columns->pdata, columns->len);
  return sql_execute(sql, db, error);
}

gboolean statistics_store_delete(Db *db, const SummaryOwner *owner, const GPtrArray *columns,
                                 const char *engine, GError **error) {
  return delete_columns(db, level_of(owner), "= ?", owner->id, columns, engine, error);
}

gboolean statistics_store_update_parameters(Db *db, gboolean of_partition, gint64 id,
                                            GHashTable *stored, GHashTable *wanted,
                                            GError **error) {
  const Level *level = of_partition ? &partition_level : &table_level;
  return parameters_update(db, &level->parameters, id, stored, wanted, error);
}

/* The names are borrowed from `before`. */
static GPtrArray *changed_columns(const GPtrArray *before, const GPtrArray *after) {
  g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < after->len; index++) {
    const HmsFieldSchema *column = after->pdata[index];
    g_hash_table_insert(types, column->name, column->type);
  }
  GPtrArray *changed = g_ptr_array_new();
  for (guint index = 0; index < before->len; index++) {
    const HmsFieldSchema *column = before->pdata[index];
    if (!text_equal_caseless(text_map_get(types, column->name), column->type))
      g_ptr_array_add(changed, column->name);
  }
  return changed;
}

gboolean statistics_store_forget_changed(Db *db, gint64 table_id, const GPtrArray *before,
                                         const GPtrArray *after, GError **error) {
  g_autoptr(GPtrArray) changed = changed_columns(before, after);
  return delete_columns(db, &table_level, "= ?", table_id, changed, NULL, error) &&
         delete_columns(db, &partition_level,
                        "IN (SELECT PART_ID FROM PARTITIONS WHERE TBL_ID = ?)", table_id, changed,
                        NULL, error);
}

gboolean statistics_store_forget_changed_in_partition(Db *db, gint64 partition_id,
                                                      const GPtrArray *before,
                                                      const GPtrArray *after, GError **error) {
  g_autoptr(GPtrArray) changed = changed_columns(before, after);
  return delete_columns(db, &partition_level, "= ?", partition_id, changed, NULL, error);
}
