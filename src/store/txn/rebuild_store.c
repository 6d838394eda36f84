#include "store/txn/rebuild_store.h"

#include "db/write.h"
#include "store/txn/mutex_store.h"

#define NAMED " FOLDED(MRL_DB_NAME) = FOLDED(?) AND FOLDED(MRL_TBL_NAME) = FOLDED(?)"

gboolean rebuild_store_take(Db *db, WrittenTable view, gint64 transaction, gint64 timeout,
                            gboolean *is_taken, GError **error) {
  if (!mutex_store_hold(db, "MaterializationRebuild", error) ||
      !db_execute(
          db, error,
          "DELETE FROM MATERIALIZATION_REBUILD_LOCKS WHERE MRL_LAST_HEARTBEAT < NOW_MS() - ?"
          " AND NOT EXISTS (SELECT 1 FROM TXNS WHERE TXN_ID = MRL_TXN_ID AND TXN_STATE = 'o')",
          timeout))
    return FALSE;
  g_autoptr(DbRows) rows = db_query(
      db, error,
      "SELECT NOW_MS(), (SELECT MAX(MRL_TXN_ID) FROM MATERIALIZATION_REBUILD_LOCKS WHERE" NAMED "),"
      " (SELECT MRL_TXN_ID FROM MATERIALIZATION_REBUILD_LOCKS WHERE MRL_TXN_ID = ?)",
      view.database, view.table, transaction);
  if (rows == NULL || !db_next(rows))
    return FALSE;
  /* A transaction has at most one, and asking for that again is a resend. */
  const gboolean is_free = db_is_null(rows, 1) && db_is_null(rows, 2);
  *is_taken = is_free || (!db_is_null(rows, 1) && db_integer(rows, 1) == transaction);
  return !is_free || db_insert(db, error, "MATERIALIZATION_REBUILD_LOCKS",
                               "MRL_TXN_ID, MRL_DB_NAME, MRL_TBL_NAME, MRL_LAST_HEARTBEAT",
                               transaction, view.database, view.table, db_integer(rows, 0));
}

gboolean rebuild_store_touch(Db *db, WrittenTable view, gint64 transaction, gboolean *found,
                             GError **error) {
  guint64 matched = 0;
  const gboolean done =
      db_execute_counting(db, &matched, error,
                          "UPDATE MATERIALIZATION_REBUILD_LOCKS SET MRL_LAST_HEARTBEAT = NOW_MS()"
                          " WHERE MRL_TXN_ID = ? AND" NAMED,
                          transaction, view.database, view.table);
  *found = matched > 0;
  return done;
}
