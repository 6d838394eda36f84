/* Statements whose shape depends on the request. The text comes from the source alone; whatever a
 * client sent is bound. Bound text is borrowed, and must outlive the statement. */
#pragma once

#include "db/value.h"

/* The most items to put in one IN list. */
enum { SQL_LONGEST_LIST = 1024 };

typedef struct {
  GString *text;
  GArray *values;
  GStringChunk *kept;
} Sql;

Sql *sql_new(const char *text);
/* It has its own copy of each value. */
Sql *sql_copy_of(const char *sql, DbValues values);
void sql_free(Sql *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sql, sql_free)

GPtrArray *sql_list_new(void);

/* Appends text, with a value for each ? in it. */
void sql_add_values(Sql *self, const char *text, DbValues values);
#define sql_add(self, text, ...) sql_add_values(self, text, DB_VALUES(__VA_ARGS__))

/* Appends text built from names of tables and columns. Never pass it a client's text. */
void sql_add_names(Sql *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends each of the columns after a comma, with these texts around it. */
void sql_add_columns(Sql *self, const char *before, const char *const *columns, const char *after);
/* `other` may be NULL. */
void sql_add_sql(Sql *self, const Sql *other);
/* Appends WHERE and the condition, unless that is NULL. */
void sql_add_where(Sql *self, const Sql *condition);

DbValues sql_values(const Sql *self);

/* A copy of `text` that lives as long as the statement. */
const char *sql_keep(Sql *self, const char *text);
const char *sql_keep_bytes(Sql *self, const char *bytes, gsize length);

/* How many places a list of `count` items gets, so that a few prepared statements serve every
 * length. The last item is repeated to fill them. */
guint sql_padded_length(guint count);

/* Appends "(?, ?, ...)". An empty list matches nothing. */
void sql_add_ids(Sql *self, const gint64 *ids, guint count);
void sql_add_texts(Sql *self, char *const *texts, guint count);

/* Appends a condition that the column's rows with these sorted ids meet. Ids that lie close
 * together are asked for as ranges, which is far quicker, so some other rows may meet it too. */
void sql_cover_ids(Sql *self, const char *column, const GArray *sorted);

/* Makes the text match only itself, in a LIKE with ESCAPE '!'. */
void sql_escape_like(GString *text);

/* Appends a LIMIT, unless `limit` is negative. */
void sql_add_limit(Sql *self, gint64 limit);

/* Rows of another table to hold with their parent: those whose `key` equals the parent's column of
 * that name, and whose `column` passes `test`, such as "= ?". The two are its primary key. */
typedef struct {
  const char *table;
  const char *key;
  const char *column;
  const Sql *test;
} DbHeldChildren;

/* Rows to keep from other writers until the transaction ends. Only a driver knows how. */
typedef struct {
  const char *table;
  /* What to read of each. A subquery may show the state from before a wait for the row. It is NULL
   * for db_hold_unread, which takes no children. */
  const char *columns;
  /* More of them, which have values. Optional, and each begins with a comma. */
  const Sql *bound_columns;
  /* NULL for all of them. Rows that a subquery reads are not held. */
  const Sql *condition;
  /* Optional. */
  DbHeldChildren children;
  /* Others may hold them in the same way meanwhile, and none may change them. */
  gboolean is_shared;
} DbHold;
