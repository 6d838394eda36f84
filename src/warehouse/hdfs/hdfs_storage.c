#include "warehouse/storage.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "warehouse/hdfs/hdfs_paths.h"
#include "warehouse/hdfs/hdfs_removal.h"
#include "warehouse/hdfs/hdfs_write.h"

static gboolean check_configured(const Location *location, GError **error) {
  return hdfs_check_configured(location->authority, error);
}

static gboolean read_file(const Location *file, gint64 deadline, FileConsumer consume,
                          gpointer data, GError **error) {
  g_auto(HttpTransfer) transfer = {.deadline = deadline, .consume = consume, .data = data};
  return hdfs_send(&(HdfsRequest){"GET", file->authority, file->path, "OPEN", NULL}, &transfer,
                   error);
}

/* Gets each entry, with its path below the top. Says whether to go into it, if it is a folder. */
typedef gboolean (*EntryVisitor)(const char *path, const json_t *entry, gpointer data);

typedef struct {
  const Location *top;
  EntryVisitor visit;
  gpointer data;
} Listing;

static gboolean list_below(const Listing *listing, const char *folder, guint depth, GError **error);

static gboolean visit_entry(const Listing *listing, const char *folder, const json_t *entry,
                            guint depth, GError **error) {
  const char *name = member_text(entry, "pathSuffix");
  if (text_is_empty(name))
    return TRUE;
  g_autofree char *path = *folder != '\0' ? location_child(folder, name) : g_strdup(name);
  if (listing->visit(path, entry, listing->data) && hdfs_status_from(entry).kind == FILE_FOLDER)
    return list_below(listing, path, depth + 1, error);
  return TRUE;
}

/* `folder` is relative to the top. */
static gboolean list_below(const Listing *listing, const char *folder, guint depth,
                           GError **error) {
  if (depth > DEEPEST_FOLDER)
    return fail(error, ERROR_STORAGE, "folders are nested more than %d deep", DEEPEST_FOLDER);
  g_autofree char *path = location_child(listing->top->path, folder);
  for (char *next = g_strdup(""); next != NULL;) {
    g_autofree char *after = g_steal_pointer(&next);
    GError *failure = NULL;
    json_auto_t *page =
        hdfs_ask(&(HdfsRequest){"GET", listing->top->authority, path,
                                *after != '\0' ? "LISTSTATUS_BATCH&startAfter" : "LISTSTATUS_BATCH",
                                *after != '\0' ? after : NULL},
                 "DirectoryListing", &failure);
    if (page == NULL)
      return hdfs_forgive_absence(failure, error);
    json_t *entries = NULL;
    json_int_t remaining = 0;
    if (json_unpack(page, "{s:{s:{s:o}}, s:I}", "partialListing", "FileStatuses", "FileStatus",
                    &entries, "remainingEntries", &remaining) != 0)
      return fail(error, ERROR_STORAGE, "WebHDFS sent a list of files that cannot be read");
    const json_t *entry = NULL;
    for (size_t index = 0; index < json_array_size(entries); index++)
      if (!visit_entry(listing, folder, entry = json_array_get(entries, index), depth, error))
        return FALSE;
    const char *last = member_text(entry, "pathSuffix");
    next = remaining > 0 && !text_equal(last, after) ? g_strdup(last) : NULL;
  }
  return TRUE;
}

typedef struct {
  FileVisitor visit;
  gpointer data;
} FileListing;

static gboolean visit_file(const char *path, const json_t *entry, gpointer data) {
  const FileListing *listing = data;
  if (hdfs_status_from(entry).kind != FILE_FOLDER)
    listing->visit(path, hdfs_status_from(entry).size, listing->data);
  return TRUE;
}

static gboolean list(const Location *folder, FileVisitor visit, gpointer data, GError **error) {
  return list_below(&(Listing){folder, visit_file, &(FileListing){visit, data}}, "", 0, error);
}

static gboolean move(const Location *from, const Location *to, GPtrArray *copied, GError **error) {
  return hdfs_rename(from, to, "NONE", error);
}

typedef struct {
  const char *top;
  Deletion *deletion;
  /* Files and whole folders, which are deleted one by one only if their folder stays. */
  GPtrArray *old;
} Sorting;

/* A table may have a million folders, so only those with a changed entry are gone into. */
static gboolean sort_entry(const char *path, const json_t *entry, gpointer data) {
  const Sorting *sorting = data;
  const gint64 written_at = member_number(entry, "modificationTime") * 1000;
  const gboolean is_folder = hdfs_status_from(entry).kind == FILE_FOLDER;
  Deletion trial = *sorting->deletion;
  /* An encryption zone, or a folder with snapshots, has its trash inside it. */
  if (is_folder && sorting->deletion->keeps_folder && text_equal(path, ".Trash"))
    return FALSE;
  if (deletion_spares(is_folder ? &trial : sorting->deletion, written_at))
    return TRUE;
  g_ptr_array_add(sorting->old, location_child(sorting->top, path));
  return FALSE;
}

static gboolean delete_tree(const Location *location, Deletion *deletion, GError **error) {
  g_autoptr(GPtrArray) paths = text_list_new();
  FileStatus status;
  if (!hdfs_status(location, &status, error))
    return FALSE;
  if (status.kind == FILE_MISSING)
    return TRUE;
  Sorting sorting = {location->path, deletion, paths};
  if (!list_below(&(Listing){location, sort_entry, &sorting}, "", 0, error))
    return FALSE;
  if (!deletion->has_spared && !(deletion->keeps_folder && status.kind == FILE_FOLDER)) {
    g_ptr_array_set_size(paths, 0);
    g_ptr_array_add(paths, g_strdup(location->path));
  }
  return hdfs_remove(location, paths, deletion->purge, error);
}

static gboolean delete_if_empty(const Location *folder) {
  FileStatus status;
  return hdfs_status(folder, &status, NULL) && status.kind == FILE_FOLDER &&
         hdfs_change(
             &(HdfsRequest){"DELETE", folder->authority, folder->path, "DELETE&recursive", "false"},
             NULL);
}

const Storage hdfs_storage = {.check_configured = check_configured,
                              .read = read_file,
                              .status = hdfs_status,
                              .list = list,
                              .write_new = hdfs_write_new,
                              .delete_files = hdfs_delete_files,
                              .make_folder = hdfs_make_folder,
                              .move = move,
                              .delete = delete_tree,
                              .delete_if_empty = delete_if_empty};
