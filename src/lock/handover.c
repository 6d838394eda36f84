#include "lock/handover.h"

#include "base/log.h"
#include "lock/expiry.h"
#include "lock/rivals.h"
#include "lock/waiters.h"
#include "store/lock/lock_writes.h"

enum { LONGEST_QUEUE = 256 };

/* The heir's own row ends the queue, unless it has been removed. */
static gboolean is_next(Db *db, const LockRows *heir, const LockRows *queue) {
  const LockPolicy policy = lock_policy(db);
  return queue->count > 0 && queue->count <= LONGEST_QUEUE &&
         queue->rows[queue->count - 1].id == heir->rows[0].id &&
         lock_standing(&policy, heir, queue).blocker == 0;
}

/* The heir is nearly always next. So it is granted first, and the queue is read in the same round
 * trip. Earlier locks only ever leave the queue, so what that shows is still so at the commit. */
static gboolean grant_if_next(Db *db, gint64 holder, const LockRows *heir, GError **error) {
  if (!db_begin(db, error) || !lock_store_hand_over(db, holder, heir->rows[0].id, error))
    return FALSE;
  g_autoptr(LockRows) queue = lock_store_read_queue(db, heir, LONGEST_QUEUE + 1, error);
  return queue != NULL && is_next(db, heir, queue) && db_commit(db, error);
}

gboolean lock_hand_over(Db *db, gint64 id) {
  g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
  g_autoptr(LockRows) heir = waiters_copy_heir(id, texts);
  if (heir == NULL)
    return FALSE;
  g_autoptr(GError) failure = NULL;
  const gboolean done = grant_if_next(db, id, heir, &failure);
  db_release(db);
  if (done)
    waiters_wake_granted(heir->rows[0].id);
  else if (failure != NULL)
    log_debug("lock %" G_GINT64_FORMAT " was not handed on: %s", id, failure->message);
  return done;
}
