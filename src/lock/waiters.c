#include "lock/waiters.h"

#include "base/periodic.h"
#include "db/sql.h"

enum { POLL_MILLISECONDS = 50, RELEASES_REMEMBERED = 256 };

typedef struct {
  gint64 own;
  gint64 blocker;
  /* NULL if it cannot be handed a lock. */
  const LockRows *lock;
  gboolean is_granted;
  GCond woken;
  gboolean is_woken;
} Waiter;

static struct {
  GMutex mutex;
  GCond changed;
  GQueue waiters;
  gboolean running;
  Periodic *watcher;
  /* A lock may go between a request's look at the queue and the start of its wait. */
  gint64 recently_released[RELEASES_REMEMBERED];
  guint next_slot;
} room;

static void wake(Waiter *waiter) {
  waiter->is_woken = TRUE;
  g_cond_signal(&waiter->woken);
}

void waiters_wake(gint64 released) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  room.recently_released[room.next_slot++ % RELEASES_REMEMBERED] = released;
  for (GList *link = room.waiters.head; link != NULL; link = link->next)
    if (((Waiter *)link->data)->blocker == released || ((Waiter *)link->data)->own == released)
      wake(link->data);
}

void waiters_wake_granted(gint64 granted) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  for (GList *link = room.waiters.head; link != NULL; link = link->next) {
    Waiter *waiter = link->data;
    waiter->is_granted |= waiter->own == granted;
    if (waiter->own == granted)
      wake(waiter);
  }
}

static const char *keep(GStringChunk *texts, const char *text) {
  return text != NULL ? g_string_chunk_insert(texts, text) : NULL;
}

static LockRows *copy_scope(const LockRows *lock, GStringChunk *texts) {
  LockRows *copy = lock_rows_new(lock->count);
  for (guint index = 0; index < lock->count; index++) {
    const LockRow *row = &lock->rows[index];
    copy->rows[index] = (LockRow){.id = row->id,
                                  .component = row->component,
                                  .type = row->type,
                                  .database = keep(texts, row->database),
                                  .table = keep(texts, row->table),
                                  .partition = keep(texts, row->partition)};
  }
  return copy;
}

LockRows *waiters_copy_heir(gint64 released, GStringChunk *texts) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  const Waiter *heir = NULL;
  for (GList *link = room.waiters.head; link != NULL; link = link->next) {
    const Waiter *waiter = link->data;
    if (waiter->lock != NULL && waiter->blocker == released &&
        (heir == NULL || waiter->own < heir->own))
      heir = waiter;
  }
  return heir != NULL ? copy_scope(heir->lock, texts) : NULL;
}

static WaitEnd sleep_in_room(Waiter *waiter, gint64 deadline) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  for (guint slot = 0; slot < RELEASES_REMEMBERED; slot++)
    waiter->is_woken |= room.recently_released[slot] == waiter->blocker;
  GList link = {.data = waiter};
  g_cond_init(&waiter->woken);
  if (g_queue_is_empty(&room.waiters))
    g_cond_signal(&room.changed);
  g_queue_push_tail_link(&room.waiters, &link);
  while (room.running && !waiter->is_woken &&
         g_cond_wait_until(&waiter->woken, &room.mutex, deadline))
    continue;
  g_queue_unlink(&room.waiters, &link);
  g_cond_clear(&waiter->woken);
  return waiter->is_granted ? WAIT_GRANTED : room.running ? WAIT_OVER : WAIT_STOPPED;
}

/* Only a committing writer's lock is handed on. It is small, and has no transaction to keep alive.
 */
WaitEnd waiters_wait(const LockRows *own, gint64 blocker, gint64 deadline) {
  const gboolean can_inherit = own->count == 1 && own->rows[0].has_lease;
  return sleep_in_room(&(Waiter){own->rows[0].id, blocker, .lock = can_inherit ? own : NULL},
                       deadline);
}

gboolean waiters_pause(gint64 own, gint64 deadline) {
  return sleep_in_room(&(Waiter){.own = own, .blocker = own}, deadline) != WAIT_STOPPED;
}

static GArray *list_blockers(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  GArray *blockers = id_list_new();
  for (GList *link = room.waiters.head; link != NULL; link = link->next)
    g_array_append_val(blockers, ((Waiter *)link->data)->blocker);
  return blockers;
}

/* Sleeps for as long as nobody waits. Returns FALSE once stopped. */
static gboolean await_waiter(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&room.mutex);
  while (room.running && g_queue_is_empty(&room.waiters))
    g_cond_wait(&room.changed, &room.mutex);
  return room.running;
}

static void wake_for_missing(DbPool *pool, const GArray *blockers) {
  g_autoptr(Db) db = db_new(pool);
  /* If this fails, each waiter finds out for itself when its hold ends. */
  g_autoptr(GArray) existing = lock_store_existing(db, blockers, NULL);
  if (existing == NULL)
    return;
  g_autoptr(GHashTable) present = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint index = 0; index < existing->len; index++)
    g_hash_table_add(present, &g_array_index(existing, gint64, index));
  for (guint index = 0; index < blockers->len; index++)
    if (g_hash_table_add(present, &g_array_index(blockers, gint64, index)))
      waiters_wake(g_array_index(blockers, gint64, index));
}

/* A round ends only when somebody waits, so an idle node does not poll. */
static gint64 watch(gpointer pool) {
  g_autoptr(GArray) blockers = list_blockers();
  if (blockers->len > 0)
    wake_for_missing(pool, blockers);
  return await_waiter() ? POLL_MILLISECONDS : PERIODIC_END;
}

gboolean waiters_start(DbPool *pool, GError **error) {
  room.running = TRUE;
  room.watcher = periodic_start("lock watcher", 0, watch, pool, error);
  return room.watcher != NULL;
}

void waiters_stop(void) {
  g_mutex_lock(&room.mutex);
  room.running = FALSE;
  g_cond_signal(&room.changed);
  for (GList *link = room.waiters.head; link != NULL; link = link->next)
    wake(link->data);
  g_mutex_unlock(&room.mutex);
  g_clear_pointer(&room.watcher, periodic_stop);
}
