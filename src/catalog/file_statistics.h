/* The file count and total size that Hive keeps in the parameters of tables and partitions. */
#pragma once

#include "db/db.h"

typedef struct {
  gboolean known;
  gint64 files;
  gint64 bytes;
  /* Hive 4 keeps a third number. */
  gboolean counts_erasure_coded;
} FileStatistics;

/* Whether a request's context, or the parameter of the same name, which this removes, forbids it.
 */
gboolean file_statistics_are_declined(GHashTable *parameters, GHashTable *context);
gboolean file_statistics_are_present(GHashTable *parameters);

/* Unknown if the folder is out of reach. */
FileStatistics file_statistics_measure(const Db *db, const char *folder);

/* Sets them, and the mark of whether the other statistics still hold. */
void file_statistics_apply(FileStatistics statistics, GHashTable *parameters, GHashTable *context);
