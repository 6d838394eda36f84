/* The files that a table's metadata reaches, walked in bounded memory. */
#pragma once

#include <glib.h>

/* What a metadata file says of where its table's files are, and whose. Starts zeroed. */
typedef struct {
  /* NULL in some old files. */
  char *uuid;
  /* Its location, and its write.*.path properties. */
  GPtrArray *folders;
  /* gc.enabled, which is off where the data files may be another table's too. */
  gboolean owns_data;
} TableOutline;

/* Fails as metadata_read does. */
gboolean table_outline_read(TableOutline *self, const char *pointer, gint64 deadline,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
void table_outline_clear(TableOutline *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableOutline, table_outline_clear)

/* A file names only files of lower ranks. */
typedef enum {
  /* Data, deletes, statistics and earlier metadata. */
  RANK_LEAF,
  RANK_MANIFEST,
  RANK_MANIFEST_LIST,
  RANK_POINTER,
  RANK_COUNT,
} FileRank;

typedef struct {
  /* Without it, manifests are not read. */
  gboolean wants_data;
  /* A file comes after all that it names, and may come twice. FALSE ends the walk with its error.
   */
  gboolean (*visit)(FileRank rank, const char *location, gpointer data, GError **error);
  /* Whether to go on without a file that could not be read to its end, which is then not visited.
   * If NULL, none is forgiven. */
  gboolean (*forgives)(const char *location, const GError *cause, gpointer data);
  gpointer data;
} ReachVisitor;

/* Every snapshot counts, but not those that only earlier metadata files have. */
gboolean reach_walk(const char *pointer, const ReachVisitor *visitor,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
