/* The metastore's own work on files: the folders of databases, tables and partitions. */
#pragma once

#include <glib.h>

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_FOLDER } FileKind;

typedef struct {
  FileKind kind;
  gint64 size;
} FileStatus;

/* `path` is relative to the folder being listed. */
typedef void (*FileVisitor)(const char *path, gint64 size, gpointer data);

/* Whether icelatch can do file work there. */
gboolean warehouse_reaches(const char *location);

gboolean warehouse_status(const char *location, FileStatus *status, GError **error);
gboolean warehouse_list(const char *folder, FileVisitor visit, gpointer data, GError **error);

/* A table may be given any location. This fails for one that holds a whole warehouse. */
gboolean warehouse_check_expendable(const char *location, GError **error);

/* For after a drop has committed, so a failure is only logged. */
void warehouse_delete(const char *location, gboolean purge);

/* Deletes the parents of a location that are now empty, as far up as `boundary`, which stays. */
void warehouse_delete_empty_parents(const char *location, const char *boundary);

/* Leaves an empty folder. */
gboolean warehouse_empty(const char *folder, gboolean purge, GError **error);

/* Changes to files that go with a change to metadata. Freeing undoes them, unless they were kept.
 */
typedef struct FileChanges FileChanges;

FileChanges *file_changes_new(void);
void file_changes_free(FileChanges *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileChanges, file_changes_free)

void file_changes_keep(FileChanges *self);

/* Out of reach, it does nothing. `had_files` may be NULL; it says if the folder was there before.
 */
gboolean file_changes_make_folder(FileChanges *self, const char *folder, gboolean *had_files,
                                  GError **error);

/* Refuses a target that exists. A missing source is no error. */
gboolean file_changes_move(FileChanges *self, const char *from, const char *to, GError **error);
