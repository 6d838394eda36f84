/* Statements that are sent together, and answered in one round trip. After the first that fails,
 * the server passes over the rest. */
#pragma once

#include "db/postgres/postgres_failure.h"
#include "db/postgres/postgres_values.h"

typedef struct {
  PGconn *handle;
  /* How many answers are due. */
  guint sent;
  PostgresFailure failure;
} PostgresPipeline;

/* What the last statement gave. */
typedef struct {
  /* Set by the caller. */
  gboolean wants_rows;
  gboolean expects_few_rows;
  const DbDrain *drain;

  DbRows *rows;
  guint64 matched;
  /* Its tag was COMMIT. That stands even if the link then fails. */
  gboolean has_committed;
  PostgresFailure failure;
} PostgresAnswer;

void postgres_answer_clear(PostgresAnswer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresAnswer, postgres_answer_clear)

/* Takes what one of libpq's PQsend functions returned. */
void postgres_pipeline_count(PostgresPipeline *self, int was_sent);

/* Fails once the server has been silent for `patience` milliseconds. */
gboolean postgres_pipeline_finish(PostgresPipeline *self, gint64 patience,
                                  PostgresAnswer *answer) G_GNUC_WARN_UNUSED_RESULT;
