#include "warehouse/hdfs/hdfs_removal.h"

#include "base/text.h"
#include "config/settings.h"
#include "warehouse/hdfs/hdfs_paths.h"
#include "warehouse/parallel.h"

enum { DELETIONS_AT_ONCE = 8 };

static gboolean is_missing(const Location *location) {
  FileStatus status;
  return hdfs_status(location, &status, NULL) && status.kind == FILE_MISSING;
}

/* Where the name node cannot say, keeping the files is the safer guess. */
static gboolean has_trash(const Location *location) {
  if (settings()->hdfs_trash != CHOICE_AUTO)
    return settings()->hdfs_trash == CHOICE_TRUE;
  if (settings()->trash_interval > 0)
    return TRUE;
  json_auto_t *defaults =
      hdfs_ask(&(HdfsRequest){"GET", location->authority, "/", "GETSERVERDEFAULTS", NULL},
               "FsServerDefaults", NULL);
  const json_t *interval = json_object_get(defaults, "trashInterval");
  return !json_is_integer(interval) || json_integer_value(interval) > 0;
}

static char *with_time(const char *path) {
  return g_strdup_printf("%s%" G_GINT64_FORMAT, path, g_get_real_time() / 1000);
}

static gboolean make_private_folder(char *authority, const char *path, GError **error) {
  return hdfs_change(&(HdfsRequest){"PUT", authority, path, "MKDIRS&permission", "700"}, error);
}

/* The path, with the time added to the part of it that is a file. NULL if none is. */
static char *around_file(char *authority, const char *path) {
  for (const char *end = path; *end != '\0';) {
    end += 1 + strcspn(end + 1, "/");
    g_autofree char *part = g_strndup(path, end - path);
    FileStatus status;
    if (!hdfs_status(&(Location){.authority = authority, .path = part}, &status, NULL))
      return NULL;
    g_autofree char *timed = with_time(part);
    if (status.kind == FILE_REGULAR)
      return g_strconcat(timed, end, NULL);
  }
  return NULL;
}

/* Makes the folder that takes this path and its siblings. It is laid out as Hadoop does it, so that
 * the name node empties it: Current, and then the whole path. Each encryption zone has its own. */
static char *make_trash_folder(char *authority, const char *path, GError **error) {
  json_auto_t *root =
      hdfs_ask(&(HdfsRequest){"GET", authority, path, "GETTRASHROOT", NULL}, "Path", error);
  if (root == NULL)
    return NULL;
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *usual =
      g_strconcat(text_or(json_string_value(root), ""), "/Current", parent, NULL);
  if (make_private_folder(authority, usual, error))
    return g_steal_pointer(&usual);
  g_autofree char *other = around_file(authority, usual);
  if (other != NULL)
    g_clear_error(error);
  return other != NULL && make_private_folder(authority, other, error) ? g_steal_pointer(&other)
                                                                       : NULL;
}

/* Paths that are deleted together. */
typedef struct {
  char *authority;
  const GPtrArray *paths;
  /* The folder in the trash for each path's parent. Empty if they do not go there. */
  GHashTable *trash_folders;
} Removal;

static gboolean make_trash_folders(const Removal *self, GError **error) {
  for (guint index = 0; index < self->paths->len; index++) {
    g_autofree char *parent = g_path_get_dirname(self->paths->pdata[index]);
    if (g_hash_table_contains(self->trash_folders, parent))
      continue;
    char *folder = make_trash_folder(self->authority, self->paths->pdata[index], error);
    if (folder == NULL)
      return FALSE;
    g_hash_table_insert(self->trash_folders, g_steal_pointer(&parent), folder);
  }
  return TRUE;
}

/* The time is added to a name that is taken. TO_TRASH has the name node check that this user could
 * delete all of it. */
static gboolean move_to_trash(const Location *location, const char *folder, GError **error) {
  g_autofree char *name = g_path_get_basename(location->path);
  g_autofree char *usual = location_child(folder, name);
  g_autofree char *timed = with_time(usual);
  Location target = {.authority = location->authority, .path = usual};
  if (!is_missing(&target))
    target.path = timed;
  return hdfs_rename(location, &target, "TO_TRASH", error);
}

static gboolean remove_path(guint index, gpointer removal, GError **error) {
  const Removal *self = removal;
  char *path = self->paths->pdata[index];
  g_autofree char *parent = g_path_get_dirname(path);
  const char *trash = text_map_get(self->trash_folders, parent);
  if (trash != NULL)
    return move_to_trash(&(Location){.authority = self->authority, .path = path}, trash, error);
  /* It answers false only if there was nothing to delete. */
  json_auto_t *done =
      hdfs_ask(&(HdfsRequest){"DELETE", self->authority, path, "DELETE&recursive", "true"},
               "boolean", error);
  return done != NULL;
}

gboolean hdfs_remove(const Location *folder, const GPtrArray *paths, gboolean purge,
                     GError **error) {
  g_autoptr(GHashTable) trash_folders = text_map_new();
  Removal removal = {folder->authority, paths, trash_folders};
  if (!purge && has_trash(folder) && !make_trash_folders(&removal, error))
    return FALSE;
  return parallel_run(paths->len, DELETIONS_AT_ONCE, remove_path, &removal, error);
}

typedef struct {
  const GPtrArray *files;
  GError *first_failure;
} Singles;

/* It looks first, because DELETE takes an empty folder too. */
static gboolean delete_file(guint index, gpointer singles, GError **error) {
  Singles *self = singles;
  const Location *file = self->files->pdata[index];
  GError *failure = NULL;
  FileStatus status;
  if (hdfs_status(file, &status, &failure) && status.kind == FILE_REGULAR)
    json_decref(
        hdfs_ask(&(HdfsRequest){"DELETE", file->authority, file->path, "DELETE&recursive", "false"},
                 "boolean", &failure));
  if (failure != NULL &&
      !g_atomic_pointer_compare_and_exchange(&self->first_failure, NULL, failure))
    g_error_free(failure);
  return TRUE;
}

gboolean hdfs_delete_files(const GPtrArray *files, GError **error) {
  Singles singles = {files, NULL};
  return parallel_run(files->len, DELETIONS_AT_ONCE, delete_file, &singles, error) &&
         hdfs_forgive_absence(singles.first_failure, error);
}
