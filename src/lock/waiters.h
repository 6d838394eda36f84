/* The replies that this node is holding back, each until the lock in its way is gone.
 *
 * An unlock here wakes them at once. For unlocks elsewhere one thread asks the database, on behalf
 * of them all, so the cost does not grow with their number. */
#pragma once

#include "store/lock/lock_store.h"

gboolean waiters_start(DbPool *pool, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Wakes them all, and makes later waits return at once. */
void waiters_stop(void);

typedef enum { WAIT_STOPPED, WAIT_OVER, WAIT_GRANTED } WaitEnd;

/* Sleeps until the lock, or the one in its way, may be gone, or until `deadline`, a monotonic time.
 * Meanwhile the lock may be handed to it. */
WaitEnd waiters_wait(const LockRows *own, gint64 blocker, gint64 deadline);
/* Sleeps until this lock may be gone, or until then. FALSE once stopped. */
gboolean waiters_pause(gint64 own, gint64 deadline);

/* A copy of the earliest lock that waits here for this one, or NULL. It has only its id, scope and
 * type, with its text in `texts`. */
LockRows *waiters_copy_heir(gint64 released, GStringChunk *texts);

void waiters_wake(gint64 released);
/* For a lock that another thread has granted for good. */
void waiters_wake_granted(gint64 granted);
