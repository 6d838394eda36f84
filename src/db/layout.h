/* Which tables and columns the database has, and what each column can hold.
 *
 * Hive's versions and its forks differ column by column, so nothing here goes by a version. */
#pragma once

#include "db/rows.h"

typedef enum {
  HOLDS_NO_TEXT,
  HOLDS_ASCII,
  HOLDS_ISO_8859_1,
  HOLDS_LATIN1,
  HOLDS_BASIC_PLANE,
  HOLDS_ALL
} Repertoire;

typedef enum {
  COLUMN_OF_TEXT,
  COLUMN_OF_INTEGERS,
  COLUMN_OF_REALS,
  COLUMN_OF_FLAGS,
  COLUMN_OF_BYTES,
  COLUMN_OF_TIMES
} ColumnKind;

typedef struct {
  /* TABLE.COLUMN */
  char *name;
  /* The column alone, as the database spells it. */
  char *spelling;
  ColumnKind kind;
  gboolean is_nullable;
  char *character_set;
  Repertoire repertoire;
  gint64 most_characters;
  gint64 most_bytes;
  /* A stock server expects the id of a large object here, and not the text. */
  gboolean takes_objects;
  /* The counter that numbers it, if a given value does not move that on. */
  char *counter;
} DbColumn;

typedef struct DbLayout DbLayout;

/* From the rows of a dialect's columns_query. */
DbLayout *db_layout_new(DbRows *columns);
void db_layout_free(DbLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbLayout, db_layout_free)

gboolean db_layout_equal(const DbLayout *self, const DbLayout *other);

gboolean db_layout_has_table(const DbLayout *self, const char *table);
/* As the database spells it, or NULL. */
const char *db_layout_table_spelling(const DbLayout *self, const char *table);

/* Takes TABLE.COLUMN. NULL if there is none. */
const DbColumn *db_layout_column(const DbLayout *self, const char *name);

/* All the DbColumns, by name. */
GPtrArray *db_layout_columns(const DbLayout *self);

/* Those of one table. */
GPtrArray *db_layout_columns_of(const DbLayout *self, const char *table);
/* The names of all the tables, in order. */
GPtrArray *db_layout_tables(const DbLayout *self);

/* "2.3", "3.1", "4.0" or "4.1". */
const char *db_layout_version(const DbLayout *self);

char *db_column_table(const DbColumn *column);
const char *db_column_short_name(const DbColumn *column);

/* Whether the column has every character of the text. A NULL column or text passes. */
gboolean db_column_has_characters(const DbColumn *column, const char *text);

/* Fails, naming the column, unless it can hold the value exactly. */
gboolean db_column_check(const DbColumn *column, DbValue value,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The text cut to fit, with "?" for each character that the column lacks. NULL if it fits as it is.
 */
char *db_column_approximate(const DbColumn *column, const char *text);
