/* Queries that a Db has been told will come, and their answers. Private to src/db/. */
#pragma once

#include "db/driver.h"

/* Zeroed, it is empty. */
typedef struct {
  GPtrArray *unsent;
  GPtrArray *answered;
} Foresight;

void foresight_clear(Foresight *self);

/* It copies the statement. */
void foresight_add(Foresight *self, const Sql *sql, gboolean expects_few_rows);

/* Appends a DbQuestion for each that is unsent. Returns what those borrow from, or NULL for none.
 */
GPtrArray *foresight_add_questions(Foresight *self, GArray *questions);
/* For an item of that list. It takes over the rows. */
void foresight_keep_answer(Foresight *self, gpointer item, DbRows *rows);

/* The rows of just that statement, or NULL. Each answer is given once. */
DbRows *foresight_take_answer(Foresight *self, const char *sql, DbValues values);
void foresight_drop_answers(Foresight *self);
