#include "db/driver.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "db/connection.h"
#include "db/postgres/postgres_connect.h"
#include "db/postgres/postgres_create.h"
#include "db/postgres/postgres_dialect.h"
#include "db/postgres/postgres_pipeline.h"
#include "db/postgres/postgres_session.h"

typedef struct {
  DbConnection base;
  PostgresPipeline pipeline;
  PostgresHost host;
  char *search_path;
  PostgresWaits session_waits;
  PostgresWaits waits;
  /* A transaction is begun only with its first statement, in the same round trip. */
  const char *must_begin;
  gboolean has_begun;
  /* Statements are sent, and execute_all reads their answers. */
  gboolean is_gathering;
  /* Statements that were named below this number are no longer known to the server. */
  guint64 first_name;
  guint64 next_name;
  gboolean must_forget_names;
  gboolean has_named_in_pipeline;
} Connection;

typedef struct {
  Connection *connection;
  char *text;
  gboolean has_run;
  /* 0 until it is prepared under a name. */
  guint64 name;
} Statement;

static gboolean send_values(Connection *self, const char *text, const char *name, DbValues values,
                            GError **error) {
  g_auto(PostgresParameters) bound = {0};
  if (!postgres_parameters_init(&bound, values, error))
    return FALSE;
  PGconn *handle = self->pipeline.handle;
  const int count = (int)values.count;
  postgres_pipeline_count(&self->pipeline,
                          name != NULL ? PQsendQueryPrepared(handle, name, count, bound.values,
                                                             bound.lengths, bound.formats, 0)
                                       : PQsendQueryParams(handle, text, count, NULL, bound.values,
                                                           bound.lengths, bound.formats, 0));
  return TRUE;
}

static void send_text(Connection *self, const char *text) {
  send_values(self, text, NULL, (DbValues){0}, NULL);
}

static void send_settings(Connection *self, PostgresWaits waits, gboolean is_local) {
  g_autoptr(Sql) sql = postgres_session_settings(waits, self->search_path, is_local);
  send_values(self, sql->text->str, NULL, sql_values(sql), NULL);
  self->waits = waits;
}

/* What must come before a round trip's statements. The isolation level has to be first. */
static void send_preamble(Connection *self) {
  if (!self->has_begun)
    self->waits = self->session_waits;
  if (self->must_begin != NULL) {
    send_text(self, g_steal_pointer(&self->must_begin));
    self->has_begun = TRUE;
  }
  const PostgresWaits wanted = {settings()->store_timeout, self->base.is_impatient};
  if (wanted.timeout != self->waits.timeout || wanted.is_impatient != self->waits.is_impatient)
    send_settings(self, wanted, TRUE);
  if (self->must_forget_names) {
    send_text(self, "deallocate all");
    self->first_name = self->next_name;
    self->must_forget_names = FALSE;
  }
}

/* A plan that is kept does not know the values, so it compares each row with a whole list. */
static gboolean searches_long_list(const Statement *statement, DbValues values) {
  enum { LONGEST_KEPT = 64 };
  return values.count > LONGEST_KEPT && !g_str_has_prefix(statement->text, "INSERT ");
}

/* Many statements run only once, so a name comes with the second run. Behind a pooler, the next
 * transaction may have a backend that does not know it. */
static gboolean send_statement(Connection *self, Statement *statement, DbValues values,
                               GError **error) {
  const gboolean is_named =
      statement->has_run && !self->base.has_pooler && !searches_long_list(statement, values);
  statement->has_run = TRUE;
  if (!is_named)
    return send_values(self, statement->text, NULL, values, error);
  const gboolean is_known = statement->name >= self->first_name;
  if (!is_known)
    statement->name = self->next_name++;
  char name[32];
  g_snprintf(name, sizeof name, "s%" G_GUINT64_FORMAT, statement->name);
  if (!is_known) {
    postgres_pipeline_count(&self->pipeline,
                            PQsendPrepare(self->pipeline.handle, name, statement->text, 0, NULL));
    self->has_named_in_pipeline = TRUE;
  }
  return send_values(self, NULL, name, values, error);
}

static gboolean await_answer(Connection *self, PostgresAnswer *answer) {
  const gint64 patience = self->base.patience > 0 ? self->base.patience : settings()->store_timeout;
  const gboolean done = postgres_pipeline_finish(&self->pipeline, patience, answer);
  self->base.broken |= self->pipeline.failure.message != NULL;
  /* The server may have passed over a statement that was to get a name. */
  self->must_forget_names |= !done && self->has_named_in_pipeline;
  self->has_named_in_pipeline = FALSE;
  return done;
}

static gboolean finish(Connection *self, guint64 *matched, GError **error) {
  g_auto(PostgresAnswer) answer = {0};
  if (!await_answer(self, &answer))
    return postgres_failure_report(&answer.failure, &self->base, error);
  if (matched != NULL)
    *matched = answer.matched;
  return TRUE;
}

/* The connection is closed, so what was sent before is never committed. */
static gboolean abandon(Connection *self) {
  postgres_pipeline_count(&self->pipeline, FALSE);
  self->base.broken = TRUE;
  self->base.last_failure = DB_FAILURE_OTHER;
  return FALSE;
}

/* A pooler gives its clients process ids of its own making. Asking takes one of its backends, so
 * one that was seen is remembered. */
static gboolean detect_pooler(Connection *self, const char *url, GError **error) {
  static guint url_with_pooler;
  self->base.has_pooler = settings()->store_pooled == CHOICE_TRUE ||
                          (settings()->store_pooled == CHOICE_AUTO &&
                           (guint)g_atomic_int_get(&url_with_pooler) == g_str_hash(url));
  if (self->base.has_pooler || settings()->store_pooled == CHOICE_FALSE)
    return TRUE;
  g_autoptr(DbRows) rows = NULL;
  send_text(self, "select pg_backend_pid()");
  postgres_pipeline_want_rows(&self->pipeline, &rows, TRUE, NULL);
  if (!finish(self, NULL, error))
    return FALSE;
  self->base.has_pooler = db_next(rows) && db_int(rows, 0) != PQbackendPID(self->pipeline.handle);
  if (self->base.has_pooler)
    g_atomic_int_set(&url_with_pooler, g_str_hash(url));
  return TRUE;
}

static gboolean configure(Connection *self, const char *url, GError **error) {
  if (!detect_pooler(self, url, error))
    return FALSE;
  if (self->base.has_pooler)
    return TRUE;
  self->session_waits = (PostgresWaits){.timeout = settings()->store_timeout};
  send_settings(self, self->session_waits, FALSE);
  return finish(self, NULL, error);
}

static void close_connection(DbConnection *connection) {
  Connection *self = (Connection *)connection;
  postgres_pipeline_clear(&self->pipeline);
  g_free(self->search_path);
  g_free(self);
}

static DbConnection *open_connection(const DbAddress *address, GError **error) {
  g_autoptr(PostgresUrl) parts = postgres_url_of(address, error);
  PostgresHost host = {0};
  PGconn *handle = parts != NULL ? postgres_connect(parts, &host, error) : NULL;
  if (handle == NULL)
    return NULL;
  Connection *self = g_new(Connection, 1);
  *self = (Connection){.pipeline.handle = handle,
                       .host = host,
                       .search_path = g_steal_pointer(&parts->search_path),
                       .first_name = 1,
                       .next_name = 1};
  if (configure(self, address->url, error))
    return &self->base;
  close_connection(&self->base);
  return NULL;
}

static gpointer prepare(DbConnection *connection, const char *sql, GError **error) {
  return g_memdup2(&(Statement){(Connection *)connection, .text = g_strdup(sql)},
                   sizeof(Statement));
}

/* Named statements are let go only all at once. */
static void finalize(gpointer data) {
  Statement *statement = data;
  statement->connection->must_forget_names |= statement->name > 0;
  g_free(statement->text);
  g_free(statement);
}

static gboolean check_host(Connection *self, GError **error) {
  if (!postgres_host_was_left(self->host))
    return TRUE;
  abandon(self);
  return fail(error, ERROR_RETRY, "PostgreSQL: another host has taken over");
}

static gboolean is_definition(const Statement *statement) {
  return g_str_has_prefix(statement->text, "CREATE ");
}

static gboolean execute(DbConnection *connection, gpointer statement, DbValues values,
                        DbRows **rows, guint64 *matched, GError **error) {
  Connection *self = (Connection *)connection;
  if (!check_host(self, error))
    return FALSE;
  if (!self->is_gathering)
    send_preamble(self);
  /* The first schema of the search path may be the user's own, where other users would not look. */
  if (is_definition(statement))
    send_text(self, "select set_config('search_path', relnamespace::regnamespace::text, true)"
                    " from pg_class where oid = to_regclass('\"TBLS\"')");
  if (!send_statement(self, statement, values, error))
    return abandon(self);
  if (rows != NULL)
    postgres_pipeline_want_rows(&self->pipeline, rows, connection->expects_few_rows,
                                connection->drain);
  if (self->is_gathering || finish(self, matched, error))
    return TRUE;
  if (rows != NULL)
    g_clear_pointer(rows, db_rows_free);
  return FALSE;
}

static gboolean execute_all(DbConnection *connection, const DbStatements *statements,
                            GError **error) {
  Connection *self = (Connection *)connection;
  send_preamble(self);
  self->is_gathering = TRUE;
  const gboolean is_sent = db_connection_run_each(connection, statements, error);
  self->is_gathering = FALSE;
  return is_sent && finish(self, NULL, error);
}

static gboolean begin(DbConnection *connection, DbTransactionKind kind, GError **error) {
  ((Connection *)connection)->must_begin = kind == DB_WRITE
                                               ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                               : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
  return TRUE;
}

/* Whether the server knows of the transaction. */
static gboolean leave_transaction(Connection *self) {
  const gboolean has_begun = self->has_begun;
  self->must_begin = NULL;
  self->has_begun = FALSE;
  return has_begun;
}

static void rollback(DbConnection *connection) {
  Connection *self = (Connection *)connection;
  if (!leave_transaction(self) || connection->broken)
    return;
  send_text(self, "ROLLBACK");
  connection->broken |= !finish(self, NULL, NULL);
}

static gboolean commit(DbConnection *connection, GError **error) {
  Connection *self = (Connection *)connection;
  if (!leave_transaction(self))
    return TRUE;
  if (!check_host(self, error))
    return FALSE;
  if (connection->broken)
    return fail(error, ERROR_RETRY, "PostgreSQL: the connection was lost before the commit");
  g_auto(PostgresAnswer) answer = {0};
  send_text(self, "COMMIT");
  const gboolean is_answered = await_answer(self, &answer);
  if (answer.has_committed)
    return TRUE;
  if (is_answered)
    return fail(error, ERROR_STORE, "PostgreSQL rolled the change back, after an earlier error");
  connection->broken = TRUE;
  if (postgres_failure_proves_rollback(&answer.failure))
    return postgres_failure_report(&answer.failure, connection, error);
  return fail(error, ERROR_OUTCOME_UNKNOWN, "%s", answer.failure.message);
}

/* Privileges are checked only when a statement starts to run, which EXPLAIN does too. */
static gboolean rehearse(DbConnection *connection, gpointer data) {
  Statement *statement = data;
  g_autofree char *explanation = g_strconcat("explain ", statement->text, NULL);
  Statement explained = {statement->connection, .text = explanation};
  const DbValues nulls = {&(DbValue){DB_NULL}, strstr(explanation, "$1") != NULL};
  begin(connection, DB_WRITE, NULL);
  const gboolean done = execute(connection, is_definition(statement) ? statement : &explained,
                                nulls, NULL, NULL, NULL);
  rollback(connection);
  return done;
}

static GPtrArray *widening_statements(struct Db *db, const GPtrArray *columns, GError **error) {
  return columns->len == 0
             ? text_list_new()
             : fail_null(error, ERROR_STORE,
                         "a PostgreSQL database cannot change its encoding. Dump it with pg_dump, "
                         "and restore it into one that was created with ENCODING 'UTF8'");
}

const DbDriver db_postgres_driver = {
    .scheme = "postgresql",
    .other_scheme = "postgres",
    .dialect = &db_postgres_dialect,
    .describe = postgres_url_describe,
    .create = postgres_create_database,
    .connect = open_connection,
    .disconnect = close_connection,
    .prepare = prepare,
    .finalize = finalize,
    .rehearse = rehearse,
    .execute = execute,
    .execute_all = execute_all,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .widening_statements = widening_statements,
};
