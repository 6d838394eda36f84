#include "warehouse/storage.h"

#include "base/error.h"
#include "config/settings.h"
#include "warehouse/local/local_files.h"
#include "warehouse/local/local_paths.h"
#include "warehouse/local/local_trash.h"
#include "warehouse/local/local_tree.h"

#include <stdio.h>

enum { CHUNK = 64 * 1024 };

static gboolean check_configured(const Location *location, GError **error) {
  return TRUE;
}

static gboolean get_status(const Location *location, FileStatus *status, GError **error) {
  g_auto(Descriptor) parent = local_open_parent(location);
  struct stat facts;
  *status = (FileStatus){.kind = FILE_MISSING};
  if (parent < 0 || fstatat(parent, local_last_name(location), &facts, AT_SYMLINK_NOFOLLOW) != 0)
    return local_is_absence() || local_report(location->path, error);
  *status = (FileStatus){S_ISDIR(facts.st_mode) ? FILE_FOLDER : FILE_REGULAR, facts.st_size,
                         (gint64)facts.st_ino};
  return TRUE;
}

static gboolean pour(int file, const char *path, gint64 deadline, FileConsumer consume,
                     gpointer data, GError **error) {
  g_autofree guint8 *chunk = g_malloc(CHUNK);
  GError *failure = NULL;
  for (gssize count = read(file, chunk, CHUNK); count != 0; count = read(file, chunk, CHUNK)) {
    if (count < 0)
      return local_report(path, error);
    if (deadline != 0 && g_get_monotonic_time() > deadline)
      return fail(error, ERROR_STORAGE, "%s was not read in time", path);
    if (!consume(chunk, count, data, &failure))
      break;
  }
  if (failure != NULL)
    g_propagate_error(error, failure);
  return failure == NULL;
}

/* O_NONBLOCK, because opening a FIFO would wait for a writer. */
static gboolean read_file(const Location *location, gint64 deadline, FileConsumer consume,
                          gpointer data, GError **error) {
  g_auto(Descriptor) parent = local_open_parent(location);
  g_auto(Descriptor) file = parent < 0 ? -1
                                       : openat(parent, local_last_name(location),
                                                O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat facts;
  if (file < 0 || fstat(file, &facts) != 0)
    return local_is_absence() ? fail(error, ERROR_FILE_MISSING, "there is no such file")
                              : local_report(location->path, error);
  if (!S_ISREG(facts.st_mode))
    return fail(error, ERROR_FILE_MISSING, "it is not a regular file");
  return pour(file, location->path, deadline, consume, data, error);
}

static gboolean delete_tree(const Location *location, Deletion *deletion, GError **error) {
  const gboolean is_final = deletion->purge || settings()->trash_interval == 0;
  return (is_final ? local_delete : local_trash_take)(location, deletion, error);
}

static gboolean make_folder(const Location *folder, GError **error) {
  g_auto(Descriptor) made = local_open_folder(folder->path, TRUE);
  return made >= 0 || local_report(folder->path, error);
}

static gboolean move(const Location *from, const Location *to, GPtrArray *copied, GError **error) {
  g_auto(Descriptor) source = local_open_parent(from);
  g_auto(Descriptor) target = source >= 0 ? local_open_parent(to) : -1;
  return (target >= 0 &&
          renameat(source, local_last_name(from), target, local_last_name(to)) == 0) ||
         local_report(from->path, error);
}

static gboolean delete_if_empty(const Location *folder) {
  g_auto(Descriptor) parent = local_open_parent(folder);
  return parent >= 0 && unlinkat(parent, local_last_name(folder), AT_REMOVEDIR) == 0;
}

const Storage local_storage = {.check_configured = check_configured,
                               .read = read_file,
                               .status = get_status,
                               .list = local_list,
                               .write_new = local_write_new,
                               .delete_files = local_delete_files,
                               .make_folder = make_folder,
                               .move = move,
                               .delete = delete_tree,
                               .delete_if_empty = delete_if_empty};
