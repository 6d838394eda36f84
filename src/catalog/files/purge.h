/* Deleting the files that a dropped Iceberg table reached. A file goes only after all that it
 * names, so any node can begin again from the pointer, however far another had got. */
#pragma once

#include "db/db.h"

typedef struct {
  const char *pointer;
  /* Only files in these go. They are claimed. */
  const GPtrArray *folders;
  /* Asked before each batch, whether they still are. */
  gboolean (*check_held)(gpointer data, GError **error);
  gpointer data;
} PurgeOrder;

/* Fails with ERROR_META if the files are left for good. */
gboolean purge_run(Db *db, const PurgeOrder *order, GError **error) G_GNUC_WARN_UNUSED_RESULT;
