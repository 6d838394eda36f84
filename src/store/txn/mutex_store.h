/* The rows at which stock servers take turns, for work that has no row of its own to hold. */
#pragma once

#include "db/db.h"

/* Until the transaction ends. */
gboolean mutex_store_hold(Db *db, const char *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;
