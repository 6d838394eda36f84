#include "store/txn/write_id_store.h"

#include "base/error.h"
#include "db/match.h"
#include "db/write.h"
#include "store/txn/mutex_store.h"

gboolean write_id_store_check_layout(const Db *db, GError **error) {
  return db_has_table(db, "NEXT_WRITE_ID") ||
         fail(error, ERROR_META, "The metastore has Hive 2's layout, which has no write ids");
}

/* `prefix` is what TABLE.DATABASE and TABLE.TABLE begin with. */
static Sql *about(const char *start, Db *db, const char *prefix, WrittenTable table) {
  g_autofree char *database_column = g_strconcat(prefix, "_DATABASE", NULL);
  g_autofree char *table_column = g_strconcat(prefix, "_TABLE", NULL);
  Sql *sql = sql_new(start);
  sql_match_name(sql, db, database_column, table.database);
  sql_add(sql, " AND ");
  sql_match_name(sql, db, table_column, table.table);
  return sql;
}

#define ASSIGNED "TXN_TO_WRITE_ID.T2W"

gboolean write_id_store_find(Db *db, WrittenTable table, gint64 transaction, gint64 *id,
                             GError **error) {
  *id = 0;
  if (table.table == NULL || !write_id_store_check_layout(db, NULL))
    return TRUE;
  g_autoptr(Sql) sql = about("SELECT T2W_WRITEID FROM TXN_TO_WRITE_ID WHERE ", db, ASSIGNED, table);
  sql_add(sql, " AND T2W_TXNID = ?", transaction);
  return db_take_integer(sql_query(sql, db, error), id);
}

gboolean write_id_store_find_owner(Db *db, WrittenTable table, gint64 id, gint64 *transaction,
                                   GError **error) {
  g_autoptr(Sql) sql = about("SELECT T2W_TXNID FROM TXN_TO_WRITE_ID WHERE ", db, ASSIGNED, table);
  sql_add(sql, " AND T2W_WRITEID = ?", id);
  return db_take_integer(sql_query(sql, db, error), transaction);
}

/* 0 if the table has no counter. */
static gboolean read_next(Db *db, WrittenTable table, gint64 *next, GError **error) {
  const gboolean holds = db_in_transaction(db);
  g_autoptr(Sql) sql = about(holds ? NULL : "SELECT NWI_NEXT FROM NEXT_WRITE_ID WHERE ", db,
                             "NEXT_WRITE_ID.NWI", table);
  const DbHold counter = {.table = "NEXT_WRITE_ID", .columns = "NWI_NEXT", .condition = sql};
  return db_take_integer(holds ? db_hold(db, &counter, error) : sql_query(sql, db, error), next);
}

/* A stock server starts a counter under this mutex, and fails its call if another gets in first. */
gboolean write_id_store_last(Db *db, WrittenTable table, gint64 *id, GError **error) {
  gint64 next = 0;
  if (!read_next(db, table, &next, error))
    return FALSE;
  if (next == 0 && db_in_transaction(db) &&
      !(mutex_store_hold(db, "WriteIdAllocator", error) && read_next(db, table, &next, error)))
    return FALSE;
  *id = MAX(next - 1, 0);
  return TRUE;
}

DbRows *write_id_store_read(Db *db, WrittenTable table, GError **error) {
  g_autoptr(Sql) sql =
      about("SELECT T2W_WRITEID, T2W_TXNID FROM TXN_TO_WRITE_ID WHERE ", db, ASSIGNED, table);
  DbRows *rows = sql_query(sql, db, error);
  if (rows != NULL)
    db_rows_sort(rows, 1);
  return rows;
}

/* Two that start a table's counter at once are told apart by its unique key. */
static gboolean move_counter(Db *db, WrittenTable table, gint64 last, guint count, GError **error) {
  g_autoptr(Sql) named = about(NULL, db, "NEXT_WRITE_ID.NWI", table);
  g_autoptr(Sql) sql = sql_new(NULL);
  guint64 matched = 0;
  sql_add(sql, "UPDATE NEXT_WRITE_ID SET NWI_NEXT = ? WHERE NWI_NEXT = ? AND ", last + count + 1,
          last + 1);
  sql_add_sql(sql, named);
  return db_execute_values(db, sql->text->str, sql_values(sql), &matched, error) &&
         (matched > 0 || db_insert(db, error, "NEXT_WRITE_ID", "NWI_DATABASE, NWI_TABLE, NWI_NEXT",
                                   table.database, table.table, last + count + 1));
}

gboolean write_id_store_assign(Db *db, WrittenTable table, const GArray *transactions, gint64 last,
                               GError **error) {
  g_autoptr(Sql) forget = about("DELETE FROM TXN_TO_WRITE_ID WHERE ", db, ASSIGNED, table);
  sql_add(forget, " AND T2W_TXNID IN ");
  sql_add_ids(forget, (const gint64 *)(gpointer)transactions->data, transactions->len);
  g_autoptr(DbBatch) batch =
      db_batch_new(db, "TXN_TO_WRITE_ID", "T2W_TXNID, T2W_DATABASE, T2W_TABLE, T2W_WRITEID");
  for (guint index = 0; index < transactions->len; index++)
    db_batch_add(batch, g_array_index(transactions, gint64, index), table.database, table.table,
                 last + index + 1);
  if (!move_counter(db, table, last, transactions->len, error))
    return FALSE;
  return sql_execute(forget, db, error) && db_batch_insert(batch, error);
}

gboolean write_id_store_add_reader(Db *db, WrittenTable table, gint64 transaction, gint64 id,
                                   GError **error) {
  if (!db_has_table(db, "MIN_HISTORY_WRITE_ID"))
    return fail(error, ERROR_META, "The metastore's layout is older than Hive 4, which this needs");
  return db_insert(db, error, "MIN_HISTORY_WRITE_ID", "MH_TXNID, MH_DATABASE, MH_TABLE, MH_WRITEID",
                   transaction, table.database, table.table, id);
}

gboolean write_id_store_add_news(Db *db, WrittenTable table, gint64 id, TableNews *news,
                                 GError **error) {
  static const char *const questions[][3] = {
      {"SELECT 1 FROM COMPLETED_TXN_COMPONENTS WHERE ", "COMPLETED_TXN_COMPONENTS.CTC",
       " AND CTC_UPDATE_DELETE = 'Y' AND CTC_WRITEID >= ? LIMIT 1"},
      {"SELECT 1 FROM COMPLETED_COMPACTIONS WHERE ", "COMPLETED_COMPACTIONS.CC",
       " AND CC_HIGHEST_WRITE_ID >= ? LIMIT 1"},
      {"SELECT 1 FROM COMPACTION_QUEUE WHERE ", "COMPACTION_QUEUE.CQ",
       " AND COALESCE(CQ_HIGHEST_WRITE_ID, 9223372036854775807) >= ? LIMIT 1"}};
  for (guint index = 0; index < G_N_ELEMENTS(questions); index++) {
    g_autoptr(Sql) sql = about(questions[index][0], db, questions[index][1], table);
    gint64 found = 0;
    sql_add(sql, questions[index][2], id);
    if (!db_take_integer(sql_query(sql, db, error), &found))
      return FALSE;
    *(index == 0 ? &news->changed_rows : &news->was_compacted) |= found != 0;
  }
  return TRUE;
}
