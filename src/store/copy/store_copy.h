/* Copying a whole store to another database, from one snapshot of it. */
#pragma once

#include "db/pool.h"

typedef enum { COPY_WRITING, COPY_CHECKING, COPY_FINISHING } CopyStage;

typedef struct {
  CopyStage stage;
  /* NULL while finishing. */
  const char *table;
  gint64 table_rows_done;
  gint64 table_rows;
  /* Of the whole stage. */
  gint64 rows_done;
  gint64 rows;
} CopyProgress;

typedef void (*CopyReport)(const CopyProgress *progress, gpointer data);

typedef struct {
  const char *layout;
  /* The snapshot's time by the source's clock, in epoch milliseconds. */
  gint64 taken_at;
  gint64 rows;
  gint64 databases;
  gint64 tables;
  gint64 partitions;
  /* Folders that a node on the copy will go on to move or delete. */
  gint64 pending_folders;
  /* Names of SQL tables: the source's that are no part of a metastore, and Hive's that it lacks. */
  GPtrArray *left_out;
  GPtrArray *not_found;
} CopySummary;

void copy_summary_clear(CopySummary *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CopySummary, copy_summary_clear)

/* The source must have passed schema_check. If this fails, nothing in the target can be served. */
gboolean store_copy(DbPool *from, DbPool *to, CopyReport report, gpointer data,
                    CopySummary *summary, GError **error) G_GNUC_WARN_UNUSED_RESULT;
