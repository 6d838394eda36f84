#include "warehouse/hdfs/hdfs_paths.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"

FileStatus hdfs_status_from(const json_t *entry) {
  gboolean is_folder = text_equal(member_text(entry, "type"), "DIRECTORY");
  return (FileStatus){is_folder ? FILE_FOLDER : FILE_REGULAR, member_number(entry, "length"),
                      member_number(entry, "fileId")};
}

gboolean hdfs_forgive_absence(GError *failure, GError **error) {
  if (failure == NULL || error_forgive(&failure, ERROR_FILE_MISSING))
    return TRUE;
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean hdfs_status(const Location *location, FileStatus *status, GError **error) {
  GError *failure = NULL;
  json_auto_t *entry =
      hdfs_ask(&(HdfsRequest){"GET", location->authority, location->path, "GETFILESTATUS", NULL},
               "FileStatus", &failure);
  *status = entry != NULL ? hdfs_status_from(entry) : (FileStatus){.kind = FILE_MISSING};
  return hdfs_forgive_absence(failure, error);
}

gboolean hdfs_change(const HdfsRequest *request, GError **error) {
  json_auto_t *done = hdfs_ask(request, "boolean", error);
  return done != NULL &&
         (json_is_true(done) ||
          fail(error, ERROR_STORAGE, "HDFS declined %.*s of %s",
               (int)strcspn(request->operation, "&"), request->operation, request->path));
}

/* With renameoptions, a name node refuses a target that exists, where it would otherwise move the
 * source inside it, and its reply is empty. HttpFS ignores that option. */
static gboolean rename_path(const Location *from, const Location *to, const char *option,
                            GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  g_autofree char *operation = g_strdup_printf("RENAME&renameoptions=%s&destination", option);
  return hdfs_send(&(HdfsRequest){"PUT", from->authority, from->path, operation, to->path},
                   &transfer, error) &&
         (strstr(transfer.body->str, "false") == NULL ||
          fail(error, ERROR_STORAGE, "HDFS declined to rename %s", from->path));
}

/* If a reply was lost, the rename that was sent again fails although the first one worked. */
gboolean hdfs_rename(const Location *from, const Location *to, const char *option, GError **error) {
  g_autoptr(GError) failure = NULL;
  FileStatus source;
  FileStatus target;
  if (rename_path(from, to, option, &failure))
    return TRUE;
  if (!hdfs_status(from, &source, NULL) || !hdfs_status(to, &target, NULL))
    return fail(error, ERROR_STORAGE, "%s; the files may have moved all the same",
                failure->message);
  return (source.kind == FILE_MISSING && target.kind != FILE_MISSING) ||
         fail(error, ERROR_STORAGE, "%s", failure->message);
}
