#include "lock/arrival.h"

#include "base/error.h"
#include "base/log.h"
#include "config/settings.h"
#include "db/sql.h"
#include "lock/company.h"
#include "lock/expiry.h"
#include "lock/lease.h"
#include "store/lock/lock_ids.h"
#include "store/lock/lock_writes.h"
#include "txn/transactions.h"

/* While the counter is held. */
enum { MOST_ROWS_WRITTEN = 64, MOST_ROWS_READ = 256 };

static void stamp(LockRows *lock, gint64 id, gboolean acquired) {
  for (LockRow *row = lock->rows; row < lock->rows + lock->count; row++) {
    row->id = id;
    row->acquired = acquired;
    row->heartbeat = row->silent_since = lock->now;
  }
}

/* Its transaction cannot end while this is held, and so cannot leave the lock behind. */
static gboolean hold_transaction(Db *db, const LockRows *lock, GError **error) {
  return lock->rows[0].transaction == 0 ||
         txn_hold_open(db, lock->rows[0].transaction, NULL, error);
}

static gboolean join_transaction(Db *db, const LockRows *lock, GError **error) {
  if (lock->rows[0].transaction == 0)
    return TRUE;
  g_autoptr(GArray) writes = g_array_new(FALSE, FALSE, sizeof(TxnComponent));
  for (const LockRow *row = lock->rows; row < lock->rows + lock->count; row++) {
    const TxnComponent write = {row->database, row->table,
                                row->writes_any_partition ? NULL : row->partition, row->write};
    if (row->write != WRITE_NONE)
      g_array_append_val(writes, write);
  }
  return hold_transaction(db, lock, error) &&
         component_store_insert(db, lock->rows[0].transaction, writes, error);
}

/* A copy of the rows of them all. */
static LockRows *rows_of_all(const Arrival *arrivals, guint count) {
  LockRows *all = lock_rows_new(0);
  for (guint index = 0; index < count; index++)
    lock_rows_append(all, arrivals[index].lock);
  return all;
}

/* Returns the queue before them, or its first rows. Only a lock that comes alone has a transaction.
 */
static LockRows *take_ids(Db *db, const Arrival *arrivals, guint count, GError **error) {
  g_autoptr(LockRows) all = rows_of_all(arrivals, count);
  gboolean has_rivals = FALSE;
  if (!db_begin(db, error) || !join_transaction(db, arrivals->lock, error))
    return NULL;
  for (guint index = 0; index < count; index++)
    lease_foresee_decision(db, arrivals[index].lock);
  if (!lock_ids_take(db, all, count, &all->rows[0].id, &has_rivals, error))
    return NULL;
  g_autoptr(LeaseJudge) judge = lease_judge_new(db);
  for (guint index = 0; index < count; index++) {
    LockRows *lock = arrivals[index].lock;
    lock->now = all->now;
    stamp(lock, all->rows[0].id + index, FALSE);
    if (!lease_decide(judge, lock, error))
      return NULL;
  }
  return has_rivals ? lock_store_read_queue(db, all, MOST_ROWS_READ + 1, error) : lock_rows_new(0);
}

static gboolean join_queue(Db *db, const Arrival *arrival, LockRows *queue, GError **error) {
  const LockPolicy policy = lock_policy(db);
  LockRows *lock = arrival->lock;
  *arrival->standing = lock_standing(&policy, lock, queue);
  arrival->standing->first_to_expire = NULL;
  lock_note_blockers(policy.rules, lock, queue);
  stamp(lock, lock->rows[0].id, arrival->standing->blocker == 0);
  lock_rows_append(queue, lock);
  return lock_store_insert(db, lock, 0, lock->count, error);
}

/* The usual way: one transaction also grants the locks. It writes nothing if the queue is long. */
static gboolean arrive_at_once(Db *db, const Arrival *arrivals, guint count, GError **error) {
  g_autoptr(LockRows) queue = take_ids(db, arrivals, count, error);
  gboolean done = queue != NULL;
  const gboolean is_long = done && queue->count > MOST_ROWS_READ;
  for (guint index = 0; done && !is_long && index < count; index++)
    done = join_queue(db, &arrivals[index], queue, error);
  for (guint index = 0; is_long && index < count; index++)
    *arrivals[index].standing = (LockStanding){.blocker = BLOCKER_UNKNOWN};
  if (done && !is_long)
    return db_commit(db, error);
  db_release(db);
  return done;
}

static gboolean arrive_unseen(Db *db, LockRows *lock, GError **error) {
  gint64 id = 0;
  if (!db_begin(db, error) || !join_transaction(db, lock, error) ||
      !lock_ids_take(db, lock, 1, &id, &(gboolean){FALSE}, error))
    return FALSE;
  stamp(lock, id, FALSE);
  return lock_store_insert(db, lock, 0, lock->count, error) && db_commit(db, error);
}

/* They only inform, so it does not matter that the queue may change before the lock joins it. */
static gboolean note_blockers_ahead(Db *db, LockRows *lock, GError **error) {
  stamp(lock, G_MAXINT64, FALSE);
  g_autoptr(LockRows) queue = lock_store_read_whole_queue(db, lock, error);
  db_release(db);
  if (queue != NULL)
    lock_note_blockers(lock_policy(db).rules, lock, queue);
  return queue != NULL;
}

/* Nodes that come at the same time choose the same id. So the key of the first row makes them take
 * turns, where otherwise each might pass the other's id, and spoil its work. */
static gboolean claim_far_id(Db *db, LockRows *lock, GError **error) {
  const gint64 deadline = g_get_monotonic_time() + settings()->store_timeout * 1000;
  for (;;) {
    gint64 id = 0;
    if (!db_begin(db, error) || !hold_transaction(db, lock, error) ||
        !lock_ids_choose_far(db, &id, &lock->now, error))
      return FALSE;
    stamp(lock, id, FALSE);
    g_autoptr(GError) failure = NULL;
    if (lock_store_insert(db, lock, 0, 1, &failure) && db_flush(db, &failure))
      return TRUE;
    db_release(db);
    if (!error_is(failure, ERROR_RETRY) || g_get_monotonic_time() >= deadline) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
}

/* Where there is one writer, others get their turn between slices. */
static gboolean insert_the_rest(Db *db, const LockRows *lock, GError **error) {
  for (guint start = 1; start < lock->count; start += LOCK_SLICE) {
    if (!lock_store_insert(db, lock, start, MIN(LOCK_SLICE, lock->count - start), error))
      return FALSE;
    if (!lock_store_is_sliced(db))
      continue;
    if (!db_commit(db, error))
      return FALSE;
    lock_store_give_way();
    if (!db_begin(db, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean publish(Db *db, const LockRows *lock, GError **error) {
  if (!join_transaction(db, lock, error))
    return FALSE;
  /* Slices that were committed could have been forced out since. */
  g_autoptr(GArray) own = id_list_of(lock->rows[0].id);
  g_autoptr(GArray) found = lock_store_existing(db, own, error);
  gboolean is_in_time = FALSE;
  if (found == NULL ||
      (found->len > 0 && !lock_ids_skip_past(db, lock->rows[0].id, &is_in_time, error)))
    return FALSE;
  return is_in_time ? db_commit(db, error)
                    : fail(error, ERROR_RETRY, "Other locks overtook this large one; try again");
}

/* The rows are written first, under an id that is far ahead of the counter, and so in nobody's way.
 * Moving the counter past that id then puts them all in the queue at once. */
static gboolean arrive_from_afar(Db *db, LockRows *lock, GError **error) {
  /* Large requests take turns anyway. Here they wait with no connection. */
  static GMutex turn;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn);
  if (!claim_far_id(db, lock, error))
    return FALSE;
  if (insert_the_rest(db, lock, error) && publish(db, lock, error))
    return TRUE;
  db_release(db);
  /* If this fails too, they expire. */
  g_autoptr(GError) failure = NULL;
  if (lock_store_is_sliced(db) &&
      !lock_store_delete(db, lock->rows[0].id, &(gboolean){FALSE}, &failure))
    log_warning("part of lock %" G_GINT64_FORMAT " is left to expire: %s", lock->rows[0].id,
                failure->message);
  return FALSE;
}

static gboolean arrive_small(Db *db, Arrival arrival, GError **error) {
  /* It must hold its transaction's row, for which others should not wait. */
  if (arrival.lock->rows[0].transaction != 0)
    return arrive_at_once(db, &arrival, 1, error);
  return company_arrive(db, arrival, MOST_ROWS_WRITTEN, arrive_at_once, error);
}

gboolean lock_arrive(Db *db, LockRows *lock, LockStanding *standing, GError **error) {
  const gboolean is_large = lock->count > MOST_ROWS_WRITTEN;
  g_autoptr(LeaseJudge) judge = lease_judge_new(db);
  *standing = (LockStanding){.blocker = BLOCKER_UNKNOWN};
  if (!(is_large ? lease_decide(judge, lock, error)
                 : arrive_small(db, (Arrival){lock, standing}, error)))
    return FALSE;
  if (standing->blocker != BLOCKER_UNKNOWN)
    return TRUE;
  if (!note_blockers_ahead(db, lock, error))
    return FALSE;
  return (is_large ? arrive_from_afar : arrive_unseen)(db, lock, error);
}
