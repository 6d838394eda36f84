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

/* Keeps apart the calls that work ahead, as their tables' rows otherwise would. */
static GMutex turn;

void work_ahead_clear(WorkAhead *self) {
  g_clear_pointer(&self->files, file_changes_free);
  if (self->has_turn)
    g_mutex_unlock(&turn);
}

/* A transaction in SQLite holds the whole database. So it is given up for the slow work, and the
 * call runs again. If the call then plans the same work, it takes over what was done. */
static gboolean work_ahead(const Change *change, FileChanges *files, GError **error) {
  WorkAhead *ahead = change->ahead;
  if (ahead->files != NULL && file_changes_plans_equal(ahead->files, files)) {
    file_changes_swap(ahead->files, files);
    g_clear_pointer(&ahead->files, file_changes_free);
    return TRUE;
  }
  db_release(change->db);
  g_clear_pointer(&ahead->files, file_changes_free);
  if (!ahead->has_turn) {
    /* The plan may go stale during the wait, so it is made again first. */
    g_mutex_lock(&turn);
    ahead->has_turn = TRUE;
  } else if (file_changes_carry_out(files, error)) {
    ahead->files = file_changes_new();
    file_changes_swap(ahead->files, files);
  } else {
    return FALSE;
  }
  return fail(error, ERROR_AGAIN, "The table kept changing while its files were being worked on");
}

gboolean change_carry_out(const Change *change, FileChanges *files, GError **error) {
  gboolean is_remote = file_changes_plan_is_remote(files);
  if (is_remote && store_is_embedded(db_store(change->db)))
    return work_ahead(change, files, error);
  if (is_remote)
    db_step_aside(change->db);
  return file_changes_carry_out(files, error);
}
