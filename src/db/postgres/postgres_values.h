/* Values on their way to libpq and back. */
#pragma once

#include "db/rows.h"

#include <libpq-fe.h>

/* They have no types, so each takes that of its place: 1 is true beside a boolean. */
typedef struct {
  const char **values;
  int *lengths;
  int *formats;
  GStringChunk *texts;
} PostgresParameters;

/* Fails if a text holds a NUL, at which libpq would cut it. */
gboolean postgres_parameters_init(PostgresParameters *self, DbValues values,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
void postgres_parameters_clear(PostgresParameters *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresParameters, postgres_parameters_clear)

void postgres_add_rows(DbRows *rows, const PGresult *result);

/* Reads a composite value such as `(1,,"a ""b""")`. The result is at its only row. */
DbRows *postgres_unpack_row(const char *text);
