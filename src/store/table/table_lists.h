/* Lists of tables, sorted by name. A NULL pattern or type matches all. */
#pragma once

#include "db/sql.h"
#include "hive/filter.h"
#include "hive/name.h"
#include "hive/pattern.h"

GPtrArray *table_list_names(Db *db, const Name *database, const Pattern *pattern, const char *type,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

GPtrArray *table_list_by_filter(Db *db, const Name *database, const Filter *filter, gint64 limit,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Those with a pointer and this table_type, given in lower case. They come in the database's own
 * order, from after the name `after` if that is not NULL. */
GPtrArray *table_list_of_format(Db *db, const Name *database, const char *format, const char *after,
                                gint64 limit, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Hive's materialized views that queries may be rewritten to use: of a catalog, as rows of a
 * database's name and a view's; and of one database. */
DbRows *table_list_all_rewriting_views(Db *db, const char *catalog,
                                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
GPtrArray *table_list_rewriting_views(Db *db, const Name *database,
                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Of HmsTableMeta. An empty list of types matches all. */
GPtrArray *table_list_summaries(Db *db, const char *catalog, const Pattern *databases,
                                const Pattern *tables, const GPtrArray *types,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
