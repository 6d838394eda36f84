/* What a kind of database must provide. Nothing outside src/db/ sees this.
 *
 * Drivers report ERROR_RETRY where a new attempt may succeed, ERROR_OUTCOME_UNKNOWN only from
 * `commit`, and ERROR_STORE otherwise. */
#pragma once

#include "db/address.h"
#include "db/dialect.h"

#define DB_SYSTEM_AUTHORITIES "/etc/ssl/certs/ca-certificates.crt"
#define DB_SLOW_OR_HELD "The database is slow, or somebody holds the rows (store.timeout): "

struct Db;
typedef struct DbDriver DbDriver;

typedef enum {
  DB_FAILURE_OTHER,
  /* For want of a privilege. */
  DB_FAILURE_FORBIDDEN,
  /* The table, the index or a row with that key is there already. */
  DB_FAILURE_EXISTS,
  /* There is no such table or column. */
  DB_FAILURE_MISSING,
} DbFailure;

typedef struct DbConnection {
  /* Set by the driver once the connection is of no more use. */
  gboolean broken;
  /* Set by the driver with each error, and left alone by a statement that succeeds. */
  DbFailure last_failure;
  /* Set by the driver when a statement failed because it was impatient, with ERROR_RETRY. */
  gboolean refused_to_wait;
  /* Set by the driver if an impatient statement would otherwise still wait a little. */
  gboolean holds_must_say_no_wait;
  /* Set by the driver if a pooler lends it one of a few backends for each transaction. */
  gboolean has_pooler;
  /* The rest is not the driver's to set. */
  /* Statements are not to wait for rows. Never so for a single writer. */
  gboolean is_impatient;
  gboolean expects_few_rows;
  /* For db_rows_new_draining. */
  const DbDrain *drain;
  /* Behind a pooler: milliseconds to wait for an answer, or 0 for store.timeout. */
  gint64 patience;
  const DbDriver *driver;
  const DbLayout *layout;
  GHashTable *statements;
  GHashTable *blocks;
  gint64 idle_since;
  guint generation;
  gboolean is_aside;
} DbConnection;

typedef enum { DB_WRITE, DB_SNAPSHOT } DbTransactionKind;

typedef struct {
  const char *sql;
  DbValues values;
  /* They may be fetched all at once, before the meter knows of them. */
  gboolean expects_few_rows;
  /* The answer, which is the caller's to free even after a failure. */
  DbRows *rows;
} DbQuestion;

/* Writes and then queries, all in the project's words. Writes come only inside a transaction. */
typedef struct {
  Sql *const *writes;
  guint write_count;
  DbQuestion *questions;
  guint question_count;
} DbStatements;

struct DbDriver {
  const char *scheme;
  /* Or NULL. */
  const char *other_scheme;
  const DbDialect *dialect;
  /* Only one connection can write at a time. */
  gboolean single_writer;

  /* The URL without its secrets, or NULL if it is malformed. */
  char *(*describe)(const char *url, GError **error);
  /* Makes an empty database, if it can tell that there is none. Any other fault is left for
   * `connect` to report. */
  gboolean (*create)(const DbAddress *address, GError **error);
  DbConnection *(*connect)(const DbAddress *address, GError **error);
  void (*disconnect)(DbConnection *connection);

  gpointer (*prepare)(DbConnection *connection, const char *sql, GError **error);
  void (*finalize)(gpointer statement);
  /* Has the privileges of a statement with at most one value checked, and changes nothing. NULL if
   * `prepare` does that. */
  gboolean (*rehearse)(DbConnection *connection, gpointer statement);
  /* `rows` is NULL for a statement with no result. `matched` counts unchanged rows too. */
  gboolean (*execute)(DbConnection *connection, gpointer statement, DbValues values, DbRows **rows,
                      guint64 *matched, GError **error);
  /* Runs them in one round trip, if it can. It stops at the first error, and nothing after that may
   * take effect. NULL if there are no round trips to save, and then nothing is queued. */
  gboolean (*execute_all)(DbConnection *connection, const DbStatements *statements, GError **error);

  gboolean (*begin)(DbConnection *connection, DbTransactionKind kind, GError **error);
  gboolean (*commit)(DbConnection *connection, GError **error);
  void (*rollback)(DbConnection *connection);

  /* NULL if every column holds any language. */
  GPtrArray *(*widening_statements)(struct Db *db, const GPtrArray *columns, GError **error);
};

extern const DbDriver db_mysql_driver;
extern const DbDriver db_postgres_driver;
extern const DbDriver db_sqlite_driver;
