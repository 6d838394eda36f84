#include "lock/turn_keeper.h"

#include "base/log.h"
#include "config/settings.h"
#include "db/sql.h"
#include "store/lock/lock_writes.h"

typedef struct {
  gint64 id;
  gint64 since;
} Held;

static GMutex mutex;
/* Of Held. There are no more than there are calls at work. */
static GQueue held;

static gint64 interval(void) {
  const gint64 lease = settings()->commit_lease;
  return CLAMP((lease > 0 ? lease : settings()->lock_timeout) / 5, 10, 1000);
}

static GArray *ids_due(void) {
  GArray *ids = id_list_new();
  const gint64 now = g_get_monotonic_time();
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  for (const GList *link = held.head; link != NULL; link = link->next) {
    const Held *lock = link->data;
    const gint64 age = (now - lock->since) / G_TIME_SPAN_MILLISECOND;
    if (age >= interval() && age < settings()->rest_lock_wait)
      g_array_append_val(ids, lock->id);
  }
  return ids;
}

static gint64 keep_alive(gpointer pool) {
  g_autoptr(GArray) ids = ids_due();
  g_autoptr(Db) db = db_new_urgent(pool);
  for (guint index = 0; index < ids->len; index++) {
    g_autoptr(GError) error = NULL;
    if (lock_store_touch(db, g_array_index(ids, gint64, index), &(gboolean){FALSE}, &error))
      continue;
    log_debug("a commit's lock was not kept alive: %s", error->message);
    break;
  }
  return interval();
}

Periodic *turn_keeper_start(DbPool *pool, GError **error) {
  return periodic_start("turn keeper", interval(), keep_alive, pool, error);
}

static int compare_id(gconstpointer lock, gconstpointer id) {
  return ((const Held *)lock)->id != *(const gint64 *)id;
}

void turn_keeper_add(gint64 lock_id) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  if (g_queue_find_custom(&held, &lock_id, compare_id) == NULL)
    g_queue_push_tail(&held, g_memdup2(&(Held){lock_id, g_get_monotonic_time()}, sizeof(Held)));
}

void turn_keeper_remove(gint64 lock_id) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  GList *link = g_queue_find_custom(&held, &lock_id, compare_id);
  if (link == NULL)
    return;
  g_free(link->data);
  g_queue_delete_link(&held, link);
}
