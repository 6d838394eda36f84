#include "iceberg/text/metadata_share.h"

#include "base/error.h"
#include "config/settings.h"
#include "iceberg/text/recent_texts.h"

#include <malloc.h>

/* Parts of the memory: what a share may have and be small, and what large ones leave for those. */
enum { SMALL_PART = 512, RESERVED_PART = 8 };

static struct {
  GMutex mutex;
  GCond freed;
  gsize total;
  /* A part of that, which will come back by itself. */
  gsize settled;
  /* The one that has the other half, or NULL. */
  const MetadataShare *favoured;
  guint waiting;
} memory;

static gboolean find_room(const MetadataShare *self, gsize more, gsize limit) {
  const gsize reserve = self->held + more > limit / SMALL_PART ? limit / RESERVED_PART : 0;
  const gsize common =
      memory.total - memory.settled - (memory.favoured != NULL ? memory.favoured->held : 0);
  if (memory.favoured != self && common + more <= limit / 2 - reserve)
    return memory.total + more <= limit - reserve;
  if (memory.favoured == NULL)
    memory.favoured = self;
  return memory.favoured == self && memory.total + more <= limit - MIN(reserve, memory.settled);
}

static gboolean await_room(const MetadataShare *self, gsize more, gsize limit) {
  const gint64 deadline =
      g_get_monotonic_time() + settings()->max_request_time * G_TIME_SPAN_MILLISECOND;
  gboolean is_in_time = TRUE;
  memory.waiting++;
  while (is_in_time && !find_room(self, more, limit))
    is_in_time = g_cond_wait_until(&memory.freed, &memory.mutex, deadline);
  memory.waiting--;
  return is_in_time;
}

gboolean metadata_share_grow(MetadataShare *self, gsize more, GError **error) {
  const gsize limit = settings()->rest_metadata_memory - recent_texts_room();
  if (self->held + more > limit / 2)
    return fail(
        error, ERROR_LIMIT,
        "This call needs more than %zu bytes of memory for metadata, which is about half of "
        "rest.metadata-memory. Raise that, or expire snapshots through the Thrift door",
        limit / 2);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  if (!await_room(self, more, limit))
    return fail(error, ERROR_BUSY,
                "Other calls have kept all the memory for metadata (rest.metadata-memory, "
                "limits.request-time). Try again later");
  memory.total += more;
  self->held += more;
  return TRUE;
}

/* A tree is small blocks, which malloc would keep for the threads of one arena. The next call may
 * be in another, and the process would then hold both. While little is in use, all four arenas'
 * leavings fit, and keeping them is quicker. */
static void return_to_system(const MetadataShare *self, gsize most) {
  enum { LEAST_FREED = 4 * 1024 * 1024, LITTLE_PART = 8 };
  if (self->held - MIN(self->held, most) >= LEAST_FREED &&
      metadata_memory_in_use() >= (gsize)settings()->rest_metadata_memory / LITTLE_PART)
    malloc_trim(0);
}

static void shrink(MetadataShare *self, gsize most, gboolean settles) {
  return_to_system(self, most);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  memory.total -= self->held;
  memory.settled -= self->is_settled ? self->held : 0;
  *self = (MetadataShare){MIN(self->held, most), settles};
  memory.total += self->held;
  memory.settled += self->is_settled ? self->held : 0;
  if (memory.favoured == self && (settles || self->held == 0))
    memory.favoured = NULL;
  g_cond_broadcast(&memory.freed);
}

void metadata_share_keep(MetadataShare *self, gsize most) {
  shrink(self, most, FALSE);
}

void metadata_share_settle(MetadataShare *self, gsize most) {
  shrink(self, most, TRUE);
}

void metadata_share_clear(MetadataShare *self) {
  shrink(self, 0, FALSE);
}

gsize metadata_memory_in_use(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  return memory.total;
}

gboolean metadata_memory_is_wanted(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  return memory.waiting > 0;
}
