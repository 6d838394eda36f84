#include "warehouse/hdfs/hdfs_write.h"

#include "base/error.h"
#include "config/settings.h"
#include "warehouse/hdfs/hdfs_paths.h"

enum { HADOOP_UMASK = 022, MOST_DRAFTS = 4 };

/* A name node applies no mask itself. Under a default ACL it goes by the unmasked mode instead. */
static char *masked(guint mode) {
  const gint64 chosen = settings()->warehouse_umask;
  return g_strdup_printf("%03o", (guint)(mode & ~(chosen == UMASK_UNSET ? HADOOP_UMASK : chosen)));
}

gboolean hdfs_make_folder(const Location *folder, GError **error) {
  g_autofree char *mode = masked(0777);
  return hdfs_change(&(HdfsRequest){"PUT", folder->authority, folder->path,
                                    "MKDIRS&unmaskedpermission=777&permission", mode},
                     error);
}

static void discard(const Location *draft) {
  hdfs_change(&(HdfsRequest){"DELETE", draft->authority, draft->path, "DELETE&recursive", "false"},
              NULL);
}

/* HttpFS would move the draft into a folder of that name, but no writer of tables makes one. */
static gboolean publish(const Location *draft, const Location *file, GError **error) {
  g_autoptr(GError) failure = NULL;
  FileStatus source;
  FileStatus target;
  if (hdfs_rename(draft, file, "NONE", &failure))
    return TRUE;
  if (hdfs_status(file, &target, NULL) && target.kind != FILE_MISSING &&
      hdfs_status(draft, &source, NULL) && source.kind != FILE_MISSING)
    return fail(error, ERROR_ALREADY_EXISTS, "%s exists already", file->path);
  return fail(error, ERROR_STORAGE, "%s", failure->message);
}

/* A data node closes a file whose writer is cut off, with whatever had come. So the file gets its
 * name only when it is whole, and a draft that an attempt has touched is never used again. */
static gboolean write_draft(const Location *folder, const Location *file, GBytes *content,
                            gboolean *is_spoilt, GError **error) {
  g_autofree char *id = g_uuid_string_random();
  g_autofree char *name = g_strconcat(".icelatch-", id, NULL);
  g_autofree char *path = location_child(folder->path, name);
  g_autofree char *mode = masked(0666);
  const Location draft = {.authority = folder->authority, .path = path};
  const gboolean is_written =
      hdfs_upload(&(HdfsRequest){"PUT", draft.authority, path,
                                 "CREATE&overwrite=false&unmaskedpermission=666&permission", mode},
                  content, error);
  *is_spoilt = error_is(*error, ERROR_ALREADY_EXISTS);
  if (is_written && publish(&draft, file, error))
    return TRUE;
  discard(&draft);
  return FALSE;
}

/* Folders that CREATE made would take their parent's mode, and not the mask. */
gboolean hdfs_write_new(const Location *file, GBytes *content, GError **error) {
  g_autofree char *parent = g_path_get_dirname(file->path);
  const Location folder = {.authority = file->authority, .path = parent};
  if (!hdfs_make_folder(&folder, error))
    return FALSE;
  for (guint drafts = 0; drafts < MOST_DRAFTS; drafts++) {
    g_autoptr(GError) failure = NULL;
    gboolean is_spoilt = FALSE;
    if (write_draft(&folder, file, content, &is_spoilt, &failure))
      return TRUE;
    if (!is_spoilt)
      return fail(error,
                  error_is(failure, ERROR_ALREADY_EXISTS) ? ERROR_ALREADY_EXISTS : ERROR_STORAGE,
                  "%s", failure->message);
  }
  return fail(error, ERROR_STORAGE, "the writing of %s was cut off %d times", file->path,
              MOST_DRAFTS);
}
