#include "db/postgres/postgres_pipeline.h"

#include "base/text.h"
#include "db/postgres/postgres_connect.h"

#include <errno.h>
#include <poll.h>

typedef struct {
  PGconn *handle;
  int patience;
  PostgresAnswer *answer;
} Exchange;

static gboolean fail_in_libpq(const Exchange *self) {
  postgres_failure_note(&self->answer->failure, NULL, PQerrorMessage(self->handle));
  return FALSE;
}

/* It reads while it waits to write, or both sides could wait for the other to read. */
static gboolean await_socket(const Exchange *self, short events) {
  struct pollfd socket = {.fd = PQsocket(self->handle), .events = events};
  if (socket.fd < 0)
    return fail_in_libpq(self);
  const int ready = poll(&socket, 1, self->patience);
  if (ready == 0) {
    postgres_failure_note(&self->answer->failure, NULL, "no answer came in time");
    self->answer->failure.has_timed_out = TRUE;
    return FALSE;
  }
  return (ready < 0 && errno == EINTR) || PQconsumeInput(self->handle) || fail_in_libpq(self);
}

static gboolean send_all(const Exchange *self) {
  int status = PQpipelineSync(self->handle) ? PQflush(self->handle) : -1;
  for (; status > 0; status = PQflush(self->handle))
    if (!await_socket(self, POLLIN | POLLOUT))
      return FALSE;
  return status == 0 || fail_in_libpq(self);
}

/* The result is NULL at the end of each statement's. */
static gboolean read_result(const Exchange *self, PGresult **result) {
  while (PQisBusy(self->handle))
    if (!await_socket(self, POLLIN))
      return FALSE;
  *result = PQgetResult(self->handle);
  /* The detail is left out, since it may quote a whole row. */
  if (*result != NULL && PQresultStatus(*result) == PGRES_FATAL_ERROR)
    postgres_failure_note(&self->answer->failure, PQresultErrorField(*result, PG_DIAG_SQLSTATE),
                          text_or(PQresultErrorField(*result, PG_DIAG_MESSAGE_PRIMARY),
                                  PQresultErrorMessage(*result)));
  return PQstatus(self->handle) == CONNECTION_OK || fail_in_libpq(self);
}

static void keep_result(PostgresAnswer *answer, PGresult *result) {
  if (answer->wants_rows && answer->rows == NULL)
    answer->rows = db_rows_new_draining(PQnfields(result), answer->drain);
  if (answer->wants_rows)
    postgres_add_rows(answer->rows, result);
  if (PQresultStatus(result) == PGRES_SINGLE_TUPLE)
    return;
  answer->matched = g_ascii_strtoull(PQcmdTuples(result), NULL, 10);
  answer->has_committed = text_equal(PQcmdStatus(result), "COMMIT");
}

static gboolean read_statement(const Exchange *self, gboolean is_last) {
  /* Otherwise libpq would hold all the rows, where no meter can stop it. */
  if (is_last && self->answer->wants_rows && !self->answer->expects_few_rows)
    PQsetSingleRowMode(self->handle);
  while (TRUE) {
    g_autoptr(PGresult) result = NULL;
    if (!read_result(self, &result))
      return FALSE;
    if (result == NULL)
      return TRUE;
    if (is_last && self->answer->failure.message == NULL)
      keep_result(self->answer, result);
  }
}

/* Outside a transaction the commit comes here, and may fail. */
static gboolean read_end(const Exchange *self) {
  enum { MOST_RESULTS = 3 };
  for (guint count = 0; count < MOST_RESULTS; count++) {
    g_autoptr(PGresult) result = NULL;
    if (!read_result(self, &result))
      return FALSE;
    if (result != NULL && PQresultStatus(result) == PGRES_PIPELINE_SYNC)
      return TRUE;
  }
  postgres_failure_note(&self->answer->failure, NULL, "the answers are out of step");
  return FALSE;
}

void postgres_answer_clear(PostgresAnswer *self) {
  g_clear_pointer(&self->rows, db_rows_free);
  postgres_failure_clear(&self->failure);
}

void postgres_pipeline_count(PostgresPipeline *self, int was_sent) {
  self->sent++;
  if (!was_sent)
    postgres_failure_note(&self->failure, NULL, PQerrorMessage(self->handle));
}

static gboolean exchange(const Exchange *self, guint count) {
  if (!send_all(self))
    return FALSE;
  for (guint index = 0; index < count; index++)
    if (!read_statement(self, index + 1 == count))
      return FALSE;
  return read_end(self);
}

gboolean postgres_pipeline_finish(PostgresPipeline *self, gint64 patience, PostgresAnswer *answer) {
  const Exchange parts = {self->handle, (int)MIN(patience, G_MAXINT), answer};
  /* Once it is out of step, an answer could be taken for another statement's. */
  if (self->failure.message != NULL) {
    answer->failure.message = g_strdup(self->failure.message);
  } else if (!exchange(&parts, self->sent)) {
    self->failure.message = g_strdup(answer->failure.message);
  }
  self->sent = 0;
  return answer->failure.message == NULL;
}
