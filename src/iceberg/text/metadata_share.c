#include "iceberg/text/metadata_share.h"

#include "base/error.h"
#include "config/settings.h"

/* Larger shares leave a quarter of the common half free, so they cannot crowd out the rest. */
enum { LARGE_SHARE = 4 * 1024 * 1024 };

static struct {
  GMutex mutex;
  GCond freed;
  gsize total;
  /* The one that has the other half, or NULL. */
  const MetadataShare *favoured;
} memory;

static gboolean fits_in_common(const MetadataShare *self, gsize more, gsize half) {
  const gsize common = memory.total - (memory.favoured != NULL ? memory.favoured->held : 0);
  return common + more <= (self->held + more > LARGE_SHARE ? half - half / 4 : half);
}

static gboolean find_room(const MetadataShare *self, gsize more, gsize half) {
  if (memory.favoured != self && fits_in_common(self, more, half))
    return memory.total + more <= 2 * half;
  if (memory.favoured == NULL)
    memory.favoured = self;
  return memory.favoured == self && memory.total + more <= 2 * half;
}

gboolean metadata_share_grow(MetadataShare *self, gsize more, GError **error) {
  const gsize half = settings()->rest_metadata_memory / 2;
  if (self->held + more > half)
    return fail(error, ERROR_LIMIT,
                "This call needs more than %zu bytes of memory for metadata, which is half of "
                "rest.metadata-memory. Raise that, or expire snapshots through the Thrift door",
                half);
  const gint64 deadline =
      g_get_monotonic_time() + settings()->max_request_time * G_TIME_SPAN_MILLISECOND;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  while (!find_room(self, more, half))
    if (!g_cond_wait_until(&memory.freed, &memory.mutex, deadline))
      return fail(error, ERROR_BUSY,
                  "Other calls have kept all the memory for metadata (rest.metadata-memory, "
                  "limits.request-time). Try again later");
  memory.total += more;
  self->held += more;
  return TRUE;
}

static void shrink(MetadataShare *self, gsize most, gboolean is_last) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  const gsize less = self->held - MIN(self->held, most);
  memory.total -= less;
  self->held -= less;
  if (memory.favoured == self && (is_last || self->held == 0))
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
  shrink(self, 0, TRUE);
}

gsize metadata_memory_in_use(void) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory.mutex);
  return memory.total;
}
