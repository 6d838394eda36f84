#include "server/rest/deadlines.h"

#include "iceberg/text/metadata_share.h"
#include "wire/channel.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum { ROUND_MILLISECONDS = 100, MILLISECONDS_AT_STOP = 3000, LONGEST_STALL = 3000 };

/* Iceberg's Java client reuses a connection for 2 s without looking whether it has been closed, and
 * does not resend a commit that meets a closed one. */
enum { IDLE_AT_STOP = 2500 * G_TIME_SPAN_MILLISECOND };

struct Deadlines {
  Periodic *periodic;
  GMutex mutex;
  GCond emptied;
  GQueue all;
  gboolean is_draining;
};

static gboolean has_stalled(const Deadline *deadline, gint64 now) {
  struct tcp_info state;
  return deadline->phase == PHASE_REPLYING &&
         now - deadline->phase_began > LONGEST_STALL * G_TIME_SPAN_MILLISECOND &&
         getsockopt(deadline->descriptor, IPPROTO_TCP, TCP_INFO, &state,
                    &(socklen_t){sizeof state}) == 0 &&
         state.tcpi_last_data_sent > LONGEST_STALL;
}

static gint64 end_overdue(gpointer deadlines) {
  Deadlines *self = deadlines;
  const gint64 now = g_get_monotonic_time();
  const gboolean is_crowded = metadata_memory_is_wanted();
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  for (const GList *link = self->all.head; link != NULL; link = link->next) {
    const Deadline *deadline = link->data;
    if (deadline->time <= now || (is_crowded && has_stalled(deadline, now)))
      shutdown(deadline->descriptor, SHUT_RDWR);
  }
  return ROUND_MILLISECONDS;
}

Deadlines *deadlines_start(GError **error) {
  Deadlines *self = g_new0(Deadlines, 1);
  g_mutex_init(&self->mutex);
  g_cond_init(&self->emptied);
  self->periodic = periodic_start("REST deadlines", ROUND_MILLISECONDS, end_overdue, self, error);
  if (self->periodic == NULL)
    g_clear_pointer(&self, deadlines_free);
  return self;
}

void deadlines_free(Deadlines *self) {
  g_clear_pointer(&self->periodic, periodic_stop);
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->emptied);
  g_free(self);
}

static void set(const Deadlines *self, Deadline *deadline, gint64 time) {
  const gboolean is_cut_short = self->is_draining && time != WIRE_NO_DEADLINE;
  deadline->time = is_cut_short ? MIN(time, wire_deadline(MILLISECONDS_AT_STOP)) : time;
  if (self->is_draining && deadline->phase == PHASE_IDLE)
    deadline->time = MIN(deadline->time, deadline->phase_began + IDLE_AT_STOP);
}

void deadlines_add(Deadlines *self, Deadline *deadline, int descriptor, gint64 time) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  *deadline = (Deadline){
      .link.data = deadline, .descriptor = descriptor, .phase_began = g_get_monotonic_time()};
  set(self, deadline, time);
  g_queue_push_tail_link(&self->all, &deadline->link);
}

void deadlines_move(Deadlines *self, Deadline *deadline, gint64 time, Phase phase) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  deadline->phase = phase;
  deadline->phase_began = g_get_monotonic_time();
  set(self, deadline, time);
}

void deadlines_remove(Deadlines *self, Deadline *deadline) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  g_queue_unlink(&self->all, &deadline->link);
  if (g_queue_is_empty(&self->all))
    g_cond_signal(&self->emptied);
}

gboolean deadlines_are_draining(Deadlines *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  return self->is_draining;
}

void deadlines_drain(Deadlines *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  self->is_draining = TRUE;
  for (const GList *link = self->all.head; link != NULL; link = link->next)
    set(self, link->data, ((Deadline *)link->data)->time);
  while (!g_queue_is_empty(&self->all))
    g_cond_wait(&self->emptied, &self->mutex);
}
