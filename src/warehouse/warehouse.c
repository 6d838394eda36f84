#include "warehouse/warehouse.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "warehouse/http_client.h"
#include "warehouse/local/local_trash.h"
#include "warehouse/place.h"

gboolean warehouse_reaches(const char *location) {
  g_auto(Place) place = {0};
  return place_find(location, FOLLOW_LAST_LINK, &place, NULL);
}

gboolean warehouse_may_reach(const char *location) {
  g_auto(Place) place = {0};
  return place_find(location, BY_NAME_ALONE, &place, NULL);
}

gboolean warehouse_is_remote(const char *location) {
  g_auto(Place) place = {0};
  return place_find(location, BY_NAME_ALONE, &place, NULL) && place.storage != &local_storage;
}

gboolean warehouse_status(const char *location, FileStatus *status, GError **error) {
  g_auto(Place) place = {0};
  return place_find(location, FOLLOW_LAST_LINK, &place, error) &&
         place.storage->status(place.location, status, error);
}

gboolean warehouse_list(const char *folder, FileVisitor visit, gpointer data, GError **error) {
  g_auto(Place) place = {0};
  return place_find(folder, FOLLOW_LAST_LINK, &place, error) &&
         place.storage->list(place.location, visit, data, error);
}

gboolean warehouse_read(const char *location, gint64 deadline, FileConsumer consume, gpointer data,
                        GError **error) {
  g_auto(Place) place = {0};
  return place_find(location, FOLLOW_LAST_LINK, &place, error) &&
         place.storage->read(place.location, deadline, consume, data, error);
}

static gboolean find_file(const char *location, Place *place, GError **error) {
  return place_find_expendable(location, place, error) ||
         error_recast(error, ERROR_META, ERROR_OUT_OF_REACH);
}

gboolean warehouse_write_new(const char *location, GBytes *content, GError **error) {
  g_auto(Place) place = {0};
  return find_file(location, &place, error) &&
         place.storage->write_new(place.location, content, error);
}

/* The files of one bucket or name service, which may go in one request. */
typedef struct {
  const Storage *storage;
  GPtrArray *files;
} FileGroup;

static void file_group_clear(gpointer group) {
  g_ptr_array_unref(((FileGroup *)group)->files);
}

static GPtrArray *group_for(GArray *groups, const Place *place) {
  for (guint index = 0; index < groups->len; index++) {
    GPtrArray *files = g_array_index(groups, FileGroup, index).files;
    if (location_same_storage(files->pdata[0], place->location))
      return files;
  }
  FileGroup group = {place->storage, g_ptr_array_new_with_free_func((GDestroyNotify)location_free)};
  g_array_append_val(groups, group);
  return group.files;
}

/* Reading links costs more than deleting, and files come folder by folder. */
typedef struct {
  char *spelling;
  /* NULL unless it is on local disk, under a root, and has none inside it. */
  char *resolved;
} LastFolder;

static void last_folder_clear(LastFolder *self) {
  g_clear_pointer(&self->spelling, g_free);
  g_clear_pointer(&self->resolved, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LastFolder, last_folder_clear)

static void enter_folder(LastFolder *last, const char *folder) {
  g_auto(Place) place = {0};
  last_folder_clear(last);
  last->spelling = g_strdup(folder);
  if (place_find(folder, FOLLOW_LAST_LINK, &place, NULL) && place.storage == &local_storage &&
      !place.holds_root)
    last->resolved = location_to_text(place.location);
}

static gboolean find_next_file(LastFolder *last, const char *location, Place *place,
                               GError **error) {
  g_autofree char *folder = location_parent(location);
  if (!text_equal(folder, last->spelling))
    enter_folder(last, folder);
  if (last->resolved == NULL)
    return find_file(location, place, error);
  g_autoptr(Location) given = location_parse(location);
  g_autofree char *resolved = location_child(last->resolved, strrchr(given->path, '/') + 1);
  *place = (Place){.storage = &local_storage, .location = location_parse(resolved)};
  return TRUE;
}

gboolean warehouse_delete_files(GPtrArray *locations, GError **error) {
  g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(FileGroup));
  g_array_set_clear_func(groups, file_group_clear);
  g_auto(LastFolder) last = {0};
  GError *first = NULL;
  for (guint index = 0; index < locations->len; index++) {
    g_auto(Place) place = {0};
    if (!find_next_file(&last, locations->pdata[index], &place, first == NULL ? &first : NULL))
      continue;
    GPtrArray *files = group_for(groups, &place);
    g_ptr_array_add(files, g_steal_pointer(&place.location));
  }
  for (guint index = 0; index < groups->len; index++) {
    const FileGroup *group = &g_array_index(groups, FileGroup, index);
    group->storage->delete_files(group->files, first == NULL ? &first : NULL);
  }
  if (first != NULL)
    g_propagate_error(error, first);
  return first == NULL;
}

char *warehouse_resolve(const char *folder) {
  g_auto(Place) place = {0};
  return place_find(folder, FOLLOW_LAST_LINK, &place, NULL) ? location_to_text(place.location)
                                                            : NULL;
}

gboolean warehouse_holds_root(const char *location) {
  g_auto(Place) place = {0};
  const gboolean is_reached G_GNUC_UNUSED = place_find(location, FOLLOW_LAST_LINK, &place, NULL);
  return place.holds_root;
}

gboolean warehouse_check_expendable(const char *location, GError **error) {
  g_auto(Place) place = {0};
  return place_find_expendable(location, &place, error);
}

void warehouse_delete_empty_parents(const char *location, const char *boundary) {
  g_autofree char *parent = location_parent(text_or(location, ""));
  g_auto(Place) place = {0};
  if (location_is_within(parent, boundary) && !location_equal(parent, boundary) &&
      place_find_expendable(parent, &place, NULL) && place.storage->delete_if_empty(place.location))
    warehouse_delete_empty_parents(parent, boundary);
}

GPtrArray *warehouse_roots(void) {
  return place_roots();
}

void warehouse_warn_of_unreachable_roots(void) {
  g_autoptr(GPtrArray) roots = place_roots();
  for (guint index = 0; index < roots->len; index++) {
    g_auto(Place) place = {0};
    g_autoptr(GError) error = NULL;
    if (!place_find(roots->pdata[index], BY_NAME_ALONE, &place, &error))
      log_warning("files under %s will not be verified, moved or deleted: %s",
                  (char *)roots->pdata[index], error->message);
  }
}

void warehouse_expire_trash(void) {
  static gboolean is_failing;
  g_autoptr(GError) error = NULL;
  const gboolean done = settings()->trash_interval == 0 || local_trash_expire(&error);
  if (!done && !is_failing)
    log_warning("the trash was not emptied: %s", error->message);
  is_failing = !done;
}

void warehouse_begin_work(void) {
  http_renew_patience();
}

void warehouse_stop_waiting(void) {
  http_lose_patience();
}
