#pragma once

#include "db/records.h"

/* The folders of a table's partitions. */
GPtrArray *partition_store_locations(Db *db, gint64 table_id, GError **error);

/* Rewrites the locations that lie under a table's folder, after that has moved. */
gboolean partition_store_relocate(Db *db, gint64 table_id, const char *from, const char *to,
                                  GError **error);

/* Makes every partition of a table use one list of columns. */
gboolean partition_store_share_columns(Db *db, gint64 table_id, gint64 columns_id, GError **error);

/* These delete every row that refers to the partitions too. */
gboolean partition_store_delete(Db *db, const GArray *ids, GError **error);
gboolean partition_store_delete_all(Db *db, gint64 table_id, GError **error);
