/* Creating and changing tables. Definitions are in the words of dialect.h, and nothing here can be
 * part of a transaction. Refresh the pool's layout afterwards. */
#pragma once

#include "db/db.h"

/* Runs one ALTER TABLE. */
gboolean db_alter(DbPool *pool, const char *definition, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Passes over the tables, indexes and rows that are there already. */
gboolean db_define_missing(DbPool *pool, const GPtrArray *definitions,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Statements in the database's own words that let these DbColumns hold any language. */
GPtrArray *db_widening_statements(Db *db, const GPtrArray *columns,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
