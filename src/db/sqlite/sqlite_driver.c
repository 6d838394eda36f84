#include "db/driver.h"

#include "base/error.h"
#include "config/settings.h"
#include "db/sqlite/sqlite_dialect.h"
#include "db/sqlite/sqlite_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

typedef struct {
  DbConnection base;
  sqlite3 *handle;
  gboolean is_writer;
  /* As in MySQL, every row of a statement sees one time. */
  gint64 statement_time;
} Connection;

/* SQLite makes a second writer sleep and poll. Queueing here hands over at once. */
static GMutex writer_mutex;
static GCond writer_left;
static gboolean writer_present;

static gboolean become_writer(Connection *self, GError **error) {
  self->base.last_failure = DB_FAILURE_OTHER;
  gint64 deadline = g_get_monotonic_time() + settings()->store_timeout * 1000;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer_mutex);
  while (writer_present)
    if (!g_cond_wait_until(&writer_left, &writer_mutex, deadline) && writer_present)
      return fail(error, ERROR_STORE, "SQLite: another write is taking too long (store.timeout)");
  writer_present = self->is_writer = TRUE;
  return TRUE;
}

static void stop_writing(Connection *self) {
  if (!self->is_writer)
    return;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer_mutex);
  writer_present = self->is_writer = FALSE;
  g_cond_signal(&writer_left);
}

/* Only a repeated key has a code of its own. */
static DbFailure kind_of(const char *message, gboolean is_duplicate) {
  if (is_duplicate || g_str_has_suffix(message, "already exists"))
    return DB_FAILURE_EXISTS;
  if (g_str_has_prefix(message, "no such ") || strstr(message, " has no column named ") != NULL)
    return DB_FAILURE_MISSING;
  return DB_FAILURE_OTHER;
}

static gboolean report(Connection *self, GError **error) {
  int code = sqlite3_extended_errcode(self->handle);
  gboolean is_duplicate = code == SQLITE_CONSTRAINT_PRIMARYKEY || code == SQLITE_CONSTRAINT_UNIQUE;
  gboolean raced = is_duplicate || code == SQLITE_CONSTRAINT_FOREIGNKEY;
  self->base.last_failure = kind_of(sqlite3_errmsg(self->handle), is_duplicate);
  /* SQLite forgets the cause of a failed write when it rolls back, but the file remembers. */
  int cause = (code & 0xff) == SQLITE_IOERR || (code & 0xff) == SQLITE_CANTOPEN
                  ? sqlite3_system_errno(self->handle)
                  : 0;
  sqlite3_file *log = NULL;
  if (cause == 0 && (code & 0xff) == SQLITE_IOERR &&
      sqlite3_file_control(self->handle, NULL, SQLITE_FCNTL_JOURNAL_POINTER, &log) == SQLITE_OK &&
      log != NULL && log->pMethods != NULL)
    log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
  return fail(error, raced ? ERROR_RETRY : ERROR_STORE, "SQLite: %s%s%s",
              sqlite3_errmsg(self->handle), cause != 0 ? ": " : "",
              cause != 0 ? g_strerror(cause) : "");
}

static gboolean run(Connection *self, const char *sql, GError **error) {
  return sqlite3_exec(self->handle, sql, NULL, NULL, NULL) == SQLITE_OK || report(self, error);
}

static char *describe(const char *url, GError **error) {
  if (sqlite_file_path(url) == NULL)
    return fail_null(error, ERROR_USAGE, "the store needs a file, as in sqlite:metastore.db");
  return g_strdup(url);
}

static void now_in_milliseconds(sqlite3_context *context, int count, sqlite3_value **arguments) {
  sqlite3_result_int64(context, ((Connection *)sqlite3_user_data(context))->statement_time);
}

static void close_connection(DbConnection *connection) {
  Connection *self = (Connection *)connection;
  sqlite3_close_v2(self->handle);
  stop_writing(self);
  g_free(self);
}

/* Of two processes that convert one file at once, one is refused without the usual wait. */
static gboolean use_write_ahead_log(Connection *self, GError **error) {
  const gint64 deadline = g_get_monotonic_time() + settings()->store_timeout * 1000;
  int status = SQLITE_OK;
  while ((status = sqlite3_exec(self->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
             SQLITE_BUSY &&
         g_get_monotonic_time() < deadline)
    g_usleep(g_random_int_range(1, 10) * G_TIME_SPAN_MILLISECOND);
  return status == SQLITE_OK || report(self, error);
}

static gboolean configure(Connection *self, gboolean may_create, GError **error) {
  sqlite3_busy_timeout(self->handle, (int)MIN(settings()->store_timeout, G_MAXINT));
  sqlite3_create_function(self->handle, "NOW_MS", 0, SQLITE_UTF8, self, now_in_milliseconds, NULL,
                          NULL);
  return (!may_create || use_write_ahead_log(self, error)) &&
         run(self,
             "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA case_sensitive_like = ON",
             error);
}

static gboolean create(const DbAddress *address, GError **error) {
  const int file = sqlite_file_make(sqlite_file_path(address->url), O_EXCL);
  if (file < 0)
    return errno == EEXIST || fail(error, ERROR_STORE, "%s", g_strerror(errno));
  close(file);
  return TRUE;
}

static DbConnection *open_connection(const DbAddress *address, GError **error) {
  Connection *self = g_new0(Connection, 1);
  const char *path = sqlite_file_path(address->url);
  const int flags =
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (address->may_create ? SQLITE_OPEN_CREATE : 0);
  if (address->may_create)
    sqlite_file_make_folder(path);
  if ((sqlite3_open_v2(path, &self->handle, flags, NULL) == SQLITE_OK || report(self, error)) &&
      configure(self, address->may_create, error))
    return &self->base;
  close_connection(&self->base);
  return NULL;
}

static gpointer prepare(DbConnection *connection, const char *sql, GError **error) {
  Connection *self = (Connection *)connection;
  sqlite3_stmt *statement = NULL;
  if (sqlite3_prepare_v2(self->handle, sql, -1, &statement, NULL) != SQLITE_OK)
    report(self, error);
  return statement;
}

static void finalize(gpointer statement) {
  sqlite3_finalize(statement);
}

static int bind_value(sqlite3_stmt *statement, int position, const DbValue *value) {
  switch (value->type) {
  case DB_INTEGER:
    return sqlite3_bind_int64(statement, position, value->integer);
  case DB_REAL:
    return sqlite3_bind_double(statement, position, value->real);
  case DB_TEXT:
    return sqlite3_bind_text(statement, position, value->text, (int)value->length, SQLITE_STATIC);
  case DB_BYTES:
    return sqlite3_bind_blob(statement, position, value->text, (int)value->length, SQLITE_STATIC);
  default:
    return sqlite3_bind_null(statement, position);
  }
}

static DbValue read_cell(sqlite3_stmt *statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
  case SQLITE_NULL:
    return db_null();
  case SQLITE_INTEGER:
    return db_from_integer(sqlite3_column_int64(statement, column));
  case SQLITE_FLOAT:
    return db_from_real(sqlite3_column_double(statement, column));
  default: {
    const char *bytes = sqlite3_column_blob(statement, column);
    return (DbValue){DB_TEXT, sqlite3_column_bytes(statement, column), .text = bytes};
  }
  }
}

static gboolean step_all(sqlite3_stmt *statement, DbValues values, DbRows *rows) {
  for (guint index = 0; index < values.count; index++)
    if (bind_value(statement, (int)index + 1, &values.items[index]) != SQLITE_OK)
      return FALSE;
  int status = 0;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW)
    for (int column = 0; column < sqlite3_column_count(statement); column++)
      db_rows_add_cell(rows, read_cell(statement, column));
  return status == SQLITE_DONE;
}

static gboolean execute(DbConnection *connection, gpointer statement, DbValues values,
                        DbRows **rows, guint64 *matched, GError **error) {
  Connection *self = (Connection *)connection;
  g_assert(values.count == (guint)sqlite3_bind_parameter_count(statement));
  gboolean writes_alone = !self->is_writer && !sqlite3_stmt_readonly(statement);
  if (writes_alone && !become_writer(self, error))
    return FALSE;
  self->statement_time = g_get_real_time() / 1000;
  g_autoptr(DbRows) result =
      db_rows_new_draining(sqlite3_column_count(statement), connection->drain);
  gboolean done = step_all(statement, values, result) || report(self, error);
  *matched = sqlite3_changes(self->handle);
  sqlite3_reset(statement);
  if (writes_alone)
    stop_writing(self);
  if (done && rows != NULL)
    *rows = g_steal_pointer(&result);
  return done;
}

static gboolean begin(DbConnection *connection, DbTransactionKind kind, GError **error) {
  Connection *self = (Connection *)connection;
  if (kind == DB_SNAPSHOT)
    return run(self, "BEGIN", error);
  if (become_writer(self, error) && run(self, "BEGIN IMMEDIATE", error))
    return TRUE;
  stop_writing(self);
  return FALSE;
}

static void rollback(DbConnection *connection) {
  Connection *self = (Connection *)connection;
  if (!sqlite3_get_autocommit(self->handle) && !run(self, "ROLLBACK", NULL))
    connection->broken = TRUE;
  stop_writing(self);
}

static gboolean commit(DbConnection *connection, GError **error) {
  Connection *self = (Connection *)connection;
  gboolean committed = run(self, "COMMIT", error);
  /* Written but not synced: recovery after a crash may yet find the transaction whole. */
  if (!committed && sqlite3_extended_errcode(self->handle) == SQLITE_IOERR_FSYNC)
    error_recast(error, ERROR_STORE, ERROR_OUTCOME_UNKNOWN);
  rollback(connection);
  return committed;
}

const DbDriver db_sqlite_driver = {
    .scheme = "sqlite",
    .single_writer = TRUE,
    .dialect = &db_sqlite_dialect,
    .describe = describe,
    .create = create,
    .connect = open_connection,
    .disconnect = close_connection,
    .prepare = prepare,
    .finalize = finalize,
    .execute = execute,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
};
