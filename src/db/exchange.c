/* Sending a Db's statements, in as few round trips as their order allows. */
#include "db/db.h"

#include "base/error.h"
#include "db/db_private.h"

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

static GError *explain_loss(Db *self, const WriteQueue *writes, const GError *failure) {
  const gboolean may_clash = self->connection->driver->dialect->unique_keys_query != NULL;
  GError *clash = may_clash && db_failed_on_duplicate(self) ? find_clash(self, writes) : NULL;
  return clash != NULL ? clash : g_error_copy(failure);
}

static gboolean fail_if_lost(const Db *self, GError **error) {
  if (self->lost_writes != NULL)
    g_propagate_error(error, g_error_copy(self->lost_writes));
  return self->lost_writes == NULL;
}

static gboolean send_batch(Db *self, const DbStatements *batch, GError **error) {
  if (!db_take_connection(self, error))
    return FALSE;
  const DbDriver *driver = self->connection->driver;
  return (driver->execute_all != NULL ? driver->execute_all
                                      : db_connection_run_each)(self->connection, batch, error);
}

/* The queued writes, and then the questions. */
static gboolean exchange(Db *self, DbQuestion *questions, guint count, GError **error) {
  if (self->lost_writes != NULL || (self->queue.statements == NULL && count == 0))
    return fail_if_lost(self, error);
  WriteQueue writes = write_queue_take(&self->queue);
  const DbStatements batch = {writes.statements != NULL ? (Sql **)writes.statements->pdata : NULL,
                              writes.statements != NULL ? writes.statements->len : 0, questions,
                              count};
  g_autoptr(GError) failure = NULL;
  const gboolean done = send_batch(self, &batch, &failure);
  if (!done && batch.write_count > 0)
    self->lost_writes = explain_loss(self, &writes, failure);
  write_queue_clear(&writes);
  if (!done && fail_if_lost(self, error))
    g_propagate_error(error, g_steal_pointer(&failure));
  return done;
}

gboolean db_flush(Db *self, GError **error) {
  return exchange(self, NULL, 0, error);
}

/* Adds those that were foreseen, and keeps their answers. */
static gboolean ask(Db *self, GArray *questions, GError **error) {
  const guint asked = questions->len;
  g_autoptr(GPtrArray) foreseen = foresight_add_questions(&self->foresight, questions);
  if (!exchange(self, (DbQuestion *)questions->data, questions->len, error))
    return FALSE;
  for (guint index = 0; foreseen != NULL && index < foreseen->len; index++)
    foresight_keep_answer(
        &self->foresight, foreseen->pdata[index],
        g_steal_pointer(&g_array_index(questions, DbQuestion, asked + index).rows));
  return TRUE;
}

static void question_clear(gpointer question) {
  g_clear_pointer(&((DbQuestion *)question)->rows, db_rows_free);
}

static GArray *questions_new(void) {
  GArray *questions = g_array_new(FALSE, FALSE, sizeof(DbQuestion));
  g_array_set_clear_func(questions, question_clear);
  return questions;
}

static DbRows *query(Db *self, DbQuestion question, GError **error) {
  DbRows *foreseen = foresight_take_answer(&self->foresight, question.sql, question.values);
  if (foreseen != NULL)
    return foreseen;
  if (self->turn.reading != NULL && !self->in_transaction &&
      !db_enter_share(self, DB_SHARE_OF_READS, error))
    return NULL;
  g_autoptr(GArray) questions = g_array_append_val(questions_new(), question);
  return ask(self, questions, error)
             ? g_steal_pointer(&g_array_index(questions, DbQuestion, 0).rows)
             : NULL;
}

DbRows *db_query_values(Db *self, const char *sql, DbValues values, GError **error) {
  return query(self, (DbQuestion){.sql = sql, .values = values}, error);
}

DbRows *db_query_few(Db *self, const char *sql, DbValues values, GError **error) {
  return query(self, (DbQuestion){.sql = sql, .values = values, .expects_few_rows = TRUE}, error);
}

void db_foresee(Db *self, const Sql *sql, DbResultSize size) {
  if (db_pool_driver(self->pool)->execute_all != NULL)
    foresight_add(&self->foresight, sql, size == DB_FEW_ROWS);
}

/* For a statement that must have a round trip to itself. */
static gboolean make_way(Db *self, GError **error) {
  return db_flush(self, error) && db_take_connection(self, error);
}

gboolean db_query_in_pieces(Db *self, const char *sql, DbDrain drain, GError **error) {
  if (!make_way(self, error))
    return FALSE;
  g_autoptr(DbRows) last = NULL;
  self->connection->drain = &drain;
  const gboolean done = db_connection_run(self->connection, sql, (DbValues){0}, &last, NULL, error);
  self->connection->drain = NULL;
  if (done)
    drain.take(last, drain.data);
  return done;
}

DbRows *db_query_native(Db *self, const char *sql, GError **error) {
  DbRows *rows = NULL;
  return make_way(self, error) && db_connection_run_native(self->connection, sql, &rows, error)
             ? rows
             : NULL;
}

static void note_write(Db *self) {
  self->has_written = TRUE;
  foresight_drop_answers(&self->foresight);
}

static gboolean write_now(Db *self, const char *sql, DbValues values, guint64 *matched,
                          GError **error) {
  return make_way(self, error) &&
         db_connection_run(self->connection, sql, values, NULL, matched, error);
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
  return write_queue_add(&self->queue, sql, values) || write_now(self, sql, values, NULL, error);
}

static gboolean write_alone(Db *self, const char *sql, DbValues values, guint64 *matched,
                            GError **error) {
  const gboolean done = db_enter_share(self, DB_SHARE_OF_WRITES, error) &&
                        write_now(self, sql, values, matched, error);
  db_leave_share(self);
  self->has_committed |= done;
  return done;
}

gboolean db_execute_values(Db *self, const char *sql, DbValues values, guint64 *matched,
                           GError **error) {
  note_write(self);
  if (!self->in_transaction)
    return write_alone(self, sql, values, matched, error);
  if (matched == NULL && can_queue(self))
    return enqueue(self, sql, values, error);
  return write_now(self, sql, values, matched, error);
}

gboolean db_execute_native(Db *self, const char *sql, GError **error) {
  note_write(self);
  return make_way(self, error) && db_connection_run_native(self->connection, sql, NULL, error);
}

static void add_statements_of_hold(const Db *self, const DbHold *hold, GPtrArray *statements) {
  const gboolean says_no_wait = self->is_impatient && self->connection->holds_must_say_no_wait;
  db_pool_driver(self->pool)->dialect->hold(hold, says_no_wait, statements);
}

/* Whatever was read with its first run came too soon, if there has to be another. */
static gboolean repeat_until_empty(Db *self, DbQuestion *question, GError **error) {
  while (db_rows_count(question->rows) > 0) {
    foresight_drop_answers(&self->foresight);
    question_clear(question);
    if (!exchange(self, question, 1, error))
      return FALSE;
  }
  return TRUE;
}

gboolean db_hold_all(Db *self, const DbHold *holds, guint count, GPtrArray *results,
                     GError **error) {
  g_autoptr(GPtrArray) statements = sql_list_new();
  g_autoptr(GArray) questions = questions_new();
  g_autofree guint *starts = g_new0(guint, count + 1);
  for (guint index = 0; index < count; index++) {
    add_statements_of_hold(self, &holds[index], statements);
    starts[index + 1] = statements->len;
  }
  for (guint index = 0; index < statements->len; index++) {
    const Sql *sql = statements->pdata[index];
    g_array_append_vals(questions, &(DbQuestion){sql->text->str, sql_values(sql), TRUE, NULL}, 1);
  }
  foresight_drop_answers(&self->foresight);
  if (!ask(self, questions, error))
    return FALSE;
  DbQuestion *answered = (DbQuestion *)questions->data;
  for (guint index = 0; index < count; index++) {
    for (guint place = starts[index] + 1; place < starts[index + 1]; place++)
      if (!repeat_until_empty(self, &answered[place], error))
        return FALSE;
    g_ptr_array_add(results, g_steal_pointer(&answered[starts[index]].rows));
  }
  return TRUE;
}

DbRows *db_hold(Db *self, const DbHold *hold, GError **error) {
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  return db_hold_all(self, hold, 1, results, error) ? results->pdata[0] : NULL;
}

gboolean db_hold_unread(Db *self, const DbHold *hold, GError **error) {
  g_autoptr(GPtrArray) statements = sql_list_new();
  add_statements_of_hold(self, hold, statements);
  for (guint index = 0; index < statements->len; index++) {
    const Sql *sql = statements->pdata[index];
    if (!db_execute_values(self, sql->text->str, sql_values(sql), NULL, error))
      return FALSE;
  }
  return TRUE;
}
