#include "catalog/iceberg/races.h"

#include "base/error.h"
#include "config/settings.h"

#include <stdatomic.h>

static atomic_uint_fast64_t lost;

gboolean race_until_won(Race (*run)(gpointer data, GError **error), gpointer data, GError **error) {
  const gint64 deadline =
      g_get_monotonic_time() + settings()->rest_lock_wait * G_TIME_SPAN_MILLISECOND;
  for (;;) {
    const Race outcome = run(data, error);
    if (outcome != RACE_LOST)
      return outcome == RACE_WON;
    atomic_fetch_add(&lost, 1);
    g_autoptr(GError) reason = g_steal_pointer(error);
    if (g_get_monotonic_time() >= deadline)
      return fail(error, ERROR_BUSY, "%s (rest.lock-wait). Nothing was written", reason->message);
  }
}

guint64 races_lost(void) {
  return atomic_load(&lost);
}
