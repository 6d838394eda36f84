/* Holding a table's row until the transaction ends, and with it the row of metadata_location, which
 * is where a stock server's conditional alter waits. */
#pragma once

#include "db/db.h"
#include "hive/name.h"

/* It holds the row of `other_key` too, unless that is NULL. It gives no row if there is no such
 * table, and otherwise HISTORY_NEWEST_COLUMNS and then lock_holder_columns. */
DbRows *table_hold_one(Db *db, const Name *name, const char *other_key,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Holds these tables of one database, in their order. Returns the names of those that it found,
 * which it borrows. */
GPtrArray *table_hold_many(Db *db, const Name *database, char *const *names, guint count,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;
