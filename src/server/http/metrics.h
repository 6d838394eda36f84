/* The /metrics page, for Prometheus. */
#pragma once

#include "db/db.h"
#include "server/connection.h"

/* The part that is read from the database. It covers all nodes, so each reports the same. */
char *metrics_lock_gauges(Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* `lock_gauges` may be NULL. */
GString *metrics_page(const Service *service, gboolean store_is_up, const char *lock_gauges);
