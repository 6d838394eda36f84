#include "store/lock/lock_store.h"

#include "base/text.h"
#include "db/match.h"
#include "db/sql.h"
#include "store/stamp_watch.h"
#include "store/txn/txn_store.h"

/* Past this many names it is cheaper to read the whole of their databases' locks. */
enum { MOST_NAMES_TO_MATCH = 64 };

enum {
  ID,
  COMPONENT,
  TRANSACTION,
  DATABASE,
  TABLE,
  PARTITION,
  TYPE,
  STATE,
  MARK,
  REQUESTED_AT,
  HEARTBEAT,
  ACQUIRED_AT,
  USER,
  HOST,
  AGENT,
  BLOCKER_ID,
  BLOCKER_COMPONENT,
  HEARTBEAT_COUNT,
  NOW
};

static const char select_locks[] =
    "SELECT HL_LOCK_EXT_ID, HL_LOCK_INT_ID, HL_TXNID, HL_DB, HL_TABLE, HL_PARTITION, HL_LOCK_TYPE,"
    " HL_LOCK_STATE, m.LOCK_ID, m.REQUESTED_AT,"
    " HL_LAST_HEARTBEAT, HL_ACQUIRED_AT, HL_USER, HL_HOST, HL_AGENT_INFO,"
    " HL_BLOCKEDBY_EXT_ID, HL_BLOCKEDBY_INT_ID, HL_HEARTBEAT_COUNT, NOW_MS()"
    " FROM HIVE_LOCKS LEFT JOIN ICELATCH_COMMIT_LOCKS m ON m.LOCK_ID = HL_LOCK_EXT_ID WHERE ";

LockRows *lock_rows_new(guint count) {
  LockRows *self = g_new0(LockRows, 1);
  self->rows = g_new0(LockRow, count + 1);
  self->count = count;
  return self;
}

void lock_rows_free(LockRows *self) {
  g_clear_pointer(&self->source, db_rows_free);
  g_free(self->rows);
  g_clear_pointer(&self->turn, g_mutex_unlock);
  g_free(self);
}

void lock_rows_append(LockRows *self, const LockRows *other) {
  self->rows = g_renew(LockRow, self->rows, self->count + other->count + 1);
  memcpy(self->rows + self->count, other->rows, (other->count + 1) * sizeof(LockRow));
  self->count += other->count;
  self->now = MAX(self->now, other->now);
}

guint lock_row_count(const LockRows *locks, const LockRow *first) {
  guint count = 1;
  while (first + count < locks->rows + locks->count && first[count].id == first->id)
    count++;
  return count;
}

static LockRow build_row(const DbRows *row) {
  return (LockRow){.id = db_integer(row, ID),
                   .component = db_integer(row, COMPONENT),
                   .transaction = db_integer(row, TRANSACTION),
                   .database = db_text(row, DATABASE),
                   .table = db_text(row, TABLE),
                   .partition = db_text(row, PARTITION),
                   .type = (guchar)*db_text(row, TYPE),
                   .acquired = text_equal(db_text(row, STATE), "a"),
                   .has_lease = !db_is_null(row, MARK) ||
                                db_integer(row, HEARTBEAT_COUNT) == LOCK_AWAITS_GUARD,
                   .is_commit_lock = !db_is_null(row, MARK),
                   .heartbeat = db_integer(row, HEARTBEAT),
                   .acquired_at = db_integer(row, ACQUIRED_AT),
                   .requested_at = db_integer(row, REQUESTED_AT),
                   .user = db_text(row, USER),
                   .host = db_text(row, HOST),
                   .agent = db_text(row, AGENT),
                   .blocker_id = db_integer(row, BLOCKER_ID),
                   .blocker_component = db_integer(row, BLOCKER_COMPONENT)};
}

/* A lock lives and ends whole, even if somebody has edited only some of its rows. */
static void share_signs_of_life(LockRow *rows, guint count, gint64 now) {
  gint64 heartbeat = G_MININT64;
  gint64 transaction = 0;
  for (const LockRow *row = rows; row < rows + count; row++) {
    heartbeat = MAX(heartbeat, row->heartbeat);
    transaction = transaction != 0 ? transaction : row->transaction;
  }
  const gint64 silent_since = now - stamp_age(rows->id, heartbeat, now);
  for (LockRow *row = rows; row < rows + count; row++) {
    row->heartbeat = heartbeat;
    row->silent_since = silent_since;
    row->transaction = transaction;
  }
}

static int compare_transactions(const void *id, const void *row) {
  const gint64 other = ((const TxnRow *)row)->id;
  return (*(const gint64 *)id > other) - (*(const gint64 *)id < other);
}

/* A transaction's heartbeat is in its own row. Replication's have a patience of their own. */
static gboolean take_transactions_heartbeats(Db *db, LockRows *locks, GError **error) {
  g_auto(TxnRows) open = {0};
  for (LockRow *row = locks->rows; row < locks->rows + locks->count; row++) {
    if (row->transaction == 0)
      continue;
    if (open.rows == NULL && !txn_store_read_open(&open, db, error))
      return FALSE;
    const TxnRow *own = open.rows->len == 0
                            ? NULL
                            : bsearch(&row->transaction, open.rows->data, open.rows->len,
                                      sizeof *own, compare_transactions);
    row->is_kept_by_transaction = own != NULL && own->type != HMS_TXN_TYPE_REPL_CREATED;
    row->silent_since = locks->now - (own != NULL ? own->silence : 0);
  }
  return TRUE;
}

static LockRows *read_rows(Db *db, const Sql *sql, GError **error) {
  DbRows *source = sql_query(sql, db, error);
  if (source == NULL)
    return NULL;
  g_autoptr(LockRows) locks = lock_rows_new(db_rows_count(source));
  locks->source = source;
  db_rows_sort(source, TRANSACTION);
  for (guint index = 0; db_next(source); index++) {
    locks->rows[index] = build_row(source);
    locks->now = db_integer(source, NOW);
  }
  for (guint index = 0, count = 0; index < locks->count; index += count) {
    count = lock_row_count(locks, &locks->rows[index]);
    share_signs_of_life(&locks->rows[index], count, locks->now);
  }
  return take_transactions_heartbeats(db, locks, error) ? g_steal_pointer(&locks) : NULL;
}

LockRows *lock_store_read(Db *db, gint64 id, GError **error) {
  g_autoptr(Sql) sql = sql_new(select_locks);
  sql_add(sql, "HL_LOCK_EXT_ID = ?", id);
  return read_rows(db, sql, error);
}

LockRows *lock_store_read_of_transaction(Db *db, gint64 transaction, GError **error) {
  g_autoptr(Sql) sql = sql_new(select_locks);
  sql_add(sql, "HL_TXNID = ?", transaction);
  return read_rows(db, sql, error);
}

static void match_name(Sql *sql, const Db *db, const char *column, const char *name) {
  if (name == NULL)
    return;
  sql_add(sql, " AND ");
  sql_match_name(sql, db, column, name);
}

LockRows *lock_store_list(Db *db, const char *database, const char *table, const char *partition,
                          GError **error) {
  g_autoptr(Sql) sql = sql_new(select_locks);
  sql_add(sql, "1 = 1");
  match_name(sql, db, "HIVE_LOCKS.HL_DB", database);
  match_name(sql, db, "HIVE_LOCKS.HL_TABLE", table);
  match_name(sql, db, "HIVE_LOCKS.HL_PARTITION", partition);
  /* Unlike in other names, trailing spaces count. */
  if (partition != NULL)
    sql_add(sql, " AND EXACT(LOWER(HL_PARTITION)) = ?", partition);
  return read_rows(db, sql, error);
}

/* The distinct names at an offset in the rows, or NULL if they do not narrow the search. */
static GPtrArray *distinct_names(const LockRows *lock, size_t offset) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint index = 0; index < lock->count; index++) {
    char *name = G_STRUCT_MEMBER(char *, &lock->rows[index], offset);
    if (name == NULL || names->len > MOST_NAMES_TO_MATCH)
      return NULL;
    if (!text_list_contains(names, name))
      g_ptr_array_add(names, name);
  }
  return g_steal_pointer(&names);
}

/* The rules compare the names again. */
void lock_store_narrow_to_rivals(Sql *sql, Db *db, const LockRows *lock) {
  g_autoptr(GPtrArray) databases = distinct_names(lock, offsetof(LockRow, database));
  g_autoptr(GPtrArray) tables = distinct_names(lock, offsetof(LockRow, table));
  if (databases != NULL) {
    sql_add(sql, " AND ");
    sql_narrow_to_texts(sql, db, "HIVE_LOCKS.HL_DB", (char **)databases->pdata, databases->len);
  }
  if (tables != NULL) {
    sql_add(sql, " AND (HL_TABLE IS NULL OR ");
    sql_narrow_to_texts(sql, db, "HIVE_LOCKS.HL_TABLE", (char **)tables->pdata, tables->len);
    sql_add(sql, ")");
  }
}

static gboolean only_reads(const LockRows *lock) {
  for (guint index = 0; index < lock->count; index++)
    if (lock->rows[index].type != LOCK_SHARED_READ)
      return FALSE;
  return TRUE;
}

/* Hive 2 stores names as they were sent, and databases agree on the case of ASCII alone. */
static void narrow_to_partitions(Sql *sql, const LockRows *lock) {
  g_autoptr(GPtrArray) names = distinct_names(lock, offsetof(LockRow, partition));
  for (guint index = 0; names != NULL && index < names->len; index++) {
    if (!g_str_is_ascii(names->pdata[index]))
      return;
    g_autofree char *lowered = g_ascii_strdown(names->pdata[index], -1);
    names->pdata[index] = (gpointer)sql_keep(sql, lowered);
  }
  if (names == NULL)
    return;
  sql_add(sql, " AND (HL_PARTITION IS NULL OR LOWER(HL_PARTITION) IN ");
  sql_add_texts(sql, (char **)names->pdata, names->len);
  sql_add(sql, ")");
}

static Sql *select_queue(Db *db, const LockRows *lock) {
  Sql *sql = sql_new(select_locks);
  /* In the primary key, nearly every lock is in this range. */
  sql_add(sql, "UNINDEXED(HL_LOCK_EXT_ID) <= ?", lock->rows[0].id);
  lock_store_narrow_to_rivals(sql, db, lock);
  return sql;
}

LockRows *lock_store_read_queue(Db *db, const LockRows *lock, gint64 limit, GError **error) {
  g_autoptr(Sql) sql = select_queue(db, lock);
  sql_add_limit(sql, limit);
  return read_rows(db, sql, error);
}

/* These conditions save memory. No index has them, so with them no limit would end a read early. */
static LockRows *read_long_queue(Db *db, const LockRows *lock, GError **error) {
  g_autoptr(Sql) sql = select_queue(db, lock);
  narrow_to_partitions(sql, lock);
  if (only_reads(lock))
    sql_add(sql, " AND (HL_LOCK_EXT_ID = ? OR HL_LOCK_TYPE = 'e')", lock->rows[0].id);
  return read_rows(db, sql, error);
}

LockRows *lock_store_read_whole_queue(Db *db, const LockRows *lock, GError **error) {
  enum { MOST_IN_SHORT_QUEUE = 4096 };
  static GMutex turn;
  LockRows *queue = lock_store_read_queue(db, lock, MOST_IN_SHORT_QUEUE + 1, error);
  if (queue == NULL || queue->count <= MOST_IN_SHORT_QUEUE)
    return queue;
  lock_rows_free(queue);
  db_release(db);
  g_mutex_lock(&turn);
  queue = read_long_queue(db, lock, error);
  if (queue != NULL)
    queue->turn = &turn;
  else
    g_mutex_unlock(&turn);
  return queue;
}

gboolean lock_store_has_silent(Db *db, gint64 silence, gboolean *found, GError **error) {
  gint64 one = 0;
  const gboolean done = db_take_integer(
      db_query(db, error,
               "SELECT 1 FROM HIVE_LOCKS WHERE " LOCK_NOT_IN_TRANSACTION
               " AND HL_LAST_HEARTBEAT NOT BETWEEN NOW_MS() - ? AND NOW_MS() LIMIT 1",
               silence - 1),
      &one);
  *found = one != 0;
  return done;
}

/* Components are numbered from 1, so one row answers for a lock of any size. */
GArray *lock_store_existing(Db *db, const GArray *ids, GError **error) {
  return sql_query_ids_for_ids(
      db, "SELECT HL_LOCK_EXT_ID FROM HIVE_LOCKS WHERE HL_LOCK_INT_ID = 1 AND HL_LOCK_EXT_ID IN ",
      ids, error);
}
