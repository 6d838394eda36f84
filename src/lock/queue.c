#include "lock/queue.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/histogram.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "lock/arrival.h"
#include "lock/expiry.h"
#include "lock/handover.h"
#include "lock/lease.h"
#include "lock/request.h"
#include "lock/waiters.h"
#include "store/lock/lock_writes.h"
#include "txn/transactions.h"

enum {
  /* Iceberg's Java client has only two connections for all its threads. */
  LONGEST_HOLD_FOR_ICEBERG = 250,
  /* A sign of life newer than this is not written again. */
  HEARTBEAT_GRAIN = 20,
  PAUSE_AFTER_SPARING = 250,
};

/* What one look at the queue found. */
typedef struct {
  /* 0 once the lock is acquired. */
  gint64 blocker;
  /* When a lock in the way is due to expire, in monotonic time. */
  gint64 next_expiry;
} Progress;

static gboolean fail_no_such_lock(gint64 id, GError **error) {
  return fail(error, ERROR_NO_SUCH_LOCK,
              "No such lock lockid:%" G_GINT64_FORMAT "; it was released, or has expired", id);
}

static gboolean check_transaction_is_ours(GError **error) {
  return txn_is_ours() || fail(error, ERROR_FORWARD, "This belongs to a Hive transaction");
}

static Progress progress_from(LockStanding standing, gint64 now) {
  gint64 left = CLAMP(standing.expiry - now, 0, G_MAXINT32);
  return (Progress){standing.blocker, g_get_monotonic_time() + left * 1000};
}

/* Grants the lock if it can, and otherwise notes that its owner is alive. */
static gboolean note_standing(Db *db, const LockRow *own, gboolean is_free, gint64 now,
                              GError **error) {
  gboolean found = TRUE;
  gboolean done = TRUE;
  if (is_free && !own->acquired)
    done = lock_store_grant(db, own->id, &found, error);
  else if (own->transaction != 0)
    done = now - own->silent_since < HEARTBEAT_GRAIN || txn_heartbeat(db, own->transaction, error);
  else if (ABS(now - own->heartbeat) >= HEARTBEAT_GRAIN)
    done = lock_store_touch(db, own->id, &found, error);
  return done && (found || fail_no_such_lock(own->id, error));
}

/* A lock that seems overdue may turn out to have no lease, and then another may be the first. */
static gboolean find_standing(Db *db, const LockRows *lock, LockRows *queue, LockStanding *standing,
                              GError **error) {
  const LockPolicy policy = lock_policy(db);
  g_autoptr(LeaseJudge) judge = lease_judge_new(db);
  for (;;) {
    *standing = lock_standing(&policy, lock, queue);
    const LockRow *first = standing->first_to_expire;
    if (standing->expiry > queue->now || !first->has_lease)
      return TRUE;
    if (!lease_confirm(judge, queue, first, error))
      return FALSE;
    if (first->has_lease)
      return TRUE;
  }
}

/* The first of its rows, which come last. */
static const LockRow *find_own(const LockRows *queue, gint64 id) {
  const LockRow *own = NULL;
  for (guint index = queue->count; index > 0 && queue->rows[index - 1].id == id; index--)
    own = &queue->rows[index - 1];
  return own;
}

static gboolean look(Db *db, const LockRows *lock, Progress *progress, GError **error) {
  for (gint64 last_overdue = 0;;) {
    g_autoptr(LockRows) queue = lock_store_read_whole_queue(db, lock, error);
    if (queue == NULL)
      return FALSE;
    const LockRow *own = find_own(queue, lock->rows[0].id);
    if (own == NULL)
      return fail_no_such_lock(lock->rows[0].id, error);
    LockStanding standing = {.expiry = G_MAXINT64};
    if (!own->acquired && !find_standing(db, lock, queue, &standing, error))
      return FALSE;
    const LockRow *overdue = standing.expiry <= queue->now ? standing.first_to_expire : NULL;
    /* It was spared for a newer sign of life in a row that this queue does not include. */
    if (overdue != NULL && overdue->id == last_overdue) {
      standing.expiry = queue->now + PAUSE_AFTER_SPARING;
      overdue = NULL;
    }
    *progress = progress_from(standing, queue->now);
    if (overdue == NULL)
      return note_standing(db, own, standing.blocker == 0, queue->now, error);
    last_overdue = overdue->id;
    if (!lock_expire(db, overdue, queue->now, error))
      return FALSE;
  }
}

/* A held reply is a sign of life, which other nodes can see only in the row. */
static gint64 next_look(const Db *db, const Progress *progress, gint64 deadline) {
  const LockPolicy policy = lock_policy(db);
  const gint64 patience = lock_shortest_silence(&policy);
  return MIN(MIN(deadline, progress->next_expiry), g_get_monotonic_time() + patience * 1000 / 3);
}

static gint64 end_of_hold(const char *agent) {
  gint64 hold = settings()->lock_hold;
  if (lock_agent_is_iceberg(agent))
    hold = MIN(hold, LONGEST_HOLD_FOR_ICEBERG);
  return g_get_monotonic_time() + hold * 1000;
}

/* The call itself succeeds, so nothing else will tell of this failure. */
static void report_failed_look(gint64 id, const GError *error) {
  if (error_is(error, ERROR_NO_SUCH_LOCK) || error_is(error, ERROR_TXN_ABORTED) ||
      error_is(error, ERROR_NO_SUCH_TXN))
    return;
  counter_increment(COUNTER_STORE_ERRORS);
  log_error("lock %" G_GINT64_FORMAT
            " is answered as waiting, since a look at its queue failed: %s",
            id, error->message);
}

static HmsLockResponse *respond(const LockRows *lock, gboolean acquired) {
  HmsLockResponse *response = HMS_NEW(LOCK_RESPONSE);
  response->lockid = lock->rows[0].id;
  response->state = acquired ? HMS_LOCK_STATE_ACQUIRED : HMS_LOCK_STATE_WAITING;
  return response;
}

/* Always answers: the lock has its place in the queue, and an error would leave it there with no
 * owner, or make the client queue a second one. The client's next poll meets the error instead. */
static HmsLockResponse *hold_reply(Db *db, const LockRows *lock, Progress progress,
                                   gint64 deadline) {
  gboolean holding = TRUE;
  const gint64 start = progress.blocker != 0 ? g_get_monotonic_time() : 0;
  while (holding && progress.blocker != 0 &&
         (g_get_monotonic_time() < deadline || progress.next_expiry <= g_get_monotonic_time())) {
    Progress seen = {0};
    g_autoptr(GError) error = NULL;
    db_release(db);
    const WaitEnd end = waiters_wait(lock, progress.blocker, next_look(db, &progress, deadline));
    holding = end != WAIT_STOPPED;
    if (end != WAIT_GRANTED && !look(db, lock, &seen, &error)) {
      report_failed_look(lock->rows[0].id, error);
      break;
    }
    progress = seen;
  }
  if (start != 0)
    histogram_add(&lock_wait_times, g_get_monotonic_time() - start);
  return respond(lock, progress.blocker == 0);
}

/* A restore takes the counter back, and may leave the marks of later locks, whose ids then clash.
 */
static gboolean arrive(Db *db, LockRows *lock, LockStanding *standing, GError **error) {
  if (lock_arrive(db, lock, standing, error))
    return TRUE;
  db_release(db);
  g_autoptr(GError) failure = NULL;
  if (error_is(*error, ERROR_RETRY) && !db_was_turned_back(db) && !lock_store_tidy(db, &failure))
    log_debug("the marks of ended locks were not removed: %s", failure->message);
  return FALSE;
}

/* Why a transaction's request would rather fail than wait, or NULL. */
static const char *reason_not_to_wait(const HmsLockRequest *request, const LockRows *lock) {
  if (request->txnid > 0 && request->exclusiveCTAS)
    return "Another query is creating a table of this name";
  for (guint index = 0; request->txnid > 0 && index < lock->count; index++)
    if (request->zeroWaitReadEnabled && lock->rows[index].type == LOCK_SHARED_READ &&
        lock->rows[index].blocker_id != 0)
      return "An exclusive lock is in the way of this read";
  return NULL;
}

static HmsLockResponse *answer_at_once(Db *db, const LockRows *lock, Progress progress,
                                       const char *reason, GError **error) {
  g_autoptr(HmsLockResponse) response = hold_reply(db, lock, progress, 0);
  if (response->state == HMS_LOCK_STATE_ACQUIRED)
    return g_steal_pointer(&response);
  response->state = HMS_LOCK_STATE_NOT_ACQUIRED;
  HMS_TAKE_TEXT(response, errorMessage,
                g_strdup_printf("%s (lockid:%" G_GINT64_FORMAT ")", reason, progress.blocker));
  return lock_release(db, response->lockid, error) ? g_steal_pointer(&response) : NULL;
}

static HmsLockResponse *acquire(Db *db, const HmsLockRequest *request, LockOrigin origin,
                                GError **error) {
  if (request->txnid > 0 && !check_transaction_is_ours(error))
    return NULL;
  gint64 deadline = end_of_hold(request->agentInfo);
  g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
  g_autoptr(LockRows) lock = lock_request_rows(db, request, origin, texts, error);
  LockStanding standing;
  if (lock == NULL || !arrive(db, lock, &standing, error))
    return NULL;
  /* A client that gives up on a first reply has no id to unlock. Only a lease soon mends that. */
  if (!lock->rows[0].is_commit_lock)
    deadline = 0;
  Progress progress = progress_from(standing, lock->now);
  g_autoptr(GError) failure = NULL;
  if (standing.blocker == BLOCKER_UNKNOWN && !look(db, lock, &progress, &failure)) {
    report_failed_look(lock->rows[0].id, failure);
    return respond(lock, FALSE);
  }
  const char *reason = reason_not_to_wait(request, lock);
  return reason != NULL ? answer_at_once(db, lock, progress, reason, error)
                        : hold_reply(db, lock, progress, deadline);
}

HmsLockResponse *lock_acquire(Db *db, const HmsLockRequest *request, GError **error) {
  return acquire(db, request, LOCK_OF_CLIENT, error);
}

HmsLockResponse *lock_acquire_for_own_commit(Db *db, const HmsLockRequest *request,
                                             GError **error) {
  return acquire(db, request, LOCK_OF_OWN_COMMIT, error);
}

static LockRows *read_own_lock(Db *db, gint64 id, GError **error) {
  g_autoptr(LockRows) lock = lock_store_read(db, id, error);
  if (lock == NULL || (lock->count == 0 && !fail_no_such_lock(id, error)) ||
      (lock->rows[0].transaction != 0 && !check_transaction_is_ours(error)))
    return NULL;
  return g_steal_pointer(&lock);
}

HmsLockResponse *lock_check(Db *db, gint64 id, GError **error) {
  g_autoptr(LockRows) lock = read_own_lock(db, id, error);
  if (lock == NULL ||
      (lock->rows[0].transaction != 0 && !txn_heartbeat(db, lock->rows[0].transaction, error)))
    return NULL;
  gint64 deadline = end_of_hold(lock->rows[0].agent);
  Progress progress;
  return look(db, lock, &progress, error) ? hold_reply(db, lock, progress, deadline) : NULL;
}

gboolean lock_heartbeat(Db *db, gint64 id, gint64 transaction, GError **error) {
  if (transaction > 0 &&
      !(check_transaction_is_ours(error) && txn_heartbeat(db, transaction, error)))
    return FALSE;
  gboolean found = id == 0;
  if (!found && !lock_store_touch(db, id, &found, error))
    return FALSE;
  g_autoptr(LockRows) other = found ? NULL : read_own_lock(db, id, error);
  if (other == NULL)
    return found;
  const gint64 owner = other->rows[0].transaction;
  return owner == 0 || owner == transaction || txn_heartbeat(db, owner, error);
}

/* An unknown lock is no error: PyIceberg would report a good commit as failed. */
gboolean lock_release(Db *db, gint64 id, GError **error) {
  gboolean found = lock_hand_over(db, id);
  if (!found && !lock_store_delete(db, id, &found, error))
    return FALSE;
  if (found) {
    waiters_wake(id);
    return TRUE;
  }
  g_autoptr(LockRows) left = lock_store_read(db, id, error);
  gboolean is_in_transaction = left != NULL && left->count > 0 && left->rows[0].transaction != 0;
  if (is_in_transaction && !check_transaction_is_ours(error))
    return FALSE;
  if (is_in_transaction)
    return fail(
        error, ERROR_TXN_OPEN,
        "Unlocking locks associated with transaction not permitted: lockid:%" G_GINT64_FORMAT
        " is part of txnid:%" G_GINT64_FORMAT,
        id, left->rows[0].transaction);
  return left != NULL;
}
