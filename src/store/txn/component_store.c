#include "store/txn/component_store.h"

#include "base/text.h"
#include "db/match.h"
#include "db/write.h"
#include "store/txn/txn_store.h"
#include "store/txn/write_id_store.h"

#define CHANGES_ROWS "TC_OPERATION_TYPE IN ('u', 'd')"

gboolean component_store_insert(Db *db, gint64 transaction, const GArray *components,
                                GError **error) {
  g_autoptr(DbBatch) batch =
      db_batch_new(db, "TXN_COMPONENTS",
                   "TC_TXNID, TC_DATABASE, TC_TABLE, TC_PARTITION, TC_OPERATION_TYPE, TC_WRITEID");
  const TxnComponent *last = NULL;
  gint64 write_id = 0;
  for (guint index = 0; index < components->len; index++) {
    const TxnComponent *each = &g_array_index(components, TxnComponent, index);
    const gboolean is_same_table = last != NULL && text_equal(last->table, each->table) &&
                                   text_equal(last->database, each->database);
    if (!is_same_table && !write_id_store_find(db, (WrittenTable){each->database, each->table},
                                               transaction, &write_id, error))
      return FALSE;
    db_batch_add(batch, transaction, each->database, each->table, each->partition,
                 g_intern_string((char[]){(char)each->kind, '\0'}),
                 DB_VALUE_IF(write_id > 0, write_id));
    last = each;
  }
  return db_batch_insert(batch, error);
}

gboolean component_store_survey(Db *db, gint64 transaction, Writes *writes, GError **error) {
  g_autoptr(GPtrArray) kinds = db_take_texts(db_query(
      db, error, "SELECT DISTINCT TC_OPERATION_TYPE FROM TXN_COMPONENTS WHERE TC_TXNID = ?",
      transaction));
  if (kinds != NULL)
    *writes =
        (Writes){kinds->len > 0, text_list_contains(kinds, "u") || text_list_contains(kinds, "d")};
  return kinds != NULL;
}

/* Before Hive 4, two deletions did not conflict. A change to no partition in particular may be to
 * any. */
gboolean component_store_find_conflict(Db *db, gint64 transaction, gint64 *rival, GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add(sql,
          "SELECT MAX(WS_TXNID) FROM TXN_COMPONENTS JOIN WRITE_SET"
          " ON WS_DATABASE = TC_DATABASE AND WS_TABLE = TC_TABLE"
          " AND (WS_PARTITION = TC_PARTITION OR TC_PARTITION IS NULL)"
          " WHERE TC_TXNID = ? AND " CHANGES_ROWS " AND WS_OPERATION_TYPE IN ('u', 'd')"
          " AND WS_TXNID <> TC_TXNID AND WS_COMMIT_ID >= TC_TXNID",
          transaction);
  if (!txn_store_marks_commits(db))
    sql_add(sql, " AND 'u' IN (TC_OPERATION_TYPE, WS_OPERATION_TYPE)");
  return db_take_integer(sql_query(sql, db, error), rival);
}

gboolean component_store_record_changes(Db *db, gint64 transaction, gint64 commit_id,
                                        GError **error) {
  return db_execute(db, error,
                    "INSERT INTO WRITE_SET (WS_DATABASE, WS_TABLE, WS_PARTITION, WS_TXNID,"
                    " WS_COMMIT_ID, WS_OPERATION_TYPE) SELECT DISTINCT TC_DATABASE, TC_TABLE,"
                    " TC_PARTITION, TC_TXNID, NUMBER(?), TC_OPERATION_TYPE FROM TXN_COMPONENTS"
                    " WHERE TC_TXNID = ? AND TC_TABLE IS NOT NULL AND " CHANGES_ROWS,
                    commit_id, transaction);
}

gboolean component_store_complete(Db *db, gint64 transaction, Writes writes, GError **error) {
  const gboolean has_write_ids = db_column(db, "COMPLETED_TXN_COMPONENTS.CTC_WRITEID") != NULL;
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql,
                "INSERT INTO COMPLETED_TXN_COMPONENTS (CTC_TXNID, CTC_DATABASE, CTC_TABLE,"
                " CTC_PARTITION%s) SELECT TC_TXNID, TC_DATABASE, TC_TABLE, TC_PARTITION",
                has_write_ids ? ", CTC_WRITEID, CTC_UPDATE_DELETE" : "");
  if (has_write_ids)
    sql_add(sql, writes.changes_rows ? ", TC_WRITEID, 'Y'" : ", TC_WRITEID, 'N'");
  sql_add(sql, " FROM TXN_COMPONENTS WHERE TC_TXNID = ?", transaction);
  return sql_execute(sql, db, error) &&
         db_execute(db, error, "DELETE FROM TXN_COMPONENTS WHERE TC_TXNID = ?", transaction);
}

gboolean component_store_was_completed(Db *db, gint64 transaction, gboolean *found,
                                       GError **error) {
  gint64 one = 0;
  const gboolean done = db_take_integer(
      db_query(db, error, "SELECT 1 FROM COMPLETED_TXN_COMPONENTS WHERE CTC_TXNID = ? LIMIT 1",
               transaction),
      &one);
  *found = one != 0;
  return done;
}

/* The highest is read first: whatever opens after that has a higher id still. */
gboolean component_store_prune_changes(Db *db, GError **error) {
  gint64 highest = 0;
  OpenTxns open;
  if (!db_take_integer(db_query(db, error, "SELECT MAX(WS_COMMIT_ID) FROM WRITE_SET"), &highest))
    return FALSE;
  if (highest == 0)
    return TRUE;
  return txn_store_count_open(db, &open, error) &&
         db_execute(db, error, "DELETE FROM WRITE_SET WHERE WS_COMMIT_ID < ?",
                    open.count > 0 ? MIN(open.oldest, highest + 1) : highest + 1);
}

gboolean component_store_set_parameter(Db *db, gint64 table_id, const char *key, const char *value,
                                       gboolean *found, GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  guint64 matched = 0;
  sql_add(sql, "UPDATE TABLE_PARAMS SET PARAM_VALUE = ? WHERE TBL_ID = ? AND ", value, table_id);
  sql_match_text(sql, db, "TABLE_PARAMS.PARAM_KEY", key);
  const gboolean done =
      db_column_check(db_column(db, "TABLE_PARAMS.PARAM_VALUE"), db_from_text(value), error) &&
      db_execute_values(db, sql->text->str, sql_values(sql), &matched, error);
  *found = matched > 0;
  return done;
}
