#include "lock/handover.h"

#include "base/error.h"
#include "lock/expiry.h"
#include "lock/rivals.h"
#include "lock/waiters.h"
#include "store/lock/lock_writes.h"

enum { LONGEST_QUEUE = 256 };

/* Takes the lock's rows out, if it is a committing writer's. */
static gboolean remove_holder(LockRows *queue, gint64 id) {
  const guint count = queue->count;
  queue->count = 0;
  for (const LockRow *row = queue->rows; row < queue->rows + count; row++)
    if (row->id != id || !row->has_lease || row->transaction != 0)
      queue->rows[queue->count++] = *row;
  return queue->count < count;
}

/* Earlier locks only ever leave the queue, so what this finds is still so when the heir is granted.
 */
static gboolean is_next(Db *db, const LockRows *heir, LockRows *queue, gint64 holder) {
  const LockPolicy policy = lock_policy(db);
  return queue->count <= LONGEST_QUEUE && remove_holder(queue, holder) &&
         lock_standing(&policy, heir, queue).blocker == 0;
}

gboolean lock_hand_over(Db *db, gint64 id, gboolean *is_freed, GError **error) {
  g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
  g_autoptr(LockRows) heir = waiters_copy_heir(id, texts);
  if (heir == NULL)
    return TRUE;
  g_autoptr(LockRows) queue = lock_store_read_queue(db, heir, LONGEST_QUEUE + 1, error);
  if (queue == NULL || !is_next(db, heir, queue, id))
    return queue != NULL;
  gboolean is_granted = FALSE;
  if (!db_begin(db, error) || !lock_store_hand_over(db, id, heir->rows[0].id, &is_granted, error))
    return FALSE;
  /* An unlock is safe to repeat. */
  if (!db_commit(db, error))
    return error_recast(error, ERROR_OUTCOME_UNKNOWN, ERROR_RETRY);
  if (is_granted)
    waiters_wake_granted(heir->rows[0].id);
  *is_freed = TRUE;
  return TRUE;
}
