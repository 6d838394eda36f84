/* Checking a store's tables, and adding icelatch's own to Hive's. */
#pragma once

#include "db/db.h"

/* The version of the ICELATCH_ tables that this program reads and writes. */
enum { SCHEMA_FORMAT = 1 };
/* It stands in its place while a store is being made. Older releases refuse it too, as too new. */
enum { SCHEMA_UNFINISHED = G_MAXINT32 };

gboolean schema_is_known_layout(const char *layout);
gboolean schema_has_hive_tables(DbPool *pool);

/* Whether icelatch adds and changes rows of this table. */
gboolean schema_is_written(const char *table);

/* Checks that the database can be served. `format` is 0 if it lacks icelatch's own tables. */
gboolean schema_check(DbPool *pool, gint64 *format, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Checks that Hive's tables are there, and adds icelatch's own if they are not. */
gboolean schema_prepare(DbPool *pool, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The rest take a layout that was just `found` in the database, which the pool may not have yet. */

/* Fails if it lacks one of Hive's tables that the pool's layout has, and calls need. */
gboolean schema_check_still_whole(DbPool *pool, const DbLayout *found,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean schema_has_lost_own_tables(DbPool *pool, const DbLayout *found);

/* `format` is as for schema_check. One that is too new is an error. */
gboolean schema_read_format(Db *db, const DbLayout *found, gint64 *format,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* It only warns if those that it cannot add can be done without. */
gboolean schema_add_own_tables(DbPool *pool, const DbLayout *found, gint64 format,
                               GError **error) G_GNUC_WARN_UNUSED_RESULT;
