#include "db/driver.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "db/connection.h"
#include "db/mysql/mysql_dialect.h"
#include "db/mysql/mysql_failure.h"
#include "db/mysql/mysql_url.h"
#include "db/mysql/mysql_values.h"
#include "db/mysql/utf8_conversion.h"

#include <mysqld_error.h>

typedef struct {
  DbConnection base;
  MYSQL *handle;
  /* A transaction is begun only with its first statement, so that a block can do both. */
  gboolean must_begin;
  /* Seconds: the session's wait for a row, and the least that the server allows. */
  unsigned row_wait;
  unsigned shortest_row_wait;
} Connection;

static MysqlFailure last_failure(Connection *self) {
  return (MysqlFailure){mysql_errno(self->handle), mysql_sqlstate(self->handle),
                        mysql_error(self->handle)};
}

/* MariaDB's library leaves an error that comes in place of a row with the connection alone. */
static gboolean report_statement(Connection *self, MYSQL_STMT *statement, GError **error) {
  const MysqlFailure own = {mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
                            mysql_stmt_error(statement)};
  return mysql_failure_report(own.code != 0 ? own : last_failure(self), &self->base, error);
}

static gboolean run(Connection *self, const char *sql, GError **error) {
  return mysql_real_query(self->handle, sql, strlen(sql)) == 0 ||
         mysql_failure_report(last_failure(self), &self->base, error);
}

/* As one number, such as 101106 for 10.11.6. It is 0 if the server is of the other make. */
static unsigned version_of(const Connection *self, gboolean of_mariadb) {
  const char *text = mysql_get_server_info(self->handle);
  if ((strstr(text, "MariaDB") != NULL) != of_mariadb)
    return 0;
  char *rest = (char *)text + (g_str_has_prefix(text, "5.5.5-") ? strlen("5.5.5-") : 0);
  unsigned version = 0;
  for (guint part = 0; part < 3; part++)
    version = version * 100 + g_ascii_strtoull(rest + (*rest == '.'), &rest, 10);
  return version;
}

#define mariadb_version(self) version_of(self, TRUE)
#define oracle_version(self) version_of(self, FALSE)

static char *describe(const char *url, GError **error) {
  g_autoptr(MysqlUrl) parts = mysql_url_parse(url, error);
  if (parts == NULL)
    return NULL;
  return g_strdup_printf("mysql://%s%s%s:%u/%s", text_or(parts->user, ""),
                         parts->user != NULL ? "@" : "", parts->host, parts->port, parts->database);
}

static void close_connection(DbConnection *connection) {
  mysql_close(((Connection *)connection)->handle);
  g_free(connection);
}

static unsigned timeout_seconds(void) {
  return CLAMP((settings()->store_timeout + 999) / 1000, 1, 86400);
}

/* It ends before the read does, so that it is an error and not a lost connection. */
static unsigned usual_row_wait(void) {
  return MAX(timeout_seconds() * 2 / 3, 1);
}

static void set_options(MYSQL *handle, const MysqlUrl *parts) {
  unsigned timeout = timeout_seconds();
  unsigned connect_timeout = MIN(timeout, 5);
  /* Left to itself, the library takes "localhost" to mean its default socket and ignores the port.
   */
  unsigned protocol =
      g_hash_table_contains(parts->options, "socket") ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  unsigned local_files = 0;
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &connect_timeout);
  mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &timeout);
  mysql_options(handle, MYSQL_OPT_WRITE_TIMEOUT, &timeout);
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &local_files);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
}

static void set_tls_options(MYSQL *handle) {
  const Settings *chosen = settings();
  if (chosen->store_tls != TLS_OFF) {
    mysql_options(handle, MYSQL_OPT_SSL_CERT, chosen->store_tls_certificate);
    mysql_options(handle, MYSQL_OPT_SSL_KEY, chosen->store_tls_key);
  }
  if (chosen->store_tls >= TLS_VERIFY_CA)
    mysql_options(handle, MYSQL_OPT_SSL_CA, text_or(chosen->store_tls_ca, DB_SYSTEM_AUTHORITIES));
#ifdef MARIADB_PACKAGE_VERSION
  /* This library verifies the chain only together with the name, so verify-ca checks both. */
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE,
                &(MysqlFlag){(MysqlFlag)(chosen->store_tls != TLS_OFF)});
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                &(MysqlFlag){(MysqlFlag)(chosen->store_tls >= TLS_VERIFY_CA)});
#else
  static const unsigned modes[] = {SSL_MODE_DISABLED, SSL_MODE_PREFERRED, SSL_MODE_REQUIRED,
                                   SSL_MODE_VERIFY_CA, SSL_MODE_VERIFY_IDENTITY};
  mysql_options(handle, MYSQL_OPT_SSL_MODE, &modes[chosen->store_tls]);
  mysql_options(handle, MYSQL_OPT_GET_SERVER_PUBLIC_KEY, &(MysqlFlag){TRUE});
#endif
}

static gboolean configure(Connection *self, GError **error) {
  /* MariaDB's library goes on in the clear if the server has no TLS. */
  if (settings()->store_tls >= TLS_REQUIRED && mysql_get_ssl_cipher(self->handle) == NULL)
    return fail(error, ERROR_STORE, "the server does not offer TLS, which store.tls requires");
  self->row_wait = usual_row_wait();
  self->shortest_row_wait = mariadb_version(self) >= 100300 ? 0 : 1;
  self->base.holds_must_say_no_wait = oracle_version(self) >= 80000;
  /* In UTC, no hour of the clock comes twice. If this node freezes or is cut off in a transaction,
   * wait_timeout frees its rows for the other nodes. */
  g_autofree char *session = g_strdup_printf(
      "SET SESSION sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,"
      "NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', autocommit = 1, max_sort_length = 4096,"
      " sql_safe_updates = 0, sql_select_limit = 18446744073709551615,"
      " innodb_lock_wait_timeout = %u, wait_timeout = %u",
      self->row_wait, timeout_seconds() + 1);
  return run(self, session, error) &&
         run(self, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", error);
}

static gpointer start_library(gpointer unused) {
  mysql_library_init(0, NULL, NULL);
  return NULL;
}

static Connection *connection_new(const MysqlUrl *parts) {
  static GOnce started = G_ONCE_INIT;
  g_once(&started, start_library, NULL);
  Connection *self = g_new0(Connection, 1);
  self->handle = mysql_init(NULL);
  set_options(self->handle, parts);
  set_tls_options(self->handle);
  return self;
}

static gboolean sign_in(Connection *self, const MysqlUrl *parts, const DbAddress *address,
                        GError **error) {
  const char *password =
      text_or(parts->password, text_or(address->password, settings()->store_password));
  if (mysql_real_connect(
          self->handle, parts->host, text_or(parts->user, settings()->store_user), password,
          parts->database, parts->port, text_map_get(parts->options, "socket"),
          CLIENT_FOUND_ROWS | CLIENT_MULTI_RESULTS | CLIENT_PS_MULTI_RESULTS) == NULL)
    return mysql_failure_report_sign_in(last_failure(self), error);
  return configure(self, error);
}

static DbConnection *open_connection(const DbAddress *address, GError **error) {
  g_autoptr(MysqlUrl) parts = mysql_url_parse(address->url, error);
  if (parts == NULL)
    return NULL;
  Connection *self = connection_new(parts);
  if (sign_in(self, parts, address, error))
    return &self->base;
  close_connection(&self->base);
  return NULL;
}

static gboolean is_absent(const MysqlUrl *parts, const DbAddress *address) {
  Connection *self = connection_new(parts);
  const gboolean is_unknown =
      !sign_in(self, parts, address, NULL) && mysql_errno(self->handle) == ER_BAD_DB_ERROR;
  close_connection(&self->base);
  return is_unknown;
}

static gboolean create(const DbAddress *address, GError **error) {
  g_autoptr(MysqlUrl) parts = mysql_url_parse(address->url, error);
  if (parts == NULL || !is_absent(parts, address))
    return parts != NULL;
  /* A name cannot be bound. */
  g_autoptr(GString) statement = g_string_new(parts->database);
  g_string_replace(statement, "`", "``", 0);
  g_string_prepend(statement, "CREATE DATABASE IF NOT EXISTS `");
  g_string_append(statement, "` CHARSET = utf8mb4 COLLATE = utf8mb4_bin");
  g_clear_pointer(&parts->database, g_free);
  Connection *self = connection_new(parts);
  const gboolean done = sign_in(self, parts, address, error) && run(self, statement->str, error);
  close_connection(&self->base);
  return done;
}

static void finalize(gpointer statement) {
  mysql_stmt_close(statement);
}

static gpointer prepare(DbConnection *connection, const char *sql, GError **error) {
  Connection *self = (Connection *)connection;
  MYSQL_STMT *statement = mysql_stmt_init(self->handle);
  if (statement == NULL) {
    connection->last_failure = DB_FAILURE_OTHER;
    return fail_null(error, ERROR_STORE, "MySQL: %s", mysql_error(self->handle));
  }
  if (mysql_stmt_prepare(statement, sql, strlen(sql)) == 0)
    return statement;
  report_statement(self, statement, error);
  mysql_stmt_close(statement);
  return NULL;
}

static gboolean take_duty_to_begin(Connection *self) {
  const gboolean must_begin = self->must_begin;
  self->must_begin = FALSE;
  return must_begin;
}

static gboolean set_row_wait(Connection *self, GError **error) {
  const unsigned wanted = self->base.is_impatient ? self->shortest_row_wait : usual_row_wait();
  if (wanted == self->row_wait)
    return TRUE;
  g_autofree char *setting = g_strdup_printf("SET SESSION innodb_lock_wait_timeout = %u", wanted);
  if (!run(self, setting, error))
    return FALSE;
  self->row_wait = wanted;
  return TRUE;
}

static gboolean report_execution(Connection *self, MYSQL_STMT *statement, gint64 sent,
                                 GError **error) {
  report_statement(self, statement, error);
  /* The library calls that a lost connection. One statement's waits for several rows add up. */
  if (g_get_monotonic_time() - sent >= timeout_seconds() * G_TIME_SPAN_SECOND)
    g_prefix_error(error, DB_SLOW_OR_HELD);
  return FALSE;
}

static gboolean execute(DbConnection *connection, gpointer statement, DbValues values,
                        DbRows **rows, guint64 *matched, GError **error) {
  Connection *self = (Connection *)connection;
  if (!set_row_wait(self, error) || (take_duty_to_begin(self) && !run(self, "BEGIN", error)))
    return FALSE;
  const gint64 sent = g_get_monotonic_time();
  if (!mysql_values_send(statement, values) ||
      (rows != NULL && (*rows = mysql_values_fetch(statement, connection->drain)) == NULL))
    return report_execution(self, statement, sent, error);
  *matched = mysql_stmt_affected_rows(statement);
  return TRUE;
}

/* MySQL has no blocks, nor has MariaDB 10.0. Later series of MariaDB parse a block's statements
 * again when a table has changed, and must then carry the bound values over, which the tests have
 * never seen them do. */
static gboolean has_blocks(const Connection *self) {
  const unsigned version = mariadb_version(self);
  return version >= 100100 && version < 110000;
}

typedef struct {
  const Sql *sql;
  const DbStatements *statements;
} Block;

/* Each query gives a result, and after the last comes the block's own, which has no rows. */
static gboolean run_block(DbConnection *connection, gpointer statement, gpointer data,
                          GError **error) {
  const Block *block = data;
  /* Only now, since a block that cannot be prepared begins nothing. */
  take_duty_to_begin((Connection *)connection);
  const gint64 sent = g_get_monotonic_time();
  gboolean done = mysql_values_send(statement, sql_values(block->sql));
  for (guint index = 0; done && index < block->statements->question_count; index++) {
    DbRows **rows = &block->statements->questions[index].rows;
    done = (*rows = mysql_values_fetch(statement, NULL)) != NULL &&
           mysql_stmt_next_result(statement) == 0;
  }
  return done || report_execution((Connection *)connection, statement, sent, error);
}

/* A block stops at its first error. Statements sent without waiting for each answer would not: a
 * deadlock ends the transaction, and those behind it would each commit alone. */
static Sql *block_new(const DbStatements *statements, gboolean begins) {
  Sql *block = sql_new(begins ? "BEGIN NOT ATOMIC START TRANSACTION; " : "BEGIN NOT ATOMIC ");
  for (guint index = 0; index < statements->write_count; index++) {
    sql_add_sql(block, statements->writes[index]);
    sql_add(block, "; ");
  }
  for (guint index = 0; index < statements->question_count; index++) {
    sql_add_values(block, statements->questions[index].sql, statements->questions[index].values);
    sql_add(block, "; ");
  }
  sql_add(block, "END");
  return block;
}

/* One that is too long to be kept takes two round trips itself, every time. */
static gboolean is_worthwhile(const Sql *block, guint count) {
  return block->values->len <= G_MAXUINT16 &&
         (count > 2 || block->text->len <= DB_LONGEST_BLOCK_KEPT);
}

static gboolean execute_all(DbConnection *connection, const DbStatements *statements,
                            GError **error) {
  Connection *self = (Connection *)connection;
  const guint count = statements->write_count + statements->question_count;
  g_autoptr(Sql) block = count + self->must_begin > 1 && has_blocks(self)
                             ? block_new(statements, self->must_begin)
                             : NULL;
  if (block == NULL || !is_worthwhile(block, count))
    return db_connection_run_each(connection, statements, error);
  if (!set_row_wait(self, error))
    return FALSE;
  return db_connection_use_block(connection, block->text->str, count, run_block,
                                 &(Block){block, statements}, error);
}

static gboolean begin(DbConnection *connection, DbTransactionKind kind, GError **error) {
  Connection *self = (Connection *)connection;
  self->must_begin = kind == DB_WRITE;
  if (self->must_begin)
    return TRUE;
  return run(self, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", error) &&
         run(self, "START TRANSACTION READ ONLY", error);
}

static void rollback(DbConnection *connection) {
  if (take_duty_to_begin((Connection *)connection))
    return;
  if (!connection->broken && !run((Connection *)connection, "ROLLBACK", NULL))
    connection->broken = TRUE;
}

static gboolean commit(DbConnection *connection, GError **error) {
  Connection *self = (Connection *)connection;
  if (take_duty_to_begin(self) || mysql_commit(self->handle) == 0)
    return TRUE;
  const MysqlFailure failure = last_failure(self);
  connection->broken = TRUE;
  if (mysql_failure_proves_rollback(failure))
    return mysql_failure_report(failure, connection, error);
  return fail(error, ERROR_OUTCOME_UNKNOWN, "MySQL: %s (error %u)", failure.message, failure.code);
}

const DbDriver db_mysql_driver = {
    .scheme = "mysql",
    .dialect = &db_mysql_dialect,
    .describe = describe,
    .create = create,
    .connect = open_connection,
    .disconnect = close_connection,
    .prepare = prepare,
    .finalize = finalize,
    .execute = execute,
    .execute_all = execute_all,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .widening_statements = utf8_conversion_statements,
};
