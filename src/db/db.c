#include "db/db.h"

#include "base/counters.h"
#include "base/error.h"
#include "config/settings.h"
#include "db/pool_private.h"
#include "db/shares.h"

struct Db {
  DbPool *pool;
  DbConnection *connection;
  gboolean in_transaction;
  gboolean has_written;
  gboolean urgent;
  gboolean is_crowded;
  gboolean expects_few_rows;
  gboolean keeps_connection;
  const DbDrain *drain;
  WriteQueue queue;
  /* Why queued writes were lost. Whoever made them was told that they would be done, so from then
   * on the transaction can only be rolled back. */
  GError *lost_writes;

  /* Zeroed if it keeps to no share. */
  DbTurn turn;
  DbPlace place;
  gboolean is_impatient;
  gboolean was_turned_back;
  /* An attempt that has left something in the database must not be turned back. */
  gboolean has_committed;
};

Db *db_new(DbPool *pool) {
  Db *self = g_new0(Db, 1);
  self->pool = pool;
  return self;
}

Db *db_new_in_turn(DbPool *pool, DbTurn turn) {
  Db *self = db_new(pool);
  self->turn = turn;
  return self;
}

gboolean db_was_turned_back(const Db *self) {
  return self->was_turned_back;
}

Db *db_new_urgent(DbPool *pool) {
  Db *self = db_new(pool);
  self->urgent = TRUE;
  return self;
}

Db *db_new_with_session(DbPool *pool) {
  Db *self = db_new(pool);
  self->keeps_connection = TRUE;
  return self;
}

Db *db_new_beside(Db *other) {
  return db_new_urgent(other->pool);
}

Db *db_new_as_patient_as(Db *other) {
  Db *self = db_new_beside(other);
  self->is_impatient = other->is_impatient;
  return self;
}

gboolean db_is_impatient(const Db *self) {
  return self->is_impatient;
}

void db_turn_back_if_impatient(Db *self) {
  self->was_turned_back |= self->is_impatient;
}

static void give_back_connection(Db *self) {
  if (self->connection == NULL)
    return;
  if (self->in_transaction)
    self->connection->driver->rollback(self->connection);
  self->in_transaction = FALSE;
  self->was_turned_back |= self->connection->refused_to_wait;
  self->connection->refused_to_wait = FALSE;
  if (!self->keeps_connection)
    db_pool_release(self->pool, g_steal_pointer(&self->connection));
}

static void leave_share(Db *self) {
  db_place_leave(&self->place);
  self->is_impatient = FALSE;
}

void db_release(Db *self) {
  write_queue_clear(&self->queue);
  g_clear_error(&self->lost_writes);
  give_back_connection(self);
  leave_share(self);
}

void db_discard_connection(Db *self) {
  if (self->connection != NULL)
    self->connection->broken = TRUE;
  db_release(self);
}

void db_step_aside(Db *self) {
  g_assert(self->in_transaction);
  db_pool_set_aside(self->pool, self->connection);
  leave_share(self);
  self->connection->is_impatient = FALSE;
}

void db_free(Db *self) {
  db_release(self);
  if (self->keeps_connection) {
    self->keeps_connection = FALSE;
    db_discard_connection(self);
  }
  g_free(self);
}

DbPool *db_pool(const Db *self) {
  return self->pool;
}

gboolean db_has_table(const Db *self, const char *table) {
  return db_layout_has_table(db_pool_layout(self->pool), table);
}

gboolean db_has_lateral_joins(const Db *self) {
  return db_pool_driver(self->pool)->dialect->unpack_row != NULL;
}

DbRows *db_unpack_row(const Db *self, const char *text) {
  return db_pool_driver(self->pool)->dialect->unpack_row(text);
}

const DbColumn *db_column(const Db *self, const char *name) {
  return db_layout_column(db_pool_layout(self->pool), name);
}

const char *db_comparable(const Db *self, const char *column, const char *text) {
  if (text == NULL || g_str_is_ascii(text))
    return text;
  return db_column_has_characters(db_column(self, column), text) ? text : NULL;
}

static gboolean take_connection(Db *self, GError **error) {
  if (self->connection == NULL)
    self->connection = db_pool_acquire(self->pool, self->urgent, error);
  if (self->connection == NULL)
    return FALSE;
  self->connection->layout = db_pool_layout(self->pool);
  self->connection->is_impatient = self->is_impatient;
  self->connection->expects_few_rows = self->expects_few_rows;
  self->connection->drain = self->drain;
  return TRUE;
}

static gboolean enter_share(Db *self, DbShare share, GError **error) {
  if (self->turn.began == 0 || self->place.is_held ||
      db_place_try(&self->place, share, self->turn.reading))
    return TRUE;
  const gboolean writes = share == DB_SHARE_OF_WRITES;
  if (writes && self->has_committed)
    return TRUE;
  give_back_connection(self);
  /* Where there is one writer at a time, no write can pass one that is stuck. */
  const gboolean may_pass = writes && !db_pool_is_embedded(self->pool);
  const gint64 deadline =
      g_get_monotonic_time() + settings()->store_timeout * G_TIME_SPAN_MILLISECOND;
  const DbPlaceWait wait = {self->turn.began, deadline,
                            may_pass ? self->turn.patient_until : deadline};
  if (db_place_await(&self->place, share, self->turn.reading, wait))
    return TRUE;
  self->is_impatient = may_pass;
  return may_pass ||
         fail(error, ERROR_STORE,
              "No connection to the database came free in time (store.pool-size, store.timeout)");
}

static gboolean begin(Db *self, DbTransactionKind kind, GError **error) {
  g_assert(!self->in_transaction);
  if (!enter_share(self, kind == DB_WRITE ? DB_SHARE_OF_WRITES : DB_SHARE_OF_READS, error))
    return FALSE;
  if (!take_connection(self, error))
    return FALSE;
  counter_increment(COUNTER_STATEMENTS);
  self->has_written = FALSE;
  self->is_crowded = FALSE;
  self->in_transaction = self->connection->driver->begin(self->connection, kind, error);
  return self->in_transaction;
}

gboolean db_begin(Db *self, GError **error) {
  return begin(self, DB_WRITE, error);
}

gboolean db_is_crowded(Db *self) {
  return self->is_crowded |= db_pool_is_crowded(self->pool);
}

/* A pooler says nothing while it has no backend. Once a statement is answered, one is ours. */
static gboolean await_backend(Db *self, GError **error) {
  enum { PATIENCE = 500 };
  self->connection->patience = PATIENCE;
  g_autoptr(DbRows) rows = db_query(self, error, "SELECT 1");
  self->connection->patience = 0;
  if (rows == NULL)
    db_pool_note_crowding(self->pool);
  return rows != NULL;
}

gboolean db_begin_beside(Db *self, GError **error) {
  if (db_pool_is_crowded(self->pool))
    return fail(error, ERROR_RETRY, "The database's pooler has no connection to spare");
  return db_begin(self, error) && (!self->connection->has_pooler || await_backend(self, error));
}

gboolean db_begin_snapshot(Db *self, GError **error) {
  return begin(self, DB_SNAPSHOT, error);
}

gboolean db_failed_on_duplicate(const Db *self) {
  return self->lost_writes == NULL && self->connection != NULL &&
         self->connection->last_failure == DB_FAILURE_EXISTS;
}

gboolean db_has_queued_writes(const Db *self) {
  return self->queue.statements != NULL;
}

void db_explain_last_write(Db *self, WriteRerun rerun) {
  write_queue_set_rerun(&self->queue, rerun);
}

static gboolean run_again(Db *self, const WriteQueue *writes, guint index, GError **error) {
  const Sql *sql = writes->statements->pdata[index];
  const WriteRerun *rerun = &g_array_index(writes->reruns, WriteRerun, index);
  if (rerun->run != NULL)
    return rerun->run(rerun->data, error);
  return db_connection_run(self->connection, sql->text->str, sql_values(sql), NULL, NULL, error);
}

/* A driver does not say which of the writes a key refused. The transaction will be rolled back
 * anyway, so each runs again, alone. Those that had been done are refused as exact repeats. Any
 * other failure may have ended the transaction, so nothing may follow it. */
static GError *find_clash(Db *self, const WriteQueue *writes) {
  for (guint index = 0; index < writes->statements->len; index++) {
    g_autoptr(GError) failure = NULL;
    if (run_again(self, writes, index, &failure))
      continue;
    if (error_is(failure, ERROR_META))
      return g_steal_pointer(&failure);
    if (!db_failed_on_duplicate(self))
      return NULL;
  }
  return NULL;
}

/* Gives the reason why they are lost, or NULL. */
static GError *send_writes(Db *self, const WriteQueue *writes) {
  g_autoptr(GError) failure = NULL;
  self->connection->layout = db_pool_layout(self->pool);
  if (self->connection->driver->execute_all(self->connection, writes->statements, &failure))
    return NULL;
  const gboolean may_clash = self->connection->driver->dialect->unique_keys_query != NULL;
  GError *clash = may_clash && db_failed_on_duplicate(self) ? find_clash(self, writes) : NULL;
  return clash != NULL ? clash : g_steal_pointer(&failure);
}

gboolean db_flush(Db *self, GError **error) {
  WriteQueue writes = write_queue_take(&self->queue);
  if (self->lost_writes == NULL && writes.statements != NULL)
    self->lost_writes = send_writes(self, &writes);
  write_queue_clear(&writes);
  if (self->lost_writes != NULL)
    g_propagate_error(error, g_error_copy(self->lost_writes));
  return self->lost_writes == NULL;
}

gboolean db_commit(Db *self, GError **error) {
  g_assert(self->in_transaction);
  /* A COMMIT whose answer is lost leaves a doubt, and a ROLLBACK does not. */
  if (!self->has_written) {
    db_release(self);
    return TRUE;
  }
  if (!db_flush(self, error)) {
    db_release(self);
    return FALSE;
  }
  counter_increment(COUNTER_STATEMENTS);
  self->in_transaction = FALSE;
  gboolean committed = self->connection->driver->commit(self->connection, error);
  self->has_committed |= committed;
  /* What follows a commit is file work or waiting, which must not hold a connection. */
  db_release(self);
  return committed;
}

gboolean db_has_written(const Db *self) {
  return self->has_written;
}

gboolean db_in_transaction(const Db *self) {
  return self->in_transaction;
}

static gboolean run(Db *self, const char *sql, DbValues values, DbRows **rows, guint64 *matched,
                    GError **error) {
  if (!db_flush(self, error) || !take_connection(self, error))
    return FALSE;
  return db_connection_run(self->connection, sql, values, rows, matched, error);
}

static gboolean can_queue(const Db *self) {
  return self->in_transaction && self->connection->driver->execute_all != NULL &&
         self->lost_writes == NULL;
}

static gboolean enqueue(Db *self, const char *sql, DbValues values, GError **error) {
  if (write_queue_add(&self->queue, sql, values))
    return TRUE;
  if (!db_flush(self, error))
    return FALSE;
  return write_queue_add(&self->queue, sql, values) || run(self, sql, values, NULL, NULL, error);
}

static gboolean write_alone(Db *self, const char *sql, DbValues values, guint64 *matched,
                            GError **error) {
  const gboolean done =
      enter_share(self, DB_SHARE_OF_WRITES, error) && run(self, sql, values, NULL, matched, error);
  leave_share(self);
  self->has_committed |= done;
  return done;
}

DbRows *db_query_values(Db *self, const char *sql, DbValues values, GError **error) {
  DbRows *rows = NULL;
  if (self->turn.reading != NULL && !self->in_transaction &&
      !enter_share(self, DB_SHARE_OF_READS, error))
    return NULL;
  return run(self, sql, values, &rows, NULL, error) ? rows : NULL;
}

DbRows *db_query_few(Db *self, const char *sql, DbValues values, GError **error) {
  self->expects_few_rows = TRUE;
  DbRows *rows = db_query_values(self, sql, values, error);
  self->expects_few_rows = FALSE;
  return rows;
}

gboolean db_query_in_pieces(Db *self, const char *sql, DbDrain drain, GError **error) {
  self->drain = &drain;
  g_autoptr(DbRows) last = db_query(self, error, sql);
  self->drain = NULL;
  if (self->connection != NULL)
    self->connection->drain = NULL;
  if (last != NULL)
    drain.take(last, drain.data);
  return last != NULL;
}

gboolean db_execute_values(Db *self, const char *sql, DbValues values, guint64 *matched,
                           GError **error) {
  self->has_written = TRUE;
  if (!self->in_transaction)
    return write_alone(self, sql, values, matched, error);
  if (matched == NULL && can_queue(self))
    return enqueue(self, sql, values, error);
  return run(self, sql, values, NULL, matched, error);
}

gboolean db_execute_native(Db *self, const char *sql, GError **error) {
  self->has_written = TRUE;
  if (!db_flush(self, error) || !take_connection(self, error))
    return FALSE;
  return db_connection_run_native(self->connection, sql, NULL, error);
}

DbRows *db_query_native(Db *self, const char *sql, GError **error) {
  DbRows *rows = NULL;
  if (!db_flush(self, error) || !take_connection(self, error))
    return NULL;
  return db_connection_run_native(self->connection, sql, &rows, error) ? rows : NULL;
}

static GPtrArray *statements_of_hold(const Db *self, const DbHold *hold) {
  GPtrArray *statements = sql_list_new();
  const gboolean says_no_wait = self->is_impatient && self->connection->holds_must_say_no_wait;
  db_pool_driver(self->pool)->dialect->hold(hold, says_no_wait, statements);
  return statements;
}

DbRows *db_hold(Db *self, const DbHold *hold, GError **error) {
  g_autoptr(GPtrArray) statements = statements_of_hold(self, hold);
  g_autoptr(DbRows) first = NULL;
  for (guint index = 0; index < statements->len;) {
    const Sql *sql = statements->pdata[index];
    g_autoptr(DbRows) rows = db_query_values(self, sql->text->str, sql_values(sql), error);
    if (rows == NULL)
      return NULL;
    index += first == NULL || db_rows_count(rows) == 0;
    if (first == NULL)
      first = g_steal_pointer(&rows);
  }
  return g_steal_pointer(&first);
}

gboolean db_hold_unread(Db *self, const DbHold *hold, GError **error) {
  g_autoptr(GPtrArray) statements = statements_of_hold(self, hold);
  for (guint index = 0; index < statements->len; index++) {
    const Sql *sql = statements->pdata[index];
    if (!db_execute_values(self, sql->text->str, sql_values(sql), NULL, error))
      return FALSE;
  }
  return TRUE;
}

gboolean db_is_answering(Db *self, GError **error) {
  g_autoptr(DbRows) rows = db_query(self, error, "SELECT VERSION FROM ICELATCH_FORMAT");
  return rows != NULL;
}

gboolean db_is_forbidden(Db *self, const char *sql) {
  if (!take_connection(self, NULL))
    return FALSE;
  gpointer statement = db_connection_prepare(self->connection, sql, NULL);
  const DbDriver *driver = self->connection->driver;
  const gboolean is_allowed = statement != NULL && (driver->rehearse == NULL ||
                                                    driver->rehearse(self->connection, statement));
  if (statement != NULL)
    driver->finalize(statement);
  const gboolean is_forbidden =
      !is_allowed && self->connection->last_failure == DB_FAILURE_FORBIDDEN;
  if (self->connection->broken)
    db_release(self);
  return is_forbidden;
}

gboolean db_take_integer(DbRows *rows, gint64 *value) {
  if (rows == NULL)
    return FALSE;
  *value = db_next(rows) ? db_integer(rows, 0) : 0;
  db_rows_free(rows);
  return TRUE;
}

GPtrArray *db_take_texts(DbRows *rows) {
  if (rows == NULL)
    return NULL;
  GPtrArray *texts = g_ptr_array_new_full(db_rows_count(rows), g_free);
  while (db_next(rows))
    if (!db_is_null(rows, 0))
      g_ptr_array_add(texts, g_strdup(db_text(rows, 0)));
  db_rows_free(rows);
  return texts;
}

GArray *db_take_ids(DbRows *rows) {
  if (rows == NULL)
    return NULL;
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(gint64));
  while (db_next(rows))
    if (!db_is_null(rows, 0))
      g_array_append_vals(ids, &(gint64){db_integer(rows, 0)}, 1);
  db_rows_free(rows);
  return ids;
}
