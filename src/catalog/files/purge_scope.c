#include "catalog/files/purge_scope.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/files/name_filter.h"
#include "catalog/files/ownership.h"
#include "iceberg/reach.h"
#include "store/table/history_search.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

struct PurgeScope {
  GPtrArray *folders;
  /* What the Iceberg tables in and around those reach, or NULL if there are none. */
  NameFilter *needed;
  /* Files come folder by folder, and reading links is slow. */
  char *last_folder;
  gboolean has_last_folder;
};

void purge_scope_free(PurgeScope *self) {
  g_ptr_array_unref(self->folders);
  g_clear_pointer(&self->needed, name_filter_free);
  g_free(self->last_folder);
  g_free(self);
}

/* It may be rolled back to any of their common metadata files, whose snapshots it need not have. */
static gboolean fail_for_twin(GError **error) {
  return fail(error, ERROR_META, "another table has the same UUID, and so the same past");
}

static gboolean check_no_twin(Db *db, const char *uuid, GError **error) {
  gboolean is_found = FALSE;
  return uuid == NULL ||
         (tables_have_uuid(db, uuid, 0, &is_found, error) && (!is_found || fail_for_twin(error)));
}

static gboolean add_unshared(PurgeScope *self, Db *db, const GPtrArray *folders,
                             GPtrArray *neighbours, GError **error) {
  g_autoptr(GPtrArray) users = ownership_check_files(db, folders, neighbours, error);
  for (guint index = 0; users != NULL && index < folders->len; index++)
    if (users->pdata[index] == NULL)
      g_ptr_array_add(self->folders, g_strdup(folders->pdata[index]));
    else
      log_warning("the files under %s were left: %s", (char *)folders->pdata[index],
                  (char *)users->pdata[index]);
  return users != NULL;
}

static gboolean note_needed(FileRank rank, const char *location, gpointer needed, GError **error) {
  name_filter_add(needed, location);
  return TRUE;
}

static gboolean spare_neighbour(PurgeScope *self, const char *pointer, const char *uuid,
                                GError **error) {
  g_auto(TableOutline) outline = {0};
  g_autoptr(GError) cause = NULL;
  if (self->needed == NULL)
    self->needed = name_filter_new();
  const gboolean is_read = table_outline_read(&outline, pointer, 0, &cause);
  if (is_read && text_equal_caseless(text_or(outline.uuid, ""), text_or(uuid, "")))
    return fail_for_twin(error);
  const ReachVisitor visitor = {.wants_data = TRUE, .visit = note_needed, .data = self->needed};
  return (is_read && reach_walk(pointer, &visitor, &cause)) ||
         fail(error, error_is(cause, ERROR_STORAGE) ? ERROR_STORAGE : ERROR_META,
              "the table at %s shares the folder, and what it needs cannot be read: %s", pointer,
              cause->message);
}

PurgeScope *purge_scope_find(Db *db, const GPtrArray *folders, const char *uuid, GError **error) {
  g_autoptr(PurgeScope) self = g_new0(PurgeScope, 1);
  g_autoptr(GPtrArray) neighbours = text_list_new();
  self->folders = text_list_new();
  const gboolean is_asked =
      check_no_twin(db, uuid, error) && add_unshared(self, db, folders, neighbours, error);
  db_release(db);
  if (!is_asked)
    return NULL;
  if (self->folders->len == 0)
    return fail_null(error, ERROR_META, "others need all its folders");
  for (guint index = 0; index < neighbours->len; index++)
    if (!spare_neighbour(self, neighbours->pdata[index], uuid, error))
      return NULL;
  return g_steal_pointer(&self);
}

static gboolean has_folder(const PurgeScope *self, const char *folder) {
  g_autofree char *resolved = warehouse_resolve(folder);
  for (guint index = 0; index < self->folders->len; index++)
    if (location_is_within(resolved, self->folders->pdata[index]))
      return TRUE;
  return FALSE;
}

gboolean purge_scope_has(PurgeScope *self, const char *file) {
  if (self->needed != NULL && name_filter_may_have(self->needed, file))
    return FALSE;
  g_autofree char *folder = location_parent(file);
  if (!text_equal(folder, self->last_folder)) {
    self->has_last_folder = has_folder(self, folder);
    g_free(self->last_folder);
    self->last_folder = g_steal_pointer(&folder);
  }
  return self->has_last_folder;
}
