/* Running statements on one connection, which keeps them prepared. Private to src/db/. */
#pragma once

#include "db/driver.h"

/* NULL if it fails. */
DbConnection *db_connection_open(const DbDriver *driver, const DbAddress *address,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_connection_close(DbConnection *self);

/* Gives the driver's prepared form of a statement in the project's words. */
gpointer db_connection_prepare(DbConnection *self, const char *sql,
                               GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* `rows` is NULL for a statement with no result, and `matched` may be. */
gboolean db_connection_run(DbConnection *self, const char *sql, DbValues values, DbRows **rows,
                           guint64 *matched, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Runs them one by one. */
gboolean db_connection_run_each(DbConnection *self, const DbStatements *statements,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;

enum { DB_LONGEST_BLOCK_KEPT = 16384 };

typedef gboolean (*DbStatementUse)(DbConnection *connection, gpointer statement, gpointer data,
                                   GError **error);

/* Lends `run` the prepared form of one statement that a driver has made of `count`. */
gboolean db_connection_use_block(DbConnection *self, const char *block, guint count,
                                 DbStatementUse run, gpointer data,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* For a statement in the database's own words, which is neither rewritten nor kept. */
gboolean db_connection_run_native(DbConnection *self, const char *sql, DbRows **rows,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
