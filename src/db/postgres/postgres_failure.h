/* What PostgreSQL's errors mean for a call and for its connection. */
#pragma once

#include "db/driver.h"

typedef struct {
  /* The SQLSTATE. libpq's own errors, which mean a lost connection, have "". */
  char state[6];
  /* NULL if nothing has failed. */
  char *message;
  gboolean has_timed_out;
} PostgresFailure;

void postgres_failure_clear(PostgresFailure *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresFailure, postgres_failure_clear)

/* Keeps the first failure. `state` may be NULL. */
void postgres_failure_note(PostgresFailure *self, const char *state, const char *message);

/* Marks the connection, and returns FALSE. */
gboolean postgres_failure_report(const PostgresFailure *self, DbConnection *connection,
                                 GError **error);

/* Of a COMMIT. */
gboolean postgres_failure_proves_rollback(const PostgresFailure *self);

/* libpq's messages have line breaks and tabs. */
char *postgres_one_line(const char *message);
