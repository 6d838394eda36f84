/* The creation metadata of Hive's own materialized views, which is kept under the view's name.
 * Each function does nothing for any other table, and on the 2.3 layout. */
#pragma once

#include "db/db.h"
#include "hive/name.h"
#include "wire/types.h"

/* Its source tables get only their names. */
gboolean materialization_store_read(Db *db, HmsTable *table,
                                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean materialization_store_insert(Db *db, const HmsTable *table,
                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean materialization_store_rename(Db *db, const HmsTable *stored, const HmsTable *wanted,
                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean materialization_store_delete(Db *db, const HmsTable *table,
                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The Names of the tables that inserting would record as sources. `metadata` may be NULL. */
GPtrArray *materialization_sources(const char *catalog, const HmsCreationMetadata *metadata);

/* The Names of the materialized views that read from a table. */
GPtrArray *materialization_store_users(Db *db, gint64 table_id,
                                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
void materialization_store_foresee_users(Db *db, gint64 table_id);
