#include "catalog/change.h"

#include "base/error.h"

gboolean change_commit(const Change *change, FileChanges *files, GError **error) {
  gboolean committed = db_commit(change->db, error);
  if (committed || error_is(*error, ERROR_OUTCOME_UNKNOWN))
    file_changes_keep(files);
  return committed;
}

gboolean change_failed(FileChanges *files, const GError *error) {
  if (error_is(error, ERROR_RETRY))
    file_changes_keep(files);
  return FALSE;
}
