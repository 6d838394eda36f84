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

typedef struct {
  guint place;
  DbRows **rows;
  gboolean are_few;
  const DbDrain *drain;
} Reading;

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

static void keep_result(PostgresAnswer *answer, const Reading *reading, PGresult *result) {
  if (reading != NULL && *reading->rows == NULL)
    *reading->rows = db_rows_new_draining(PQnfields(result), reading->drain);
  if (reading != NULL)
    postgres_add_rows(*reading->rows, result);
  if (PQresultStatus(result) == PGRES_SINGLE_TUPLE)
    return;
  answer->matched = g_ascii_strtoull(PQcmdTuples(result), NULL, 10);
  answer->has_committed = text_equal(PQcmdStatus(result), "COMMIT");
}

/* `reading` is NULL unless its rows are wanted. */
static gboolean read_statement(const Exchange *self, const Reading *reading) {
  /* Otherwise libpq would hold all the rows, where no meter can stop it. */
  if (reading != NULL && !reading->are_few)
    PQsetSingleRowMode(self->handle);
  while (TRUE) {
    g_autoptr(PGresult) result = NULL;
    if (!read_result(self, &result))
      return FALSE;
    if (result == NULL)
      return TRUE;
    if (self->answer->failure.message == NULL)
      keep_result(self->answer, reading, result);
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
  postgres_failure_clear(&self->failure);
}

void postgres_pipeline_count(PostgresPipeline *self, int was_sent) {
  self->sent++;
  if (!was_sent)
    postgres_failure_note(&self->failure, NULL, PQerrorMessage(self->handle));
}

void postgres_pipeline_want_rows(PostgresPipeline *self, DbRows **rows, gboolean are_few,
                                 const DbDrain *drain) {
  if (self->readings == NULL)
    self->readings = g_array_new(TRUE, TRUE, sizeof(Reading));
  g_array_append_vals(self->readings, &(Reading){self->sent, rows, are_few, drain}, 1);
}

void postgres_pipeline_clear(PostgresPipeline *self) {
  PQfinish(self->handle);
  g_clear_pointer(&self->readings, g_array_unref);
  postgres_failure_clear(&self->failure);
}

/* Places count from 1, and the readings end with a zeroed one. */
static gboolean exchange(const Exchange *self, guint count, const Reading *next) {
  if (!send_all(self))
    return FALSE;
  for (guint place = 1; place <= count; place++)
    if (!read_statement(self, next->place == place ? next++ : NULL))
      return FALSE;
  return read_end(self);
}

gboolean postgres_pipeline_finish(PostgresPipeline *self, gint64 patience, PostgresAnswer *answer) {
  const Exchange parts = {self->handle, (int)MIN(patience, G_MAXINT), answer};
  g_autoptr(GArray) readings = g_steal_pointer(&self->readings);
  /* Once it is out of step, an answer could be taken for another statement's. */
  if (self->failure.message != NULL) {
    answer->failure.message = g_strdup(self->failure.message);
  } else if (!exchange(&parts, self->sent,
                       readings != NULL ? (Reading *)readings->data : &(Reading){0})) {
    self->failure.message = g_strdup(answer->failure.message);
  }
  self->sent = 0;
  return answer->failure.message == NULL;
}
