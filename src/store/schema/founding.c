#include "store/schema/founding.h"

#include "base/error.h"
#include "base/text.h"
#include "db/construction.h"
#include "db/sql.h"
#include "store/schema/schema.h"

#define MARK_TABLE "ICELATCH_FORMAT"

typedef struct {
  DbConstruction *construction;
  Db *db;
  const Blueprint *wanted;
  const Blueprint *known;
} Founding;

static gboolean is_marked(Db *db, gboolean *marked, GError **error) {
  gint64 count = 0;
  if (db_has_table(db, MARK_TABLE) &&
      !db_take_integer(db_query(db, error, "SELECT COUNT(*) FROM ICELATCH_FORMAT WHERE VERSION = ?",
                                SCHEMA_UNFINISHED),
                       &count))
    return FALSE;
  *marked = count > 0;
  return TRUE;
}

static gboolean has_only_columns_of(Db *db, const TablePlan *plan) {
  g_autoptr(GPtrArray) columns = db_layout_columns_of(db_pool_layout(db_pool(db)), plan->name);
  for (guint index = 0; index < columns->len; index++)
    if (table_plan_find(plan, db_column_short_name(columns->pdata[index])) == NULL)
      return FALSE;
  return TRUE;
}

/* Whether it holds no more than it was made with. */
static gboolean is_as_new(Db *db, const TablePlan *plan) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "SELECT 1 FROM %s", plan->name);
  sql_add_limit(sql, plan->first_rows->len + 1);
  g_autoptr(DbRows) rows = sql_query(sql, db, NULL);
  return rows != NULL && db_rows_count(rows) <= plan->first_rows->len &&
         has_only_columns_of(db, plan);
}

/* A founding may die before its mark is written, and older releases wrote none. What they leave
 * begins with their first table, lacks their last, and is empty. */
static gboolean check_unmarked(Db *db, const Blueprint *known, GError **error) {
  const char *store = db_pool_description(db_pool(db));
  const gboolean was_cut_off = (db_has_table(db, MARK_TABLE) || db_has_table(db, "AUX_TABLE")) &&
                               !db_has_table(db, "WRITE_SET");
  for (guint index = 0; index < known->len; index++) {
    const TablePlan *plan = known->pdata[index];
    if (!db_has_table(db, plan->name) || (was_cut_off && is_as_new(db, plan)))
      continue;
    if (schema_has_hive_tables(db_pool(db)))
      return fail(error, ERROR_ALREADY_EXISTS,
                  "%s already has a metastore, in layout %s; nothing was changed", store,
                  db_layout_version(db_pool_layout(db_pool(db))));
    return fail(error, ERROR_STORE,
                "%s already has a table %s, and a metastore needs that name; nothing was changed",
                store, plan->name);
  }
  return TRUE;
}

static gboolean check_vacant(Db *db, const Blueprint *known, GError **error) {
  gboolean marked = FALSE;
  return is_marked(db, &marked, error) && (marked || check_unmarked(db, known, error));
}

static gboolean run_on_table(Db *db, const char *verb, const char *table, GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "%s %s", verb, table);
  return sql_execute(sql, db, error);
}

static gboolean can_be_kept(const Founding *self, const char *table) {
  const TablePlan *plan = blueprint_find(self->wanted, table);
  for (guint index = 0; plan != NULL && index < plan->parts->len; index++) {
    g_autofree char *column = table_plan_column_of(plan->parts->pdata[index]);
    g_autofree char *name = g_strjoin(".", table, column, NULL);
    if (column != NULL && db_column(self->db, name) == NULL)
      return FALSE;
  }
  return plan != NULL && has_only_columns_of(self->db, plan);
}

/* An account that may not drop a table can still use it again. Adds it to `kept` then. */
static gboolean clear_table(const Founding *self, const char *table, GPtrArray *kept,
                            GError **error) {
  g_autoptr(GError) failure = NULL;
  if (run_on_table(self->db, "DROP TABLE", table, &failure))
    return TRUE;
  if (!can_be_kept(self, table) || !run_on_table(self->db, "DELETE FROM", table, NULL))
    return fail(error, ERROR_STORE, "cannot drop %s, which an unfinished attempt has left: %s",
                table, failure->message);
  g_ptr_array_add(kept, g_strdup(table));
  return TRUE;
}

static gboolean clear_leftovers(const Founding *self, GPtrArray *kept, GError **error) {
  for (guint index = 0; index < self->known->len; index++) {
    const char *table = ((TablePlan *)self->known->pdata[index])->name;
    if (db_has_table(self->db, table) && !text_equal(table, MARK_TABLE) &&
        !clear_table(self, table, kept, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean set_mark(const Founding *self, GError **error) {
  g_autoptr(GPtrArray) definitions = text_list_new();
  if (!db_has_table(self->db, MARK_TABLE))
    table_plan_add_definitions(blueprint_find(self->known, MARK_TABLE), definitions);
  gboolean marked = FALSE;
  if (!db_construction_define(self->construction, definitions, error) ||
      !is_marked(self->db, &marked, error))
    return FALSE;
  return marked || db_execute(self->db, error, "INSERT INTO ICELATCH_FORMAT (VERSION) VALUES (?)",
                              SCHEMA_UNFINISHED);
}

/* A node that is running on the database may have added a row of its own meanwhile. */
static gboolean take_mark_away(Db *db, GError **error) {
  return db_execute(db, error, "DELETE FROM ICELATCH_FORMAT WHERE VERSION <> ?",
                    SCHEMA_UNFINISHED) &&
         db_execute(db, error, "UPDATE ICELATCH_FORMAT SET VERSION = ?", SCHEMA_FORMAT);
}

static gboolean create_tables(const Founding *self, GError **error) {
  g_autoptr(GPtrArray) kept = text_list_new();
  g_ptr_array_add(kept, g_strdup(MARK_TABLE));
  if (!clear_leftovers(self, kept, error))
    return FALSE;
  g_autoptr(GPtrArray) definitions = text_list_new();
  for (guint index = 0; index < self->wanted->len; index++) {
    const TablePlan *plan = self->wanted->pdata[index];
    if (!text_list_contains(kept, plan->name))
      table_plan_add_definitions(plan, definitions);
    g_ptr_array_extend_and_steal(definitions, text_list_copy(plan->first_rows));
  }
  if (db_construction_define(self->construction, definitions, error))
    return TRUE;
  g_prefix_error(error, "cannot create Hive's tables: ");
  return FALSE;
}

/* The mark goes last, and only if all else has. */
static void tidy_up(const Founding *self) {
  if (db_construction_is_atomic(self->construction))
    return;
  for (guint index = 0; index < self->wanted->len; index++) {
    const char *table = ((TablePlan *)self->wanted->pdata[index])->name;
    if (!text_equal(table, MARK_TABLE) &&
        !run_on_table(self->db, "DROP TABLE IF EXISTS", table, NULL))
      return;
  }
  run_on_table(self->db, "DROP TABLE", MARK_TABLE, NULL);
}

gboolean founding_run(DbPool *pool, const Blueprint *tables, FoundingFill fill, gpointer data,
                      GError **error) {
  g_autoptr(Blueprint) known = blueprint_of_any_store(NEWEST_LAYOUT);
  g_autoptr(DbConstruction) construction = db_construction_begin(pool, error);
  if (construction == NULL)
    return FALSE;
  const Founding self = {construction, db_construction_db(construction), tables, known};
  if (!check_vacant(self.db, known, error) || !set_mark(&self, error))
    return FALSE;
  if (!create_tables(&self, error) || (fill != NULL && !fill(self.db, data, error))) {
    tidy_up(&self);
    return FALSE;
  }
  if (take_mark_away(self.db, error) && db_construction_finish(construction, error))
    return TRUE;
  g_prefix_error(error, "cannot finish %s: ", db_pool_description(pool));
  return FALSE;
}

gboolean founding_init(DbPool *pool, const char *layout, GError **error) {
  g_autoptr(Blueprint) tables = blueprint_of_store(layout);
  return founding_run(pool, tables, NULL, NULL, error);
}

gboolean founding_init_if_empty(DbPool *pool, GError **error) {
  return schema_has_hive_tables(pool) || founding_init(pool, NEWEST_LAYOUT, error) ||
         error_forgive(error, ERROR_ALREADY_EXISTS);
}
