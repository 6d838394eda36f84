#include "warehouse/local/local_tree.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/local/local_paths.h"

/* Visits every file below a name, or with a `deletion` deletes them and it. */
typedef struct {
  GString *path;
  gsize folder_length;
  FileVisitor visit;
  gpointer data;
  Deletion *deletion;
  /* The inodes of files that it has taken one of several names from, which changes their ctime. */
  GHashTable *unlinked;
  /* If set, what would be deleted is only noted here. */
  GPtrArray *doomed;
  guint spared;
} Walk;

static gboolean walk_entry(Walk *walk, int parent, const char *name, guint depth, GError **error);

static gboolean walk_folder(Walk *walk, int parent, const char *name, guint depth, GError **error) {
  if (depth > DEEPEST_FOLDER)
    return fail(error, ERROR_STORAGE, "folders are nested more than %d deep", DEEPEST_FOLDER);
  int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  g_autoptr(DIR) folder = descriptor >= 0 ? fdopendir(descriptor) : NULL;
  if (folder == NULL)
    return errno == ENOENT || local_report(walk->path->str, error);
  const gsize length = walk->path->len;
  for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
    if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
      continue;
    g_string_append(g_string_append_c(walk->path, '/'), entry->d_name);
    if (!walk_entry(walk, descriptor, entry->d_name, depth + 1, error))
      return FALSE;
    g_string_truncate(walk->path, length);
  }
  return TRUE;
}

static gint64 microseconds(struct statx_timestamp time) {
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* A ctime, unlike an mtime, cannot be set back. A folder's changes with its content, so it counts
 * only where the content has not changed since, as after a rename into place. Otherwise a folder
 * goes by its birth, where the file system keeps that. */
static gint64 arrived_at(const struct statx *facts) {
  const gint64 changed = microseconds(facts->stx_ctime);
  if (!S_ISDIR(facts->stx_mode) || changed > microseconds(facts->stx_mtime))
    return changed;
  return (facts->stx_mask & STATX_BTIME) != 0 ? microseconds(facts->stx_btime) : 0;
}

static gboolean spares(Walk *walk, const struct statx *facts) {
  /* A new file may have been given the same inode. */
  if (g_hash_table_contains(walk->unlinked, &facts->stx_ino) &&
      microseconds(facts->stx_mtime) <= walk->deletion->decided_at)
    return FALSE;
  if (deletion_spares(walk->deletion, arrived_at(facts)))
    return TRUE;
  if (!S_ISDIR(facts->stx_mode) && facts->stx_nlink > 1)
    g_hash_table_add(walk->unlinked, g_memdup2(&facts->stx_ino, sizeof facts->stx_ino));
  return FALSE;
}

static gboolean delete_entry(Walk *walk, int parent, const char *name, gboolean is_folder,
                             GError **error) {
  if (unlinkat(parent, name, is_folder ? AT_REMOVEDIR : 0) == 0 || errno == ENOENT)
    return TRUE;
  walk->deletion->has_spared |= errno == ENOTEMPTY;
  return errno == ENOTEMPTY || local_report(walk->path->str, error);
}

static gboolean walk_entry(Walk *walk, int parent, const char *name, guint depth, GError **error) {
  const unsigned wanted = STATX_BASIC_STATS | STATX_BTIME;
  struct statx facts = {0};
  if (parent < 0 || statx(parent, name, AT_SYMLINK_NOFOLLOW, wanted, &facts) != 0)
    return local_is_absence() || local_report(walk->path->str, error);
  if (walk->deletion != NULL && spares(walk, &facts)) {
    walk->spared++;
    return TRUE;
  }
  const guint spared_before = walk->spared;
  const guint first_inside = walk->doomed != NULL ? walk->doomed->len : 0;
  if (S_ISDIR(facts.stx_mode) && !walk_folder(walk, parent, name, depth, error))
    return FALSE;
  if (walk->deletion != NULL && walk->deletion->keeps_folder && depth == 0 &&
      S_ISDIR(facts.stx_mode))
    return TRUE;
  if (walk->doomed != NULL && walk->spared == spared_before) {
    g_ptr_array_set_size(walk->doomed, (int)first_inside);
    g_ptr_array_add(walk->doomed, g_strdup(walk->path->str));
  }
  if (walk->deletion != NULL)
    return walk->doomed != NULL || delete_entry(walk, parent, name, S_ISDIR(facts.stx_mode), error);
  if (S_ISREG(facts.stx_mode) && depth > 0)
    walk->visit(walk->path->str + walk->folder_length + 1, (gint64)facts.stx_size, walk->data);
  return TRUE;
}

static gboolean walk_tree(const Location *top, Walk walk, GError **error) {
  g_autoptr(GString) path = g_string_new(top->path);
  g_auto(Descriptor) parent = local_open_parent(top);
  walk.path = path;
  walk.folder_length = path->len;
  return walk_entry(&walk, parent, local_last_name(top), 0, error);
}

gboolean local_list(const Location *folder, FileVisitor visit, gpointer data, GError **error) {
  return walk_tree(folder, (Walk){.visit = visit, .data = data}, error);
}

gboolean local_delete(const Location *location, Deletion *deletion, GError **error) {
  g_autoptr(GHashTable) unlinked = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  return walk_tree(location, (Walk){.deletion = deletion, .unlinked = unlinked}, error);
}

gboolean local_find_doomed(const Location *location, Deletion *deletion, GPtrArray *paths,
                           GError **error) {
  g_autoptr(GHashTable) unlinked = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  return walk_tree(location, (Walk){.deletion = deletion, .unlinked = unlinked, .doomed = paths},
                   error);
}
