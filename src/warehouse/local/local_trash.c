#include "warehouse/local/local_trash.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "warehouse/local/local_paths.h"
#include "warehouse/local/local_tree.h"
#include "warehouse/place.h"

#include <stdio.h>
#include <stdlib.h>

#define TRASH ".Trash"
#define CURRENT "Current"

/* Every folder that may hold a trash, with its links resolved. The home folder comes first. */
static GPtrArray *trash_parents(void) {
  GPtrArray *parents = text_list_new();
  char *home = realpath(g_get_home_dir(), NULL);
  if (home != NULL)
    g_ptr_array_add(parents, home);
  g_autoptr(GPtrArray) roots = place_roots();
  for (guint index = 0; index < roots->len; index++) {
    g_auto(Place) root = {0};
    if (place_find(roots->pdata[index], FOLLOW_LAST_LINK, &root, NULL) &&
        root.storage == &local_storage)
      g_ptr_array_add(parents, g_strdup(root.location->path));
  }
  return parents;
}

/* A long name gives up its end, to stay within what a file system takes. */
static char *with_time(const char *name) {
  enum { LONGEST = NAME_MAX - 13 };
  const int length =
      strlen(name) > LONGEST
          ? (int)(text_or(g_utf8_find_prev_char(name, name + LONGEST + 1), name) - name)
          : LONGEST;
  return g_strdup_printf("%.*s%" G_GINT64_FORMAT, length, name, g_get_real_time() / 1000);
}

static int open_private(int parent, const char *name) {
  if (mkdirat(parent, name, 0700) != 0 && errno != EEXIST)
    return -1;
  return openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Makes the folder that takes a path. The time is added to a part that is there as a file. */
static int open_place_in_trash(const char *trash_parent, const char *path) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *inside = g_strconcat(TRASH "/" CURRENT, parent, NULL);
  g_auto(GStrv) names = g_strsplit(inside, "/", -1);
  int folder = local_open_folder(trash_parent, FALSE);
  for (char **name = names; folder >= 0 && *name != NULL && **name != '\0'; name++) {
    g_auto(Descriptor) outer = folder;
    g_autofree char *timed = with_time(*name);
    folder = open_private(outer, *name);
    if (folder < 0 && errno == ENOTDIR && name > names + 1)
      folder = open_private(outer, timed);
  }
  return folder;
}

/* The time is added to a name that is taken. Nothing in the trash is replaced. */
static gboolean move_into(const char *trash_parent, const Location *from) {
  enum { ATTEMPTS = 100 };
  const char *name = local_last_name(from);
  g_auto(Descriptor) source = local_open_parent(from);
  g_auto(Descriptor) target = source >= 0 ? open_place_in_trash(trash_parent, from->path) : -1;
  g_autofree char *free_name = g_strdup(name);
  struct stat facts;
  for (guint tried = 0; target >= 0 && tried < ATTEMPTS; tried++) {
    if (fstatat(target, free_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
      return renameat(source, name, target, free_name) == 0;
    g_usleep(G_TIME_SPAN_MILLISECOND);
    g_free(free_name);
    free_name = with_time(name);
  }
  return FALSE;
}

static gboolean is_on_device_of(const char *folder, const struct stat *file) {
  struct stat facts;
  return stat(folder, &facts) == 0 && facts.st_dev == file->st_dev;
}

static gboolean move_to_trash(const GPtrArray *parents, char *path, GError **error) {
  struct stat facts;
  if (lstat(path, &facts) != 0)
    return local_is_absence() || local_report(path, error);
  int cause = EXDEV;
  for (guint index = 0; index < parents->len; index++) {
    const char *parent = parents->pdata[index];
    if (!is_on_device_of(parent, &facts) || (index > 0 && !location_is_within(path, parent)))
      continue;
    if (move_into(parent, &(Location){.path = path}))
      return TRUE;
    cause = errno;
  }
  return fail(error, ERROR_STORAGE, "%s cannot be moved to the trash: %s", path, g_strerror(cause));
}

gboolean local_trash_take(const Location *location, Deletion *deletion, GError **error) {
  g_autoptr(GPtrArray) parents = trash_parents();
  g_autoptr(GPtrArray) paths = text_list_new();
  if (!local_find_doomed(location, deletion, paths, error))
    return FALSE;
  for (guint index = 0; index < paths->len; index++)
    if (!move_to_trash(parents, paths->pdata[index], error))
      return FALSE;
  return TRUE;
}

/* Hadoop names it for the local time, as yyMMddHHmmss. */
static char *checkpoint_name(gint64 age) {
  g_autoptr(GDateTime) time =
      g_date_time_new_from_unix_local((g_get_real_time() / 1000 - age) / 1000);
  return time != NULL && g_date_time_get_year(time) >= 2000
             ? g_date_time_format(time, "%y%m%d%H%M%S")
             : g_strdup("");
}

static gboolean is_checkpoint(const char *name) {
  enum { LENGTH = 12 };
  return strlen(name) == LENGTH && strspn(name, G_CSET_DIGITS) == LENGTH;
}

static gboolean set_current_aside(int trash, const char *path, GError **error) {
  struct stat facts;
  g_autofree char *name = checkpoint_name(0);
  if (fstatat(trash, CURRENT, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
      g_get_real_time() / 1000 - facts.st_mtime * 1000 < settings()->trash_interval)
    return TRUE;
  /* Another node may have got there first. */
  return renameat(trash, CURRENT, trash, name) == 0 || errno == ENOENT || errno == ENOTEMPTY ||
         local_report(path, error);
}

static gboolean expire(const char *path, GError **error) {
  const int trash = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  g_autoptr(DIR) folder = trash >= 0 ? fdopendir(trash) : NULL;
  if (folder == NULL)
    return TRUE;
  g_autofree char *oldest_kept = checkpoint_name(settings()->trash_interval);
  for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
    g_autofree char *checkpoint = location_child(path, entry->d_name);
    if (!is_checkpoint(entry->d_name) || strcmp(entry->d_name, oldest_kept) >= 0)
      continue;
    if (!local_delete(&(Location){.path = checkpoint}, &(Deletion){.decided_at = g_get_real_time()},
                      error))
      return FALSE;
    log_info("deleted %s, which is older than warehouse.trash-interval", checkpoint);
  }
  return set_current_aside(trash, path, error);
}

gboolean local_trash_expire(GError **error) {
  g_autoptr(GPtrArray) parents = trash_parents();
  for (guint index = 0; index < parents->len; index++) {
    g_autofree char *trash = location_child(parents->pdata[index], TRASH);
    if (!expire(trash, error))
      return FALSE;
  }
  return TRUE;
}
