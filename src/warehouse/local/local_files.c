#include "warehouse/local/local_files.h"

#include "base/error.h"
#include "config/settings.h"
#include "warehouse/local/local_paths.h"

/* A folder that may only be passed through cannot be opened for this, and some file systems keep
 * their folders safe without being asked. */
static gboolean sync_folder(int folder) {
  g_auto(Descriptor) opened = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  return (opened >= 0 && fsync(opened) == 0) || errno == EACCES || errno == EINVAL;
}

/* A new folder outlasts a power cut only once the one above it is synced. */
static int open_or_make_parent(const char *path) {
  g_autofree char *parent = g_path_get_dirname(path);
  const int found = local_open_folder(parent, FALSE);
  if (found >= 0 || errno != ENOENT)
    return found;
  g_auto(Descriptor) above = open_or_make_parent(parent);
  g_auto(Descriptor) made = above >= 0 ? local_open_folder(parent, TRUE) : -1;
  return made >= 0 && sync_folder(above) ? g_steal_fd(&made) : -1;
}

static gboolean write_all(int file, GBytes *content) {
  gsize left = 0;
  for (const guint8 *next = g_bytes_get_data(content, &left); left > 0;) {
    const gssize count = write(file, next, left);
    if (count < 0 && errno != EINTR)
      return FALSE;
    next += MAX(count, 0);
    left -= MAX(count, 0);
  }
  return TRUE;
}

/* The file is written under its own name, since nobody looks for it before a pointer names it. A
 * mask that was chosen holds whatever the process's own is. */
gboolean local_write_new(const Location *file, GBytes *content, GError **error) {
  const gint64 mask = settings()->warehouse_umask;
  const mode_t mode = mask == UMASK_UNSET ? 0666 : 0666 & ~(mode_t)mask;
  const char *name = local_last_name(file);
  g_auto(Descriptor) parent = open_or_make_parent(file->path);
  if (parent < 0)
    return local_report(file->path, error);
  g_auto(Descriptor) made = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (made < 0)
    return errno == EEXIST ? fail(error, ERROR_ALREADY_EXISTS, "%s exists already", file->path)
                           : local_report(file->path, error);
  if ((mask == UMASK_UNSET || fchmod(made, mode) == 0) && write_all(made, content) &&
      fsync(made) == 0 && sync_folder(parent))
    return TRUE;
  local_report(file->path, error);
  unlinkat(parent, name, 0);
  return FALSE;
}

static gboolean are_side_by_side(const Location *one, const Location *other) {
  const gsize length = strrchr(one->path, '/') + 1 - one->path;
  return strncmp(one->path, other->path, length) == 0 && strchr(other->path + length, '/') == NULL;
}

/* Deletes the files from `*next` on that are in one folder, and moves it past them. */
static gboolean delete_in_one_folder(const GPtrArray *files, guint *next, GError **error) {
  const Location *first = files->pdata[*next];
  g_auto(Descriptor) parent = local_open_parent(first);
  gboolean is_done = parent >= 0 || local_is_absence() || local_report(first->path, error);
  for (; *next < files->len && are_side_by_side(first, files->pdata[*next]); ++*next) {
    const Location *file = files->pdata[*next];
    if (parent >= 0 && unlinkat(parent, local_last_name(file), 0) != 0 && errno != ENOENT &&
        errno != EISDIR && is_done)
      is_done = local_report(file->path, error);
  }
  return is_done;
}

gboolean local_delete_files(const GPtrArray *files, GError **error) {
  gboolean is_done = TRUE;
  for (guint next = 0; next < files->len;)
    is_done &= delete_in_one_folder(files, &next, is_done ? error : NULL);
  return is_done;
}
