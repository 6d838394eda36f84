#include "lock/turn.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "lock/queue.h"
#include "lock/turn_keeper.h"
#include "lock/waiters.h"
#include "store/lock/lock_writes.h"

/* In microseconds, for when lock.hold is too short to do the waiting. */
enum { SHORTEST_ROUND = 20 * 1000 };

static void forget_lock(Turn *self) {
  if (self->id != 0)
    turn_keeper_remove(self->id);
  self->id = 0;
}

static HmsLockRequest *request_new(const Turn *self, const GPtrArray *tables,
                                   const Caller *caller) {
  HmsLockRequest *request = HMS_NEW(LOCK_REQUEST);
  request->user = g_strdup(text_or(caller->user, "unknown"));
  request->hostname = g_strdup(caller->peer);
  HMS_SET_TEXT(request, agentInfo, self->agent);
  for (guint index = 0; index < tables->len; index++) {
    const Name *table = tables->pdata[index];
    HmsLockComponent *component = HMS_NEW(LOCK_COMPONENT);
    component->type = HMS_LOCK_TYPE_EXCLUSIVE;
    component->level = HMS_LOCK_LEVEL_TABLE;
    component->dbname = g_strdup(table->database);
    HMS_SET_TEXT(component, tablename, table->object);
    g_ptr_array_add(request->component, component);
  }
  return request;
}

static gboolean find_own_lock(Turn *self, Db *db, const Name *table, GError **error) {
  g_autoptr(LockRows) locks = lock_store_list(db, table->database, table->object, NULL, error);
  for (guint index = 0; locks != NULL && index < locks->count; index++)
    if (text_equal(locks->rows[index].agent, self->agent))
      self->id = locks->rows[index].id;
  return locks != NULL;
}

static HmsLockResponse *ask(Turn *self, Db *db, const GPtrArray *tables, const Caller *caller,
                            GError **error) {
  if (self->id != 0) {
    HmsLockResponse *response = lock_check(db, self->id, error);
    if (response != NULL || !error_forgive(error, ERROR_NO_SUCH_LOCK))
      return response;
    forget_lock(self);
  }
  g_autoptr(HmsLockRequest) request = request_new(self, tables, caller);
  HmsLockResponse *response = lock_acquire_for_own_commit(db, request, error);
  /* No table has changed, and the next attempt finds the lock if it is there. */
  error_recast(error, ERROR_OUTCOME_UNKNOWN, ERROR_RETRY);
  return response;
}

static gboolean begin(Turn *self, Db *db, const GPtrArray *tables, GError **error) {
  if (self->agent != NULL)
    return self->id != 0 || find_own_lock(self, db, tables->pdata[0], error);
  g_autofree char *uuid = g_uuid_string_random();
  self->agent = g_strconcat("Iceberg-REST-", uuid, NULL);
  self->deadline = g_get_monotonic_time() + settings()->rest_lock_wait * G_TIME_SPAN_MILLISECOND;
  return TRUE;
}

gboolean turn_take(Turn *self, Db *db, const GPtrArray *tables, const Caller *caller,
                   GError **error) {
  const char *first = ((const Name *)tables->pdata[0])->text;
  if (!begin(self, db, tables, error))
    return FALSE;
  for (;;) {
    const gint64 asked = g_get_monotonic_time();
    g_autoptr(HmsLockResponse) response = ask(self, db, tables, caller, error);
    if (response == NULL)
      return FALSE;
    self->id = response->lockid;
    if (response->state == HMS_LOCK_STATE_ACQUIRED) {
      turn_keeper_add(self->id);
      return TRUE;
    }
    db_release(db);
    if (g_get_monotonic_time() >= self->deadline)
      return fail(error, ERROR_BUSY,
                  "Another writer has kept the lock on %s%s (rest.lock-wait). Nothing was "
                  "written; `icelatch locks` shows who holds it",
                  first, tables->len > 1 ? ", or on another of the transaction's tables" : "");
    if (!waiters_pause(self->id, asked + SHORTEST_ROUND))
      return fail(error, ERROR_BUSY, "The server is stopping. Nothing was written");
  }
}

gboolean turn_end_with_commit(const Turn *self, Db *db, GError **error) {
  gboolean found = FALSE;
  if (!lock_store_delete(db, self->id, &found, error))
    return FALSE;
  return found || fail(error, ERROR_CONFLICT, "Its lock expired while the commit was written");
}

void turn_note_committed(Turn *self) {
  waiters_wake(self->id);
  forget_lock(self);
}

gboolean turn_give_up(Turn *self, Db *db, GError **error) {
  if (self->id != 0 && !lock_release(db, self->id, error))
    return FALSE;
  forget_lock(self);
  return TRUE;
}

void turn_clear(Turn *self) {
  forget_lock(self);
  g_clear_pointer(&self->agent, g_free);
}
