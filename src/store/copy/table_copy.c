#include "store/copy/table_copy.h"

#include "base/error.h"
#include "base/text.h"
#include "db/write.h"

#include <math.h>
#include <zlib.h>

/* One reading of a table, of the source's or of the target's. */
typedef struct {
  const TableCopy *copy;
  /* The target's DbColumns. */
  GPtrArray *columns;
  /* Where the rows go, or NULL. */
  DbBatch *batch;
  RowTally tally;
  GError *failure;
} Pass;

/* One that the database numbers comes first, where an insert looks for it. */
static GPtrArray *columns_to_fill(const TableCopy *copy) {
  GPtrArray *columns = db_layout_columns_of(db_pool_layout(db_pool(copy->from)), copy->table);
  for (guint index = 0; index < columns->len; index++) {
    const DbColumn *column = db_column(copy->to, ((DbColumn *)columns->pdata[index])->name);
    g_ptr_array_remove_index(columns, index);
    g_ptr_array_insert(columns, column->counter != NULL ? 0 : (gint)index, (gpointer)column);
  }
  return columns;
}

static Sql *select_all(const Pass *self, const Db *db) {
  Sql *sql = sql_new("SELECT ");
  for (guint index = 0; index < self->columns->len; index++) {
    const DbColumn *column = db_column(db, ((DbColumn *)self->columns->pdata[index])->name);
    const char *function = column->kind == COLUMN_OF_FLAGS ? "FLAG_NUMBER"
                           : column->takes_objects         ? "FROM_OBJECT"
                                                           : "";
    sql_add_names(sql, "%s%s(\"%s\")", index > 0 ? ", " : "", function,
                  db_column_short_name(column));
  }
  sql_add_names(sql, " FROM %s", self->copy->table);
  return sql;
}

/* Not every driver tells bytes from text, and only PostgreSQL keeps the fraction of a second. Only
 * it has NaN too, which icelatch itself stores as NULL, like the infinities. */
static DbValue value_for(const DbColumn *column, DbValue cell, GStringChunk *texts) {
  if (cell.type == DB_REAL && !isfinite(cell.real))
    return db_null();
  if (cell.type < DB_TEXT)
    return cell;
  cell.type = column->kind == COLUMN_OF_BYTES ? DB_BYTES : DB_TEXT;
  if (column->kind != COLUMN_OF_TIMES)
    return cell;
  return db_from_text(
      g_string_chunk_insert_len(texts, cell.text, (gssize)strcspn(cell.text, ".+")));
}

/* A number counts as its digits, since one database may give as text what another gives as a
 * number. Adding 0 makes a negative zero the plain one. */
static uLong add_to_digest(uLong digest, DbValue value) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (value.type == DB_INTEGER)
    value =
        (DbValue){DB_TEXT, g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value.integer),
                  .text = digits};
  else if (value.type == DB_REAL)
    value = db_from_text(g_ascii_dtostr(digits, sizeof digits, value.real + 0.0));
  const guint32 length = value.type == DB_NULL ? G_MAXUINT32 : value.length;
  digest = crc32(digest, (const Bytef *)&length, sizeof length);
  return value.type == DB_NULL ? digest : crc32(digest, (const Bytef *)value.text, value.length);
}

/* After a failure the rest of the result is let go by, since a driver cannot stop it. */
static void take_piece(DbRows *piece, gpointer pass) {
  Pass *self = pass;
  if (self->failure != NULL)
    return;
  g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
  g_autofree DbValue *row = g_new(DbValue, self->columns->len);
  while (db_next(piece)) {
    uLong digest = 0;
    for (guint index = 0; index < self->columns->len; index++) {
      row[index] = value_for(self->columns->pdata[index], *db_cell(piece, index), texts);
      digest = add_to_digest(digest, row[index]);
    }
    self->tally.rows++;
    self->tally.digest += digest;
    if (self->batch != NULL)
      db_batch_add_values(self->batch, (DbValues){row, self->columns->len});
  }
  if (self->batch == NULL ||
      (db_batch_insert(self->batch, &self->failure) && db_flush(self->copy->to, &self->failure)))
    self->copy->report(db_rows_count(piece), self->copy->data);
}

static gboolean read_all(Pass *self, Db *db, GError **error) {
  g_autoptr(Sql) sql = select_all(self, db);
  const gboolean is_read =
      db_query_in_pieces(db, sql->text->str, (DbDrain){take_piece, self}, error);
  g_autoptr(GError) failure = g_steal_pointer(&self->failure);
  if (!is_read)
    g_prefix_error(error, "cannot read %s in %s: ", self->copy->table,
                   db_pool_description(db_pool(db)));
  else if (failure != NULL)
    error_set(error, ERROR_STORE, "cannot write %s in %s: %s", self->copy->table,
              db_pool_description(db_pool(self->copy->to)), failure->message);
  return is_read && failure == NULL;
}

gboolean table_copy_write(const TableCopy *self, gint64 rows, RowTally *sent, GError **error) {
  g_autoptr(GPtrArray) columns = columns_to_fill(self);
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint index = 0; index < columns->len; index++)
    g_string_append_printf(names, "%s%s", index > 0 ? ", " : "",
                           db_column_short_name(columns->pdata[index]));
  g_autoptr(DbBatch) batch = db_batch_new(self->to, self->table, names->str);
  Pass pass = {self, columns, .batch = batch};
  if (!read_all(&pass, self->from, error))
    return FALSE;
  *sent = pass.tally;
  return sent->rows == rows ||
         fail(error, ERROR_STORE,
              "%s in %s changed while it was read, so it is not in a transactional engine",
              self->table, db_pool_description(db_pool(self->from)));
}

gboolean table_copy_check(const TableCopy *self, RowTally sent, GError **error) {
  g_autoptr(GPtrArray) columns = columns_to_fill(self);
  Pass pass = {self, .columns = columns};
  if (!read_all(&pass, self->to, error))
    return FALSE;
  const char *store = db_pool_description(db_pool(self->to));
  if (pass.tally.rows != sent.rows)
    return fail(error, ERROR_STORE,
                "%s in %s has %" G_GINT64_FORMAT " rows, but %" G_GINT64_FORMAT " were written",
                self->table, store, pass.tally.rows, sent.rows);
  return pass.tally.digest == sent.digest ||
         fail(error, ERROR_STORE, "%s in %s does not give back the values that were written",
              self->table, store);
}
