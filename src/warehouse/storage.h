/* What a kind of storage must provide. Nothing outside src/warehouse/ sees this. Every location has
 * been resolved and found to be under a root. */
#pragma once

#include "warehouse/deletion.h"
#include "warehouse/file.h"
#include "warehouse/location.h"

typedef struct {
  /* Fails with ERROR_OUT_OF_REACH if the settings give it no endpoint. It never waits. */
  gboolean (*check_configured)(const Location *location, GError **error);
  gboolean (*read)(const Location *file, gint64 deadline, FileConsumer consume, gpointer data,
                   GError **error);
  gboolean (*status)(const Location *location, FileStatus *status, GError **error);
  /* Every file below a folder, at any depth. A missing folder is empty. */
  gboolean (*list)(const Location *folder, FileVisitor visit, gpointer data, GError **error);
  /* With its parents, whole and durable. Fails with ERROR_ALREADY_EXISTS if the name is taken. */
  gboolean (*write_new)(const Location *file, GBytes *content, GError **error);
  /* Of Location, at least one, all in one bucket or name service. Folders are passed over, and one
   * failure does not keep the others. */
  gboolean (*delete_files)(const GPtrArray *files, GError **error);
  /* With its parents. */
  gboolean (*make_folder)(const Location *folder, GError **error);
  /* The target's parent exists, and the target does not. Storage that cannot rename copies instead,
   * and adds what it copied to `copied`, relative to both. */
  gboolean (*move)(const Location *from, const Location *to, GPtrArray *copied, GError **error);
  /* With all that is in it, but for what is spared. */
  gboolean (*delete)(const Location *location, Deletion *deletion, GError **error);
  /* Says whether it did. */
  gboolean (*delete_if_empty)(const Location *folder);
  /* Deletes one side of a move that copied. */
  gboolean (*delete_copied)(const Location *folder, const GPtrArray *copied, GError **error);
  /* What a move of the folder would add to `copied`. */
  GPtrArray *(*list_to_copy)(const Location *folder, GError **error);
} Storage;

extern const Storage local_storage;
extern const Storage s3_storage;
extern const Storage hdfs_storage;
