/* What icelatch needs of a backend's settings. Behind a pooler, or when a statement needs others
 * than its session has, they are set for one transaction. */
#pragma once

#include "db/statement.h"

/* All zeros stand for a backend of which nothing is known. */
typedef struct {
  /* store.timeout */
  gint64 timeout;
  gboolean is_impatient;
} PostgresWaits;

/* In the database's own words. `search_path` may be NULL. */
Sql *postgres_session_settings(PostgresWaits waits, const char *search_path, gboolean is_local);
