#pragma once

#include "db/db.h"
#include "hive/name.h"
#include "wire/types.h"

HmsTable *table_get(Db *db, const Name *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* For a reader inside a Hive transaction, or of a materialized view. With an upstream, fails with
 * ERROR_FORWARD where only that knows which statistics and sources still hold. */
gboolean table_check_readable_here(const HmsTable *table, const char *valid_write_ids,
                                   GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef void (*TableVisitor)(HmsTable *table, gpointer data);

/* Visits those of the named tables that exist, once each. Only a few are in memory at a time. */
gboolean table_get_many(Db *db, const Name *database, const GPtrArray *names, TableVisitor visit,
                        gpointer data, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* A missing database has no tables. A NULL pattern or type matches all. */
GPtrArray *table_names(Db *db, const Name *database, const char *pattern, const char *type,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
GPtrArray *table_names_by_filter(Db *db, const Name *database, const char *filter, gint64 limit,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Of HmsTableMeta. */
GPtrArray *table_summaries(Db *db, const char *catalog, const char *database_pattern,
                           const char *table_pattern, const GPtrArray *types,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Its columns, followed by its partition keys if asked. */
GPtrArray *table_fields(Db *db, const Name *name, gboolean with_partition_keys,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Hive's materialized views that queries may be rewritten to use. */
GPtrArray *table_rewriting_views(Db *db, const Name *database,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* `fields` has the bits of get_tables_ext's requestedFields. */
HmsExtendedTableInfo *table_describe_access(const HmsTable *table, guint32 fields);

/* Fails with ERROR_UNKNOWN_DB if it is missing. */
gboolean tables_check_database(Db *db, const Name *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;
