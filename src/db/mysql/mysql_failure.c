#include "db/mysql/mysql_failure.h"

#include "base/error.h"

#include <errmsg.h>
#include <mysqld_error.h>

/* The two servers give these numbers different names, or only one has them. */
enum {
  GALERA_NOT_READY = 1047,
  READ_ONLY_MODE = 1836,
  MARIADB_CONNECTION_KILLED = 1927,
  MYSQL_WOULD_WAIT = 3572,
  MYSQL_IDLE_TIMEOUT = 4031,
};

/* A Galera node that is cut off from its cluster keeps its connections, and refuses everything. */
static gboolean is_lost(unsigned code) {
  return (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || code == ER_SERVER_SHUTDOWN ||
         code == MARIADB_CONNECTION_KILLED || code == MYSQL_IDLE_TIMEOUT ||
         code == GALERA_NOT_READY;
}

static gboolean is_race(unsigned code) {
  return code == ER_LOCK_DEADLOCK || code == ER_DUP_ENTRY || code == ER_NO_REFERENCED_ROW_2 ||
         code == ER_ROW_IS_REFERENCED_2 || code == ER_NEED_REPREPARE;
}

static gboolean is_held_by_another(unsigned code) {
  return code == ER_LOCK_WAIT_TIMEOUT || code == MYSQL_WOULD_WAIT;
}

/* By SQLSTATE's classes: data, constraints, and syntax or access. Any other fault may be the
 * server's, as when it is read-only after a failover, and a new connection may find a better one.
 */
static gboolean is_fault_of_statement(MysqlFailure failure) {
  return is_race(failure.code) || is_held_by_another(failure.code) ||
         g_str_has_prefix(failure.state, "22") || g_str_has_prefix(failure.state, "23") ||
         g_str_has_prefix(failure.state, "42");
}

static DbFailure kind_of(unsigned code) {
  if (code == ER_TABLEACCESS_DENIED_ERROR || code == ER_COLUMNACCESS_DENIED_ERROR ||
      code == ER_DBACCESS_DENIED_ERROR)
    return DB_FAILURE_FORBIDDEN;
  if (code == ER_TABLE_EXISTS_ERROR || code == ER_DUP_KEYNAME || code == ER_DUP_ENTRY)
    return DB_FAILURE_EXISTS;
  if (code == ER_NO_SUCH_TABLE || code == ER_BAD_FIELD_ERROR)
    return DB_FAILURE_MISSING;
  return DB_FAILURE_OTHER;
}

gboolean mysql_failure_report(MysqlFailure failure, DbConnection *connection, GError **error) {
  const gboolean refused_to_wait = connection->is_impatient && is_held_by_another(failure.code);
  const gboolean may_pass = refused_to_wait || is_lost(failure.code) || is_race(failure.code);
  connection->broken |= !is_fault_of_statement(failure);
  connection->refused_to_wait |= refused_to_wait;
  connection->last_failure = kind_of(failure.code);
  return fail(error, may_pass ? ERROR_RETRY : ERROR_STORE, "MySQL: %s (error %u)", failure.message,
              failure.code);
}

/* MySQL tries an unknown user with a plugin picked at random, which in 8.4 may be turned off. */
gboolean mysql_failure_report_sign_in(MysqlFailure failure, GError **error) {
  const char *meaning = failure.code == ER_PLUGIN_IS_NOT_LOADED
                            ? ". Access denied: the user is unknown, or signs in by that plugin"
                            : "";
  return fail(error, ERROR_STORE, "MySQL: %s (error %u)%s", failure.message, failure.code, meaning);
}

gboolean mysql_failure_proves_rollback(MysqlFailure failure) {
  return failure.code == ER_LOCK_DEADLOCK || failure.code == ER_OPTION_PREVENTS_STATEMENT ||
         failure.code == READ_ONLY_MODE;
}
