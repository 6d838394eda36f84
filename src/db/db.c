#include "db/db.h"

#include "base/counters.h"
#include "base/error.h"
#include "config/settings.h"
#include "db/db_private.h"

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

void db_leave_share(Db *self) {
  db_place_leave(&self->place);
  self->is_impatient = FALSE;
}

void db_release(Db *self) {
  write_queue_clear(&self->queue);
  foresight_clear(&self->foresight);
  g_clear_error(&self->lost_writes);
  give_back_connection(self);
  db_leave_share(self);
}

void db_discard_connection(Db *self) {
  if (self->connection != NULL)
    self->connection->broken = TRUE;
  db_release(self);
}

void db_step_aside(Db *self) {
  g_assert(self->in_transaction);
  db_pool_set_aside(self->pool, self->connection);
  db_leave_share(self);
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

gboolean db_take_connection(Db *self, GError **error) {
  if (self->connection == NULL)
    self->connection = db_pool_acquire(self->pool, self->urgent, error);
  if (self->connection == NULL)
    return FALSE;
  self->connection->layout = db_pool_layout(self->pool);
  self->connection->is_impatient = self->is_impatient;
  return TRUE;
}

gboolean db_enter_share(Db *self, DbShare share, GError **error) {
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
  if (!db_enter_share(self, kind == DB_WRITE ? DB_SHARE_OF_WRITES : DB_SHARE_OF_READS, error))
    return FALSE;
  if (!db_take_connection(self, error))
    return FALSE;
  counter_increment(COUNTER_STATEMENTS);
  foresight_drop_answers(&self->foresight);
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

gboolean db_is_answering(Db *self, GError **error) {
  g_autoptr(DbRows) rows = db_query(self, error, "SELECT VERSION FROM ICELATCH_FORMAT");
  return rows != NULL;
}

gboolean db_is_forbidden(Db *self, const char *sql) {
  if (!db_take_connection(self, NULL))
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
