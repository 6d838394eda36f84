#include "store/lock/lock_writes.h"

#include "db/sql.h"
#include "db/write.h"

gboolean lock_store_is_sliced(const Db *db) {
  return db_pool_is_embedded(db_pool(db));
}

/* A writer that was woken needs a moment, or this thread would take the turn again. */
void lock_store_give_way(void) {
  enum { MICROSECONDS = 500 };
  g_usleep(MICROSECONDS);
}

/* Stock servers give a transaction's locks the heartbeat 0, and older ones time out any other. */
gboolean lock_store_insert(Db *db, const LockRows *lock, guint start, guint count, GError **error) {
  const LockRow *first = &lock->rows[0];
  const DbValue awaits_guard =
      DB_VALUE_IF(first->has_lease && !first->is_commit_lock, LOCK_AWAITS_GUARD);
  g_autoptr(DbBatch) batch = db_batch_new(
      db, "HIVE_LOCKS",
      "HL_LOCK_EXT_ID, HL_LOCK_INT_ID, HL_TXNID, HL_DB, HL_TABLE, HL_PARTITION, HL_LOCK_TYPE, "
      "HL_LOCK_STATE, HL_LAST_HEARTBEAT, HL_ACQUIRED_AT, HL_USER, HL_HOST, HL_AGENT_INFO, "
      "HL_BLOCKEDBY_EXT_ID, HL_BLOCKEDBY_INT_ID, HL_HEARTBEAT_COUNT");
  for (const LockRow *row = first + start; row < first + start + count; row++)
    db_batch_add(batch, row->id, row->component, row->transaction, row->database, row->table,
                 row->partition, g_intern_string((char[]){(char)row->type, '\0'}),
                 row->acquired ? "a" : "w", row->transaction != 0 ? 0 : row->heartbeat,
                 DB_VALUE_IF(row->acquired, row->heartbeat), row->user, row->host, row->agent,
                 DB_VALUE_IF(row->blocker_id != 0, row->blocker_id),
                 DB_VALUE_IF(row->blocker_id != 0, row->blocker_component), awaits_guard);
  if (!db_batch_insert(batch, error))
    return FALSE;
  if (start > 0 || !first->is_commit_lock)
    return TRUE;
  return db_execute(db, error,
                    "INSERT INTO ICELATCH_COMMIT_LOCKS (LOCK_ID, REQUESTED_AT) VALUES (?, ?)",
                    first->id, first->heartbeat);
}

/* The first component's turn is last, so that what it shows is true of the whole lock. */
static gboolean change_in_slices(Db *db, const char *sql, gint64 id, gint64 components,
                                 gboolean *found, GError **error) {
  g_autofree char *of_slice = g_strconcat(sql, " AND HL_LOCK_INT_ID BETWEEN ? AND ?", NULL);
  for (gint64 last = components; last > 0; last -= LOCK_SLICE) {
    const gint64 first = last > LOCK_SLICE ? last - LOCK_SLICE + 1 : G_MININT64;
    guint64 matched = 0;
    if (!db_execute_counting(db, &matched, error, of_slice, id, first, last))
      return FALSE;
    *found = matched > 0;
    lock_store_give_way();
  }
  return TRUE;
}

/* `sql` ends in a condition that takes the id. */
static gboolean change(Db *db, const char *sql, gint64 id, gboolean *found, GError **error) {
  gint64 components = 0;
  if (lock_store_is_sliced(db) && !db_in_transaction(db) &&
      !db_take_integer(
          db_query(db, error, "SELECT MAX(HL_LOCK_INT_ID) FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?",
                   id),
          &components))
    return FALSE;
  if (components > LOCK_SLICE)
    return change_in_slices(db, sql, id, components, found, error);
  guint64 matched = 0;
  gboolean done = db_execute_counting(db, &matched, error, sql, id);
  *found = matched > 0;
  return done;
}

static const char grant[] =
    "UPDATE HIVE_LOCKS SET HL_LOCK_STATE = 'a', HL_LAST_HEARTBEAT ="
    " CASE WHEN " LOCK_NOT_IN_TRANSACTION " THEN NOW_MS() ELSE 0 END,"
    " HL_ACQUIRED_AT = NOW_MS(), HL_BLOCKEDBY_EXT_ID = NULL, HL_BLOCKEDBY_INT_ID = NULL"
    " WHERE HL_LOCK_EXT_ID = ?";

gboolean lock_store_grant(Db *db, gint64 id, gboolean *found, GError **error) {
  return change(db, grant, id, found, error);
}

gboolean lock_store_touch(Db *db, gint64 id, gboolean *found, GError **error) {
  return change(db,
                "UPDATE HIVE_LOCKS SET HL_LAST_HEARTBEAT = NOW_MS()"
                " WHERE HL_LOCK_EXT_ID = ? AND " LOCK_NOT_IN_TRANSACTION,
                id, found, error);
}

/* The mark is left to lock_store_tidy, which saves every commit a transaction. */
static const char release[] = "DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?"
                              " AND (" LOCK_NOT_IN_TRANSACTION " OR HL_LOCK_STATE = 'w')";

gboolean lock_store_delete(Db *db, gint64 id, gboolean *found, GError **error) {
  return change(db, release, id, found, error);
}

gboolean lock_store_hand_over(Db *db, gint64 holder, gint64 heir, GError **error) {
  return db_execute(db, error, release, holder) && db_execute(db, error, grant, heir);
}

gboolean lock_store_delete_of_transaction(Db *db, gint64 transaction, GArray *locks,
                                          GError **error) {
  g_autoptr(GArray) ids = db_take_ids(db_query(
      db, error, "SELECT DISTINCT HL_LOCK_EXT_ID FROM HIVE_LOCKS WHERE HL_TXNID = ?", transaction));
  if (ids == NULL)
    return FALSE;
  g_array_append_vals(locks, ids->data, ids->len);
  return sql_execute_for_ids(db, "DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID IN ", ids, error);
}

static DbRows *hold_heartbeats(Db *db, gint64 id, GError **error) {
  g_autoptr(Sql) components = sql_new(NULL);
  sql_add(components, "HL_LOCK_EXT_ID = ? AND " LOCK_NOT_IN_TRANSACTION, id);
  const DbHold rows = {
      .table = "HIVE_LOCKS", .columns = "HL_LAST_HEARTBEAT", .condition = components};
  return db_hold(db, &rows, error);
}

gboolean lock_store_record_ending(Db *db, const LockRow *lock, const LockEnding *ending,
                                  GError **error) {
  return db_execute(
      db, error,
      "INSERT INTO ICELATCH_ENDED_LOCKS (LOCK_ID, DB_NAME, TBL_NAME, PART_NAME, LOCK_STATE,"
      " USER_NAME, HOST, AGENT, ACQUIRED_AT, SILENT_MS, CAUSE, REASON, ENDED_BY, ENDED_AT)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NOW_MS() - ?, ?, ?, ?, NOW_MS())",
      lock->id, lock->database, lock->table, lock->partition, lock->acquired ? "a" : "w",
      lock->user, lock->host, lock->agent, DB_VALUE_IF(lock->acquired, lock->acquired_at),
      lock->silent_since, ending->cause, ending->reason, ending->by);
}

gboolean lock_store_end(Db *db, const LockRow *lock, const LockEnding *ending, gboolean *ended,
                        GError **error) {
  /* All components go or none does, so the newest sign of life among them decides. */
  g_autoptr(DbRows) rows = hold_heartbeats(db, lock->id, error);
  if (rows == NULL)
    return FALSE;
  gint64 newest = G_MININT64;
  while (db_next(rows))
    newest = MAX(newest, db_integer(rows, 0));
  /* Once the clock has been set back, a later sign of life has a smaller time. */
  *ended = db_rows_count(rows) > 0 && (ending->regardless || newest == lock->heartbeat);
  if (!*ended)
    return TRUE;
  if (!lock_store_delete(db, lock->id, ended, error))
    return FALSE;
  return lock_store_record_ending(db, lock, ending, error);
}

gboolean lock_store_tidy(Db *db, GError **error) {
  g_autoptr(GArray) marks =
      db_take_ids(db_query(db, error,
                           "SELECT LOCK_ID FROM ICELATCH_COMMIT_LOCKS WHERE NOT EXISTS"
                           " (SELECT 1 FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = LOCK_ID)"));
  return marks != NULL &&
         sql_execute_for_ids(db, "DELETE FROM ICELATCH_COMMIT_LOCKS WHERE LOCK_ID IN ", marks,
                             error);
}
