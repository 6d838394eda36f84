#include "server/healer.h"

#include "base/log.h"
#include "catalog/files/other_claims.h"
#include "config/settings.h"
#include "store/files/former_location_store.h"
#include "warehouse/warehouse.h"

/* Milliseconds, while some claim is open and so may lapse. */
enum { WATCHFUL_INTERVAL = 1000 };

static gint64 do_round(gpointer pool) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Db) db = db_new(pool);
  guint open = 1;
  warehouse_begin_work();
  /* The janitor tells the log when the database is down. */
  if (!other_claims_tend(pool, &open, &error) || !former_locations_prune(db, &error))
    log_debug("unfinished file work was not looked for: %s", error->message);
  warehouse_expire_trash();
  return open > 0 ? MIN(settings()->janitor_interval, WATCHFUL_INTERVAL)
                  : settings()->janitor_interval;
}

Periodic *healer_start(DbPool *pool, GError **error) {
  return periodic_start("healer", 0, do_round, pool, error);
}
