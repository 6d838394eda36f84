#include "warehouse/local/local_paths.h"

#include "base/error.h"
#include "config/settings.h"

gboolean local_report(const char *path, GError **error) {
  return fail(error, ERROR_STORAGE, "%s: %s", path, g_strerror(errno));
}

gboolean local_is_absence(void) {
  return errno == ENOENT || errno == ENOTDIR;
}

/* A mask that was chosen holds whatever the process's own is. An inherited set-group bit stays. */
static gboolean make_child(int parent, const char *name) {
  const gint64 mask = settings()->warehouse_umask;
  const mode_t mode = mask == UMASK_UNSET ? 0777 : 0777 & ~(mode_t)mask;
  if (mkdirat(parent, name, mode) != 0)
    return errno == EEXIST;
  if (mask == UMASK_UNSET)
    return TRUE;
  g_auto(Descriptor) made = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct stat facts;
  return made >= 0 && fstat(made, &facts) == 0 &&
         ((facts.st_mode & 0777) == mode || fchmod(made, mode | (facts.st_mode & S_ISGID)) == 0);
}

static int open_child(int parent, const char *name, gboolean make) {
  const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  int child = openat(parent, name, flags);
  if (child < 0 && errno == ENOENT && make && make_child(parent, name))
    child = openat(parent, name, flags);
  return child;
}

int local_open_folder(const char *path, gboolean make) {
  g_auto(GStrv) names = g_strsplit(path, "/", -1);
  int folder = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
  for (char **name = names; folder >= 0 && *name != NULL; name++)
    if (**name != '\0') {
      g_auto(Descriptor) parent = folder;
      folder = open_child(parent, *name, make);
    }
  return folder;
}

int local_open_parent(const Location *location) {
  g_autofree char *parent = g_path_get_dirname(location->path);
  return local_open_folder(parent, FALSE);
}

const char *local_last_name(const Location *location) {
  const char *name = strrchr(location->path, '/') + 1;
  return *name != '\0' ? name : ".";
}
