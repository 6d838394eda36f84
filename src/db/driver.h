/* What a kind of database must provide. Nothing outside src/db/ sees this.
 *
 * Drivers report ERROR_RETRY where a new attempt may succeed, ERROR_OUTCOME_UNKNOWN only from
 * `commit`, and ERROR_STORE otherwise. */
#pragma once

#include "db/rows.h"

typedef struct DbConnection {
  /* Set by the driver once the connection is of no more use. */
  gboolean broken;
  /* Set by the driver: the last failure was for want of a privilege. */
  gboolean was_forbidden;
  /* The rest belongs to the pool. */
  GHashTable *statements;
  gint64 idle_since;
  gboolean is_aside;
} DbConnection;

typedef enum { DB_WRITE, DB_SNAPSHOT } DbTransactionKind;

/* A regular expression and its replacement. */
typedef struct {
  const char *pattern;
  const char *replacement;
} DbRewrite;

typedef struct {
  const char *scheme;
  /* Only one connection can write at a time. */
  gboolean single_writer;
  /* CREATE TABLE can declare an index. */
  gboolean has_inline_indexes;
  /* Turn the project's SQL, and its notation for tables, into the database's. Each ends in {0}. */
  const DbRewrite *statement_rewrites;
  const DbRewrite *definition_rewrites;
  /* Runs before tables are created, or NULL. */
  const char *before_definitions;
  /* Gives each column's table, name, most characters, most bytes and character set. */
  const char *columns_query;

  /* The URL without its secrets, or NULL if it is malformed. */
  char *(*describe)(const char *url, GError **error);
  DbConnection *(*connect)(const char *url, gboolean may_create, GError **error);
  void (*disconnect)(DbConnection *connection);

  gpointer (*prepare)(DbConnection *connection, const char *sql, GError **error);
  void (*finalize)(gpointer statement);
  /* `rows` is NULL for a statement with no result. `matched` counts unchanged rows too. */
  gboolean (*execute)(DbConnection *connection, gpointer statement, DbValues values, DbRows **rows,
                      guint64 *matched, GError **error);

  gboolean (*begin)(DbConnection *connection, DbTransactionKind kind, GError **error);
  gboolean (*commit)(DbConnection *connection, GError **error);
  void (*rollback)(DbConnection *connection);
} DbDriver;

extern const DbDriver db_mysql_driver;
extern const DbDriver db_sqlite_driver;

char *db_rewrite(const char *sql, const DbRewrite *rewrites);
