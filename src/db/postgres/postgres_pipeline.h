/* Statements that are sent together, and answered in one round trip. After the first that fails,
 * the server passes over the rest. */
#pragma once

#include "db/postgres/postgres_failure.h"
#include "db/postgres/postgres_values.h"

typedef struct {
  PGconn *handle;
  /* How many answers are due. */
  guint sent;
  /* Of those whose rows are wanted, in order. NULL until there is one. */
  GArray *readings;
  PostgresFailure failure;
} PostgresPipeline;

/* What the last statement gave. */
typedef struct {
  guint64 matched;
  /* Its tag was COMMIT. That stands even if the link then fails. */
  gboolean has_committed;
  PostgresFailure failure;
} PostgresAnswer;

void postgres_answer_clear(PostgresAnswer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresAnswer, postgres_answer_clear)

/* Takes what one of libpq's PQsend functions returned. */
void postgres_pipeline_count(PostgresPipeline *self, int was_sent);

/* The rows of the statement that was sent last will be put in `rows`, even if another then fails.
 * `drain` is for db_rows_new_draining. */
void postgres_pipeline_want_rows(PostgresPipeline *self, DbRows **rows, gboolean are_few,
                                 const DbDrain *drain);

void postgres_pipeline_clear(PostgresPipeline *self);

/* Fails once the server has been silent for `patience` milliseconds. */
gboolean postgres_pipeline_finish(PostgresPipeline *self, gint64 patience,
                                  PostgresAnswer *answer) G_GNUC_WARN_UNUSED_RESULT;
