/* One table's rows, from one store to another, a piece at a time. */
#pragma once

#include "db/db.h"

typedef struct {
  gint64 rows;
  /* Of all their values, whatever order the rows come in. */
  guint64 digest;
} RowTally;

typedef struct {
  Db *from;
  Db *to;
  const char *table;
  /* Told after each piece how many rows it had. */
  void (*report)(guint rows, gpointer data);
  gpointer data;
} TableCopy;

/* The target must have every column of the source's table, in which there are so many rows. */
gboolean table_copy_write(const TableCopy *self, gint64 rows, RowTally *sent,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Reads the target's table, and fails unless it has what was sent. */
gboolean table_copy_check(const TableCopy *self, RowTally sent,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
