/* The whole result of a query. It does not tie up the connection, and it owns its text.
 *
 * It counts against the thread's meter, if there is one. A large result for which there is no room
 * comes empty, and the meter's owner then throws away all that the call has made. */
#pragma once

#include "db/value.h"

typedef struct DbRows DbRows;

void db_rows_free(DbRows *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbRows, db_rows_free)

guint db_rows_count(const DbRows *self);

/* Moves to the first row, and then to each next one. */
gboolean db_next(DbRows *self);

/* Moves to a row by its place, if there is one. */
gboolean db_seek(DbRows *self, guint place);
/* Orders the rows by their first `key_count` columns, which are integers. */
void db_rows_sort(DbRows *self, guint key_count);

/* In sorted rows, the place of the first whose first column is not below `key`. */
guint db_rows_search(DbRows *self, gint64 key);

/* Columns of the current row. SQL's NULL reads as NULL or 0. */
const DbValue *db_cell(const DbRows *self, guint column);
gboolean db_is_null(const DbRows *self, guint column);
const char *db_text(const DbRows *self, guint column);
gint64 db_integer(const DbRows *self, guint column);
int db_int(const DbRows *self, guint column);
double db_real(const DbRows *self, guint column);

/* These take the result of a query, which is NULL if it failed, and free it. */

/* The first column of the first row, or 0 if there is no row. */
gboolean db_take_integer(DbRows *rows, gint64 *value) G_GNUC_WARN_UNUSED_RESULT;
/* The first column of every row. */
GPtrArray *db_take_texts(DbRows *rows) G_GNUC_WARN_UNUSED_RESULT;
GArray *db_take_ids(DbRows *rows) G_GNUC_WARN_UNUSED_RESULT;

/* Takes a result piece by piece, while it arrives. */
typedef struct {
  void (*take)(DbRows *piece, gpointer data);
  gpointer data;
} DbDrain;

/* For drivers. A cell that is added has its text copied. */
DbRows *db_rows_new(guint width);
/* With a drain, it keeps only the rows that have come since the last piece. */
DbRows *db_rows_new_draining(guint width, const DbDrain *drain);
void db_rows_add_cell(DbRows *self, DbValue cell);
