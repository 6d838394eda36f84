#include "store/copy/store_copy.h"

#include "base/error.h"
#include "base/text.h"
#include "db/sql.h"
#include "store/copy/table_copy.h"
#include "store/copy/tailoring.h"
#include "store/schema/founding.h"

/* They describe the source itself: its running nodes, and that it is whole. */
static const char *const left_empty[] = {"ICELATCH_NODES", "ICELATCH_FORMAT", NULL};

/* In MySQL, rows show as they come. A node that is running there must not act on file work before
 * it can see whose files they are, and a stock server looks in VERSION for a finished store. */
static const char *const copied_last[] = {"ICELATCH_FILE_CLAIMS", "ICELATCH_DELAYED_DELETIONS",
                                          "VERSION", NULL};

typedef struct {
  const char *name;
  gint64 rows;
  RowTally sent;
} Table;

typedef struct {
  Db *from;
  const Blueprint *plans;
  /* Of Table, in the order of copying. */
  GArray *tables;
  CopyProgress progress;
  CopyReport report;
  gpointer data;
  CopySummary *summary;
} Copy;

void copy_summary_clear(CopySummary *self) {
  g_clear_pointer(&self->left_out, g_ptr_array_unref);
  g_clear_pointer(&self->not_found, g_ptr_array_unref);
}

static gboolean count(Db *db, const char *table, const char *condition, gint64 *rows,
                      GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "SELECT COUNT(*) FROM %s%s", table, condition);
  *rows = 0;
  return !db_has_table(db, table) || db_take_integer(sql_query(sql, db, error), rows);
}

static gboolean add_table(Copy *self, const char *name, GError **error) {
  Table table = {.name = name};
  if (!count(self->from, name, "", &table.rows, error))
    return FALSE;
  if (table.rows > 0)
    g_array_append_val(self->tables, table);
  self->progress.rows += table.rows;
  return TRUE;
}

static gboolean list_tables(Copy *self, GError **error) {
  for (guint index = 0; index < self->plans->len; index++) {
    const char *name = ((TablePlan *)self->plans->pdata[index])->name;
    if (!g_strv_contains(left_empty, name) && !g_strv_contains(copied_last, name) &&
        !add_table(self, name, error))
      return FALSE;
  }
  for (const char *const *name = copied_last; *name != NULL; name++)
    if (!add_table(self, *name, error))
      return FALSE;
  return TRUE;
}

static gint64 rows_of(const Copy *self, const char *name) {
  for (guint index = 0; index < self->tables->len; index++)
    if (text_equal(g_array_index(self->tables, Table, index).name, name))
      return g_array_index(self->tables, Table, index).rows;
  return 0;
}

static gboolean take_snapshot(Copy *self, GError **error) {
  CopySummary *summary = self->summary;
  if (!db_begin_snapshot(self->from, error))
    return FALSE;
  /* It is the first reading of a table that fixes the snapshot. */
  if (!db_take_integer(db_query(self->from, error, "SELECT NOW_MS(), COUNT(*) FROM VERSION"),
                       &summary->taken_at))
    return FALSE;
  if (!list_tables(self, error) ||
      !count(self->from, "ICELATCH_FILE_CLAIMS", " WHERE FINISHED_AT IS NULL",
             &summary->pending_folders, error))
    return FALSE;
  summary->pending_folders += rows_of(self, "ICELATCH_DELAYED_DELETIONS");
  summary->rows = self->progress.rows;
  summary->databases = rows_of(self, "DBS");
  summary->tables = rows_of(self, "TBLS");
  summary->partitions = rows_of(self, "PARTITIONS");
  return TRUE;
}

static void note_piece(guint rows, gpointer copy) {
  Copy *self = copy;
  self->progress.table_rows_done += rows;
  self->progress.rows_done += rows;
  if (rows > 0)
    self->report(&self->progress, self->data);
}

static gboolean run_stage(Copy *self, Db *to, CopyStage stage, GError **error) {
  self->progress = (CopyProgress){stage, .rows = self->progress.rows};
  for (guint index = 0; index < self->tables->len; index++) {
    Table *table = &g_array_index(self->tables, Table, index);
    self->progress.table = table->name;
    self->progress.table_rows = table->rows;
    self->progress.table_rows_done = 0;
    const TableCopy copy = {self->from, to, table->name, note_piece, self};
    if (stage == COPY_WRITING ? !table_copy_write(&copy, table->rows, &table->sent, error)
                              : !table_copy_check(&copy, table->sent, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean fill(Db *to, gpointer copy, GError **error) {
  Copy *self = copy;
  if (!take_snapshot(self, error)) {
    g_prefix_error(error, "cannot read %s: ", db_pool_description(db_pool(self->from)));
    return FALSE;
  }
  if (!run_stage(self, to, COPY_WRITING, error))
    return FALSE;
  db_release(self->from);
  if (!run_stage(self, to, COPY_CHECKING, error))
    return FALSE;
  self->report(&(CopyProgress){.stage = COPY_FINISHING}, self->data);
  return TRUE;
}

/* MySQL leaves a table or column that the user may not read out of the layout, as if there were
 * none. */
static gboolean check_nothing_hidden(Db *db, GError **error) {
  g_autoptr(Blueprint) usual =
      blueprint_of_store(blueprint_layout_for(db_pool_layout(db_pool(db))));
  for (guint index = 0; index < usual->len; index++) {
    const char *table = ((TablePlan *)usual->pdata[index])->name;
    g_autofree char *reading = g_strconcat("SELECT * FROM ", table, NULL);
    if (db_is_forbidden(db, reading))
      return fail(error, ERROR_STORE,
                  "the user of %s may not read %s. Grant it SELECT on the whole database",
                  db_pool_description(db_pool(db)), table);
  }
  return TRUE;
}

static void compare_tables(const DbLayout *source, const Blueprint *plans, CopySummary *summary) {
  g_autoptr(Blueprint) usual = blueprint_of_hive(blueprint_layout_for(source));
  summary->layout = db_layout_version(source);
  summary->not_found = blueprint_missing_from(usual, source);
  summary->left_out = db_layout_tables(source);
  for (guint index = summary->left_out->len; index > 0; index--)
    if (blueprint_find(plans, summary->left_out->pdata[index - 1]) != NULL)
      g_ptr_array_remove_index(summary->left_out, index - 1);
}

gboolean store_copy(DbPool *from, DbPool *to, CopyReport report, gpointer data,
                    CopySummary *summary, GError **error) {
  g_autoptr(Db) source = db_new(from);
  g_autoptr(Blueprint) plans =
      check_nothing_hidden(source, error) ? tailor_to(db_pool_layout(from), error) : NULL;
  if (plans == NULL)
    return FALSE;
  compare_tables(db_pool_layout(from), plans, summary);
  g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(Table));
  Copy self = {source, plans, tables, {0}, report, data, summary};
  return founding_run(to, plans, fill, &self, error);
}
