#include "db/postgres/postgres_failure.h"

#include "base/error.h"
#include "base/text.h"

/* Lists of SQLSTATEs and of their classes. */

/* Besides a broken link: a server that stops or starts, one that is read-only after a failover, and
 * one that has ended an idle transaction. */
static const char *const lost[] = {"08", "57P0", "25006", "25P03", NULL};
/* A statement was prepared for tables that have since changed, or on another backend. */
static const char *const stale[] = {"0A000", "26000", "42P05", NULL};
/* Serialisation, a deadlock, a unique key, a foreign key. */
static const char *const races[] = {"40001", "40P01", "23505", "23503", NULL};
/* A very short lock_timeout is sometimes reported as a cancellation. */
static const char *const held_by_another[] = {"55P03", "57014", NULL};
/* Data, constraints, rollbacks, syntax or access, limits, a spoiled transaction. Any other fault
 * may be the server's, and a new connection may find a better one. */
static const char *const faults_of_statement[] = {"22", "23",    "40",    "42",
                                                  "54", "25P02", "55P03", NULL};

static gboolean is_among(const PostgresFailure *self, const char *const *states) {
  for (; *states != NULL; states++)
    if (g_str_has_prefix(self->state, *states))
      return TRUE;
  return FALSE;
}

static DbFailure kind_of(const PostgresFailure *self) {
  if (text_equal(self->state, "42501"))
    return DB_FAILURE_FORBIDDEN;
  if (is_among(self, (const char *const[]){"23505", "42P07", "42710", NULL}))
    return DB_FAILURE_EXISTS;
  if (is_among(self, (const char *const[]){"42P01", "42703", NULL}))
    return DB_FAILURE_MISSING;
  return DB_FAILURE_OTHER;
}

char *postgres_one_line(const char *message) {
  g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", message, G_REGEX_RAW, 0);
  return g_strstrip(g_strjoinv(" ", lines));
}

void postgres_failure_clear(PostgresFailure *self) {
  g_free(self->message);
  *self = (PostgresFailure){0};
}

void postgres_failure_note(PostgresFailure *self, const char *state, const char *message) {
  if (self->message != NULL)
    return;
  g_strlcpy(self->state, text_or(state, ""), sizeof self->state);
  g_autofree char *line = postgres_one_line(message);
  self->message = state != NULL ? g_strdup_printf("PostgreSQL: %s (SQLSTATE %s)", line, state)
                                : g_strdup_printf("PostgreSQL: %s", line);
}

gboolean postgres_failure_report(const PostgresFailure *self, DbConnection *connection,
                                 GError **error) {
  const gboolean is_lost = *self->state == '\0' || is_among(self, lost) || is_among(self, stale);
  const gboolean refused_to_wait = connection->is_impatient && is_among(self, held_by_another);
  const gboolean may_pass = is_lost || refused_to_wait || is_among(self, races);
  connection->broken |= is_lost || !(refused_to_wait || is_among(self, faults_of_statement));
  connection->refused_to_wait |= refused_to_wait;
  connection->last_failure = kind_of(self);
  const gboolean is_slow =
      self->has_timed_out || refused_to_wait || text_equal(self->state, "55P03");
  const char *hint = text_equal(self->state, "3F000")
                         ? "; no schema of the search_path exists, or this user may not use it"
                         : "";
  return fail(error, may_pass ? ERROR_RETRY : ERROR_STORE, "%s%s%s", is_slow ? DB_SLOW_OR_HELD : "",
              self->message, hint);
}

/* Any other error may come after the commit is on disk, as while it waits for a standby. */
gboolean postgres_failure_proves_rollback(const PostgresFailure *self) {
  return is_among(self, (const char *const[]){"23", "40001", "40P01", "25P03", NULL});
}
