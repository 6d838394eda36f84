#include "warehouse/storage.h"

#include "base/error.h"

#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static gboolean report(const char *path, int code, GError **error) {
  return fail(error, ERROR_META, "%s: %s", path, g_strerror(code));
}

static gboolean get_status(const Location *location, FileStatus *status, GError **error) {
  struct stat facts;
  *status = (FileStatus){FILE_MISSING, 0};
  if (stat(location->path, &facts) != 0)
    return errno == ENOENT || errno == ENOTDIR || report(location->path, errno, error);
  *status = (FileStatus){S_ISDIR(facts.st_mode) ? FILE_FOLDER : FILE_REGULAR, facts.st_size};
  return TRUE;
}

/* Links are never followed. */
static FTS *walk(const Location *location) {
  return fts_open((char *[]){location->path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

static gboolean is_fault(const FTSENT *entry) {
  return (entry->fts_info == FTS_ERR || entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS) &&
         entry->fts_errno != ENOENT;
}

static gboolean list(const Location *folder, FileVisitor visit, gpointer data, GError **error) {
  g_autoptr(FTS) tree = walk(folder);
  if (tree == NULL)
    return report(folder->path, errno, error);
  for (FTSENT *entry = fts_read(tree); entry != NULL; entry = fts_read(tree)) {
    if (is_fault(entry))
      return report(entry->fts_path, entry->fts_errno, error);
    if (entry->fts_info == FTS_F && entry->fts_level > 0)
      visit(entry->fts_path + strlen(folder->path) + 1, entry->fts_statp->st_size, data);
  }
  return TRUE;
}

static gboolean make_folder(const Location *folder, GError **error) {
  return g_mkdir_with_parents(folder->path, 0777) == 0 || report(folder->path, errno, error);
}

static gboolean move(const Location *from, const Location *to, GError **error) {
  return rename(from->path, to->path) == 0 || report(from->path, errno, error);
}

static gboolean delete_tree(const Location *location, gboolean purge, GError **error) {
  g_autoptr(FTS) tree = walk(location);
  if (tree == NULL)
    return report(location->path, errno, error);
  for (FTSENT *entry = fts_read(tree); entry != NULL; entry = fts_read(tree))
    if (entry->fts_info != FTS_D && remove(entry->fts_path) != 0 && errno != ENOENT)
      return report(entry->fts_path, errno, error);
  return TRUE;
}

static gboolean delete_if_empty(const Location *folder) {
  return rmdir(folder->path) == 0;
}

const Storage local_storage = {get_status, list, make_folder, move, delete_tree, delete_if_empty};
