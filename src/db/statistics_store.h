/* Column statistics of tables and partitions. */
#pragma once

#include "db/sql.h"
#include "wire/types.h"

/* Deletes a table's statistics, and its partitions', for the columns that went or changed type. */
gboolean statistics_store_forget_changed(Db *db, gint64 table_id, const GPtrArray *before,
                                         const GPtrArray *after, GError **error);
