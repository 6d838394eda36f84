#include "warehouse/storage.h"

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"

/* A location, and the storage that it is on. */
typedef struct {
  const Storage *storage;
  Location *location;
} Place;

static void place_clear(Place *place) {
  g_clear_pointer(&place->location, location_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static gboolean find_place(const char *text, Place *place, GError **error) {
  place->location = location_parse(text_or(text, ""));
  const Location *location = place->location;
  if (text_equal_caseless(location->scheme, "file") && *location->path == '/' &&
      (location->authority == NULL || text_equal(location->authority, "localhost")))
    place->storage = &local_storage;
  return place->storage != NULL ||
         fail(error, ERROR_META, "icelatch does no file work on the storage of %s", text);
}

gboolean warehouse_reaches(const char *location) {
  g_auto(Place) place = {0};
  return find_place(location, &place, NULL);
}

gboolean warehouse_status(const char *location, FileStatus *status, GError **error) {
  g_auto(Place) place = {0};
  return find_place(location, &place, error) &&
         place.storage->status(place.location, status, error);
}

gboolean warehouse_list(const char *folder, FileVisitor visit, gpointer data, GError **error) {
  g_auto(Place) place = {0};
  return find_place(folder, &place, error) &&
         place.storage->list(place.location, visit, data, error);
}

gboolean warehouse_check_expendable(const char *location, GError **error) {
  return !(location_is_within(settings()->warehouse_root, location) ||
           location_is_within(settings()->warehouse_external_root, location) ||
           location_is_root(location)) ||
         fail(error, ERROR_META, "%s holds a whole warehouse", location);
}

void warehouse_delete(const char *location, gboolean purge) {
  g_auto(Place) place = {0};
  g_autoptr(GError) error = NULL;
  if (!text_is_empty(location) &&
      !(find_place(location, &place, &error) && warehouse_check_expendable(location, &error) &&
        place.storage->delete (place.location, purge, &error)))
    log_warning("the files under %s were left: %s", location, error->message);
}

void warehouse_delete_empty_parents(const char *location, const char *boundary) {
  g_autofree char *parent = location_parent(text_or(location, ""));
  g_auto(Place) place = {0};
  if (location_is_within(parent, boundary) && !location_equal(parent, boundary) &&
      find_place(parent, &place, NULL) && place.storage->delete_if_empty(place.location))
    warehouse_delete_empty_parents(parent, boundary);
}

gboolean warehouse_empty(const char *folder, gboolean purge, GError **error) {
  g_auto(Place) place = {0};
  return find_place(folder, &place, error) && warehouse_check_expendable(folder, error) &&
         place.storage->delete (place.location, purge, error) &&
         place.storage->make_folder(place.location, error);
}

/* A folder that was made at `to`, or moved there from `from`. */
typedef struct {
  char *from;
  char *to;
} FileChange;

struct FileChanges {
  GArray *changes;
};

static void change_clear(gpointer change) {
  g_free(((FileChange *)change)->from);
  g_free(((FileChange *)change)->to);
}

FileChanges *file_changes_new(void) {
  FileChanges *self = g_new(FileChanges, 1);
  self->changes = g_array_new(FALSE, FALSE, sizeof(FileChange));
  g_array_set_clear_func(self->changes, change_clear);
  return self;
}

static void undo(const FileChange *change) {
  g_auto(Place) to = {0};
  g_auto(Place) from = {0};
  g_autoptr(GError) error = NULL;
  if (!find_place(change->to, &to, NULL))
    return;
  /* Somebody else may have written there meanwhile. */
  if (change->from == NULL)
    to.storage->delete_if_empty(to.location);
  else if (!find_place(change->from, &from, &error) ||
           !to.storage->move(to.location, from.location, &error))
    log_error("a change failed, and its files could not be moved back from %s to %s: %s",
              change->to, change->from, error->message);
}

void file_changes_free(FileChanges *self) {
  for (guint index = self->changes->len; index > 0; index--)
    undo(&g_array_index(self->changes, FileChange, index - 1));
  g_array_unref(self->changes);
  g_free(self);
}

void file_changes_keep(FileChanges *self) {
  g_array_set_size(self->changes, 0);
}

static void remember(FileChanges *self, const char *from, const char *to) {
  g_array_append_vals(self->changes, &(FileChange){g_strdup(from), g_strdup(to)}, 1);
}

/* Each missing parent is remembered too, so that undoing leaves none behind. */
static gboolean make_folder(FileChanges *self, const char *folder, FileKind *found,
                            GError **error) {
  g_auto(Place) place = {0};
  FileStatus status = {FILE_MISSING, 0};
  if (!find_place(folder, &place, NULL))
    return TRUE;
  if (!place.storage->status(place.location, &status, error))
    return FALSE;
  *found = status.kind;
  if (status.kind == FILE_FOLDER)
    return TRUE;
  g_autofree char *parent = location_parent(folder);
  if ((parent != NULL && !make_folder(self, parent, &(FileKind){FILE_MISSING}, error)) ||
      !place.storage->make_folder(place.location, error))
    return FALSE;
  remember(self, NULL, folder);
  return TRUE;
}

gboolean file_changes_make_folder(FileChanges *self, const char *folder, gboolean *had_files,
                                  GError **error) {
  FileKind found = FILE_MISSING;
  g_autoptr(GError) failure = NULL;
  if (!make_folder(self, folder, &found, &failure))
    return fail(error, ERROR_META, "%s is not a directory or unable to create one: %s", folder,
                failure->message);
  if (had_files != NULL)
    *had_files = found == FILE_FOLDER;
  return TRUE;
}

static gboolean move(FileChanges *self, const char *from, const char *to, GError **error) {
  g_auto(Place) source = {0};
  g_auto(Place) target = {0};
  FileStatus status;
  if (!find_place(from, &source, error) || !find_place(to, &target, error) ||
      !warehouse_check_expendable(from, error))
    return FALSE;
  if (!location_same_storage(source.location, target.location))
    return fail(error, ERROR_META, "they are on different file systems");
  if (!target.storage->status(target.location, &status, error))
    return FALSE;
  if (status.kind != FILE_MISSING)
    return fail(error, ERROR_META, "the new location already exists");
  if (!source.storage->status(source.location, &status, error))
    return FALSE;
  if (status.kind == FILE_MISSING)
    return TRUE;
  g_autofree char *parent = location_parent(to);
  if (!file_changes_make_folder(self, parent, NULL, error) ||
      !source.storage->move(source.location, target.location, error))
    return FALSE;
  remember(self, from, to);
  return TRUE;
}

gboolean file_changes_move(FileChanges *self, const char *from, const char *to, GError **error) {
  g_autoptr(GError) failure = NULL;
  return move(self, from, to, &failure) ||
         fail(error, ERROR_INVALID_OPERATION, "Cannot move %s to %s: %s", from, to,
              failure->message);
}
