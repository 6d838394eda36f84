#include "db/write.h"

#include "db/key_clash.h"
#include "db/pool_private.h"
#include "db/sql.h"

/* Within SQLite's limit on values, and the smallest max_allowed_packet in use. */
enum { MOST_VALUES = 30000, MOST_BYTES = 2 * 1024 * 1024 };

typedef Sql *(*BuildFunc)(const DbBatch *self, guint start, guint end);

struct DbBatch {
  Db *db;
  const char *table;
  const char *column_list;
  GArray *values;
  /* Filled in when there is something to write. A column that the layout lacks is NULL. */
  guint width;
  const DbColumn **columns;
  BuildFunc build;
  /* Only a copy owns its text. */
  GStringChunk *texts;
};

DbBatch *db_batch_new(Db *db, const char *table, const char *columns) {
  DbBatch *self = g_new(DbBatch, 1);
  *self = (DbBatch){db, table, columns, .values = g_array_new(FALSE, FALSE, sizeof(DbValue))};
  return self;
}

void db_batch_free(DbBatch *self) {
  g_array_unref(self->values);
  g_free(self->columns);
  g_clear_pointer(&self->texts, g_string_chunk_free);
  g_free(self);
}

void db_batch_add_values(DbBatch *self, DbValues row) {
  self->width = row.count;
  g_array_append_vals(self->values, row.items, row.count);
}

static DbValue value_at(const DbBatch *self, guint row, guint column) {
  return g_array_index(self->values, DbValue, row * self->width + column);
}

static const char *short_name(const DbBatch *self, guint column) {
  return db_column_short_name(self->columns[column]);
}

static gboolean check_values(DbBatch *self, GError **error) {
  g_auto(GStrv) names = g_strsplit(self->column_list, ", ", -1);
  g_assert(g_strv_length(names) == self->width);
  self->columns = g_renew(const DbColumn *, self->columns, self->width);
  for (guint column = 0; column < self->width; column++) {
    g_autofree char *name = g_strjoin(".", self->table, names[column], NULL);
    self->columns[column] = db_column(self->db, name);
  }
  for (guint index = 0; index < self->values->len; index++)
    if (!db_column_check(self->columns[index % self->width],
                         g_array_index(self->values, DbValue, index), error))
      return FALSE;
  return TRUE;
}

static guint end_of_statement(const DbBatch *self, guint start, guint most_rows) {
  gsize bytes = 0;
  guint row = start;
  for (; row < self->values->len / self->width && row - start < most_rows; row++) {
    for (guint column = 0; column < self->width; column++)
      bytes += value_at(self, row, column).length + 16;
    if (bytes > MOST_BYTES && row > start)
      break;
  }
  return row;
}

static void add_value(Sql *sql, const DbBatch *self, guint row, guint column) {
  sql_add(sql, self->columns[column]->takes_objects ? "INTO_OBJECT(?)" : "?",
          value_at(self, row, column));
}

static Sql *build_insert(const DbBatch *self, guint start, guint end) {
  Sql *sql = sql_new(NULL);
  sql_add_names(sql, "INSERT INTO %s ", self->table);
  for (guint column = 0, used = 0; column < self->width; column++)
    if (self->columns[column] != NULL)
      sql_add_names(sql, "%s\"%s\"", used++ == 0 ? "(" : ", ", short_name(self, column));
  for (guint row = start; row < end; row++) {
    sql_add(sql, row == start ? ") VALUES (" : "), (");
    for (guint column = 0, used = 0; column < self->width; column++)
      if (self->columns[column] != NULL) {
        sql_add(sql, used++ == 0 ? "" : ", ");
        add_value(sql, self, row, column);
      }
  }
  sql_add(sql, ")");
  return sql;
}

static void add_new_values(Sql *sql, const DbBatch *self, guint column, guint start, guint end) {
  if (end - start == 1) {
    add_value(sql, self, start, column);
    return;
  }
  sql_add_names(sql, "CASE %s", short_name(self, 0));
  for (guint row = start; row < end; row++) {
    sql_add(sql, " WHEN ? THEN ", value_at(self, row, 0));
    add_value(sql, self, row, column);
  }
  sql_add_names(sql, " ELSE_LIKE(\"%s\") END", short_name(self, column));
}

static Sql *build_update(const DbBatch *self, guint start, guint end) {
  Sql *sql = sql_new(NULL);
  sql_add_names(sql, "UPDATE %s SET ", self->table);
  for (guint column = 1, used = 0; column < self->width; column++)
    if (self->columns[column] != NULL) {
      sql_add_names(sql, "%s\"%s\" = ", used++ == 0 ? "" : ", ", short_name(self, column));
      add_new_values(sql, self, column, start, end);
    }
  sql_add_names(sql, " WHERE %s IN ", short_name(self, 0));
  for (guint row = start; row < end; row++)
    sql_add(sql, row == start ? "(?" : ", ?", value_at(self, row, 0));
  sql_add(sql, ")");
  return sql;
}

static DbValues rows_between(const DbBatch *self, guint start, guint end) {
  return (DbValues){&g_array_index(self->values, DbValue, (gsize)start * self->width),
                    (end - start) * self->width};
}

static DbBatch *copy_rows(const DbBatch *self, guint start, guint end) {
  DbBatch *copy = db_batch_new(self->db, NULL, NULL);
  db_batch_add_values(copy, rows_between(self, start, end));
  copy->width = self->width;
  copy->columns = g_memdup2(self->columns, self->width * sizeof(DbColumn *));
  copy->build = self->build;
  copy->texts = g_string_chunk_new(256);
  copy->table = g_string_chunk_insert(copy->texts, self->table);
  for (guint index = 0; index < copy->values->len; index++) {
    DbValue *value = &g_array_index(copy->values, DbValue, index);
    if (value->type >= DB_TEXT)
      value->text = g_string_chunk_insert_len(copy->texts, value->text, value->length);
  }
  return copy;
}

typedef enum { MAY_QUEUE, AT_ONCE } Haste;

/* If a unique key refuses the rows, halving finds the one at fault. It writes those before it too,
 * since what is in its way may be among them. */
static gboolean write_rows(const DbBatch *self, guint start, guint end, Haste haste,
                           GError **error) {
  g_autoptr(Sql) sql = self->build(self, start, end);
  g_autoptr(GError) failure = NULL;
  guint64 count = 0;
  if (db_execute_values(self->db, sql->text->str, sql_values(sql), haste == AT_ONCE ? &count : NULL,
                        &failure))
    return TRUE;
  const gboolean is_refused = db_failed_on_duplicate(self->db) && key_clash_is_possible(self->db);
  if (is_refused && end - start > 1) {
    const guint middle = start + (end - start) / 2;
    if (!write_rows(self, start, middle, AT_ONCE, error))
      return FALSE;
    return write_rows(self, middle, end, AT_ONCE, error);
  }
  const RefusedRow row = {self->table, self->columns, rows_between(self, start, end)};
  if (!is_refused || key_clash_check(self->db, &row, error))
    g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

static gboolean write_again(gconstpointer batch, GError **error) {
  const DbBatch *self = batch;
  return write_rows(self, 0, self->values->len / self->width, AT_ONCE, error);
}

/* A stock server lets the database number these rows, and must not be given the same numbers. */
static gboolean move_counter_on(const DbBatch *self, GError **error) {
  const char *counter = self->columns[0] != NULL ? self->columns[0]->counter : NULL;
  gint64 highest = 0;
  for (guint row = 0; counter != NULL && row < self->values->len / self->width; row++)
    highest = MAX(highest, value_at(self, row, 0).integer);
  return highest == 0 || db_execute(self->db, error,
                                    db_pool_driver(db_pool(self->db))->dialect->numbering_statement,
                                    counter, highest);
}

static gboolean write_all(DbBatch *self, BuildFunc build, guint most_rows, GError **error) {
  self->build = build;
  if (!check_values(self, error))
    return FALSE;
  for (guint start = 0, end = 0; start < self->values->len / self->width; start = end) {
    end = end_of_statement(self, start, most_rows);
    if (!write_rows(self, start, end, MAY_QUEUE, error))
      return FALSE;
    if (db_has_queued_writes(self->db))
      db_explain_last_write(self->db, (WriteRerun){write_again, copy_rows(self, start, end),
                                                   (GDestroyNotify)db_batch_free});
  }
  if (build == build_insert && !move_counter_on(self, error))
    return FALSE;
  g_array_set_size(self->values, 0);
  return TRUE;
}

gboolean db_batch_insert(DbBatch *self, GError **error) {
  return self->values->len == 0 || write_all(self, build_insert, MOST_VALUES / self->width, error);
}

gboolean db_batch_update(DbBatch *self, GError **error) {
  /* Each row is compared with every WHEN before its own, so these statements stay short. */
  return self->values->len == 0 || write_all(self, build_update, 256, error);
}

gboolean db_write_row(Db *db, gboolean (*write)(DbBatch *, GError **), const char *table,
                      const char *columns, DbValues row, GError **error) {
  g_autoptr(DbBatch) batch = db_batch_new(db, table, columns);
  db_batch_add_values(batch, row);
  return write(batch, error);
}

gboolean db_delete_references(Db *db, const DbReference *references, const GArray *ids,
                              GError **error) {
  for (const DbReference *reference = references; reference->table != NULL; reference++) {
    g_autofree char *head =
        g_strdup_printf("DELETE FROM %s WHERE %s IN ", reference->table, reference->column);
    if (db_has_table(db, reference->table) && !sql_execute_for_ids(db, head, ids, error))
      return FALSE;
  }
  return TRUE;
}
