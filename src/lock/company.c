#include "lock/company.h"

#include "base/error.h"

/* After so long the leader is stuck. Whoever goes on alone has timeouts of its own. */
enum { PATIENCE = 100 * G_TIME_SPAN_MILLISECOND };

typedef enum {
  MEMBER_WAITS,
  MEMBER_LEADS,
  MEMBER_IS_LED,
  MEMBER_GOES_ALONE,
  MEMBER_IS_DONE
} MemberState;

typedef struct {
  Arrival arrival;
  MemberState state;
  GCond changed;
  /* Once it is done, or NULL. */
  GError *failure;
} Member;

static struct {
  GMutex mutex;
  GQueue waiting;
  gboolean has_leader;
} gate;

static void set_state(Member *self, MemberState state) {
  self->state = state;
  g_cond_signal(&self->changed);
}

static void await_part(Member *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate.mutex);
  const gint64 deadline = g_get_monotonic_time() + PATIENCE;
  if (gate.has_leader)
    g_queue_push_tail(&gate.waiting, self);
  else
    self->state = MEMBER_LEADS;
  gate.has_leader = TRUE;
  while (self->state == MEMBER_WAITS && g_cond_wait_until(&self->changed, &gate.mutex, deadline))
    continue;
  if (self->state == MEMBER_WAITS && g_queue_remove(&gate.waiting, self))
    self->state = MEMBER_GOES_ALONE;
  while (self->state == MEMBER_IS_LED)
    g_cond_wait(&self->changed, &gate.mutex);
}

/* The leader is the first of them. */
static GPtrArray *gather(Member *leader, guint most_rows) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate.mutex);
  GPtrArray *members = g_ptr_array_new();
  g_ptr_array_add(members, leader);
  guint rows = leader->arrival.lock->count;
  for (Member *next = NULL; (next = g_queue_peek_head(&gate.waiting)) != NULL &&
                            (rows += next->arrival.lock->count) <= most_rows;) {
    next->state = MEMBER_IS_LED;
    g_ptr_array_add(members, g_queue_pop_head(&gate.waiting));
  }
  return members;
}

/* Any other failure may be one request's fault, or be over by now. Nobody waits for a slow one
 * twice. */
static gboolean concerns_all(const GError *failure, GTimeSpan duration) {
  return failure == NULL || error_is(failure, ERROR_OUTCOME_UNKNOWN) ||
         (error_is(failure, ERROR_STORE) && duration >= G_TIME_SPAN_SECOND);
}

static void disband(const GPtrArray *members, gboolean is_done, const GError *failure) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate.mutex);
  for (guint index = 0; index < members->len; index++) {
    Member *member = members->pdata[index];
    member->failure = is_done && failure != NULL ? g_error_copy(failure) : NULL;
    set_state(member, is_done ? MEMBER_IS_DONE : MEMBER_GOES_ALONE);
  }
  Member *successor = g_queue_pop_head(&gate.waiting);
  gate.has_leader = successor != NULL;
  if (successor != NULL)
    set_state(successor, MEMBER_LEADS);
}

static void lead(Member *self, Db *db, guint most_rows, ArriveFunc arrive) {
  g_autoptr(GPtrArray) members = gather(self, most_rows);
  g_autofree Arrival *arrivals = g_new(Arrival, members->len);
  for (guint index = 0; index < members->len; index++)
    arrivals[index] = ((Member *)members->pdata[index])->arrival;
  g_autoptr(GError) failure = NULL;
  const gint64 start = g_get_monotonic_time();
  arrive(db, arrivals, members->len, &failure);
  disband(members, members->len == 1 || concerns_all(failure, g_get_monotonic_time() - start),
          failure);
}

gboolean company_arrive(Db *db, Arrival arrival, guint most_rows, ArriveFunc arrive,
                        GError **error) {
  Member self = {.arrival = arrival};
  g_cond_init(&self.changed);
  db_release(db);
  await_part(&self);
  if (self.state == MEMBER_LEADS)
    lead(&self, db, most_rows, arrive);
  g_cond_clear(&self.changed);
  if (self.state == MEMBER_GOES_ALONE)
    return arrive(db, &arrival, 1, error);
  if (self.failure != NULL)
    g_propagate_error(error, self.failure);
  return self.failure == NULL;
}
