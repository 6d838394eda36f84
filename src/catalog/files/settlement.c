#include "catalog/files/settlement.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/files/ownership.h"
#include "catalog/files/purge.h"
#include "warehouse/file_task.h"
#include "warehouse/warehouse.h"

static Remainder leave(const char *folder, const GError *cause) {
  log_warning("the files under %s were left: %s", folder, cause->message);
  const gboolean is_for_good = error_is(cause, ERROR_OUT_OF_REACH) || error_is(cause, ERROR_META);
  return is_for_good ? REMAINS_NOTHING : REMAINS_TO_DELETE;
}

static Remainder finish(Settlement self, FileTask *task) {
  g_autoptr(GError) error = NULL;
  return self.check_held(self.data, &error) && file_task_finish(task, &error)
             ? REMAINS_NOTHING
             : leave(task->folder, error);
}

static GPtrArray *check_owners(Settlement self, const GPtrArray *folders, GError **error) {
  GPtrArray *answers = ownership_check(self.db, folders, NULL, error);
  db_release(self.db);
  return answers;
}

/* The change has committed, so every row that is still there is somebody else's. */
static Remainder delete_unneeded(Settlement self, const GPtrArray *deletions) {
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  for (guint index = 0; index < deletions->len; index++)
    g_ptr_array_add(folders, ((FileTask *)deletions->pdata[index])->folder);
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) users = check_owners(self, folders, &error);
  if (users == NULL)
    return leave(folders->pdata[0], error);
  Remainder worst = REMAINS_NOTHING;
  for (guint index = 0; index < deletions->len; index++) {
    if (users->pdata[index] != NULL) {
      log_warning("the files under %s were left: %s", (char *)folders->pdata[index],
                  (char *)users->pdata[index]);
      continue;
    }
    const Remainder remainder = finish(self, deletions->pdata[index]);
    worst = MAX(worst, remainder);
  }
  return worst;
}

static gboolean is_same_purge(const FileTask *task, const FileTask *other) {
  return other->kind == TASK_PURGE && text_equal(task->target, other->target);
}

/* A table has a task for each of its folders, and the first does the work of all. */
static Remainder purge(Settlement self, guint first) {
  const FileTask *task = self.tasks->pdata[first];
  if (first > 0 && is_same_purge(task, self.tasks->pdata[first - 1]))
    return REMAINS_NOTHING;
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  for (guint index = first;
       index < self.tasks->len && is_same_purge(task, self.tasks->pdata[index]); index++)
    g_ptr_array_add(folders, ((FileTask *)self.tasks->pdata[index])->folder);
  g_autoptr(GError) error = NULL;
  const PurgeOrder order = {task->target, folders, self.check_held, self.data};
  return purge_run(self.db, &order, &error) ? REMAINS_NOTHING : leave(task->folder, error);
}

Remainder settlement_finish(Settlement self) {
  g_autoptr(GPtrArray) deletions = g_ptr_array_new();
  Remainder worst = REMAINS_NOTHING;
  for (guint index = 0; index < self.tasks->len; index++) {
    FileTask *task = self.tasks->pdata[index];
    g_autoptr(GError) error = NULL;
    Remainder remainder = REMAINS_NOTHING;
    if (task->kind == TASK_PURGE)
      remainder = purge(self, index);
    else if (task->kind != TASK_DELETE)
      remainder = finish(self, task);
    else if (warehouse_check_expendable(task->folder, &error))
      g_ptr_array_add(deletions, task);
    else
      remainder = leave(task->folder, error);
    worst = MAX(worst, remainder);
  }
  const Remainder of_deletions = delete_unneeded(self, deletions);
  return MAX(worst, of_deletions);
}

static Remainder undo(Settlement self, FileTask *task) {
  g_autoptr(GError) error = NULL;
  if (self.check_held(self.data, &error) && file_task_undo(task, &error))
    return REMAINS_NOTHING;
  if (!file_task_displaces(task))
    return leave(text_or(task->target, task->folder), error);
  log_error("a change failed, and its files could not be moved back from %s to %s yet: %s",
            task->target, task->folder, error->message);
  return REMAINS_TO_RESTORE;
}

/* Two for each task: who needs its folder, and who its target. */
static GPtrArray *users_of_both_ends(Settlement self, GError **error) {
  g_autoptr(GPtrArray) ends = g_ptr_array_new();
  for (guint index = 0; index < self.tasks->len; index++) {
    const FileTask *task = self.tasks->pdata[index];
    g_ptr_array_add(ends, task->folder);
    g_ptr_array_add(ends, (gpointer)text_or(task->target, task->folder));
  }
  return check_owners(self, ends, error);
}

Remainder settlement_undo(Settlement self, gboolean is_late) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) users = is_late ? users_of_both_ends(self, &error) : NULL;
  if (is_late && users == NULL) {
    log_error("a change failed, and its file work could not be undone yet: %s", error->message);
    return REMAINS_TO_RESTORE;
  }
  Remainder worst = REMAINS_NOTHING;
  for (guint index = self.tasks->len; index-- > 0;) {
    /* The same move has been made again since, perhaps through a server that knows no claims. */
    if (is_late && users->pdata[index * 2] == NULL && users->pdata[index * 2 + 1] != NULL)
      continue;
    const Remainder remainder = undo(self, self.tasks->pdata[index]);
    worst = MAX(worst, remainder);
  }
  return worst;
}
