#include "store/record/records.h"

#include "store/record/record_rows.h"
#include "store/record/record_statement.h"

static Record *read_head(const Db *db, const RecordKind *kind, const DbRows *row) {
  const RecordStatement *statement = record_statement(db, kind);
  if (!statement->is_head_packed)
    return record_from_head(kind, row, statement->first_of_head);
  g_autoptr(DbRows) head = db_unpack_row(db, db_text(row, statement->first_of_head));
  return record_from_head(kind, head, 0);
}

/* Returns FALSE if there are rare parts, or if somebody has deleted rows of ICELATCH_PARTS. */
static gboolean assemble(const Db *db, const RecordKind *kind, DbRows *rows, GPtrArray *records) {
  const RecordStatement *statement = record_statement(db, kind);
  guint unseen = statement->parts_always_given;
  PartReading reading = {.row = rows};
  db_rows_sort(rows, WHOLE_POSITION + 1);
  while (db_next(rows)) {
    gint64 number = db_is_null(rows, WHOLE_PART_NUMBER) ? RECORD_PART_COUNT
                                                        : db_integer(rows, WHOLE_PART_NUMBER);
    if (number == -1 && reading.record == NULL)
      g_ptr_array_add(records, reading.record = read_head(db, kind, rows));
    if (!db_is_null(rows, WHOLE_RARE_PART))
      return FALSE;
    if (reading.record == NULL || number < 0 || number >= RECORD_PART_COUNT ||
        !record_part_is_usual(kind, &record_parts[number]))
      continue;
    unseen &= ~(1U << number);
    reading.first = statement->firsts[number];
    if (!db_is_null(rows, reading.first))
      record_parts[number].read(&reading);
  }
  return db_rows_count(rows) == 0 || unseen == 0;
}

static Sql *select_one(const Db *db, const RecordKind *kind, const Sql *condition) {
  Sql *sql = sql_new(record_statement(db, kind)->text);
  sql_add_sql(sql, condition);
  return sql;
}

void records_foresee_one(Db *db, const RecordKind *kind, const Sql *condition) {
  g_autoptr(Sql) sql = select_one(db, kind, condition);
  db_foresee(db, sql, DB_FEW_ROWS);
}

GPtrArray *records_read_one(Db *db, const RecordKind *kind, const Sql *condition, GError **error) {
  g_autoptr(Sql) sql = select_one(db, kind, condition);
  g_autoptr(DbRows) rows = db_query_few(db, sql->text->str, sql_values(sql), error);
  if (rows == NULL)
    return NULL;
  g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
  return assemble(db, kind, rows, records) ? g_steal_pointer(&records)
                                           : records_read_many(db, kind, condition, error);
}

GPtrArray *records_read_many(Db *db, const RecordKind *kind, const Sql *condition, GError **error) {
  g_auto(RecordRows) rows = {0};
  gboolean needs_snapshot = !db_in_transaction(db);
  gboolean done = (!needs_snapshot || db_begin_snapshot(db, error)) &&
                  record_rows_read(&rows, db, kind, condition, error);
  if (needs_snapshot)
    db_release(db);
  return done ? record_rows_build(&rows, kind) : NULL;
}
