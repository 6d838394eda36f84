#include "iceberg/reach.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "iceberg/check/manifest.h"
#include "iceberg/metadata_file.h"
#include "store/files/location_store.h"

/* Neighbouring snapshots share most of their manifests. Forgetting them costs only time. */
enum { MOST_BYTES_REMEMBERED = 16 * 1024 * 1024, BYTES_PER_ENTRY = 48 };
/* A file could repeat a key without end. */
enum { MOST_WRITE_PATHS = 8 };

static void outline_piece(const char *key, json_t *piece, gpointer outline) {
  TableOutline *self = outline;
  if (!text_equal(key, "properties"))
    return;
  if (json_object_get(piece, "gc.enabled") != NULL)
    self->owns_data = text_is_true(member_text(piece, "gc.enabled"));
  for (const char *const *path = write_path_keys; *path != NULL; path++)
    if (member_text(piece, *path) != NULL && self->folders->len < MOST_WRITE_PATHS)
      g_ptr_array_add(self->folders, g_strdup(member_text(piece, *path)));
}

gboolean table_outline_read(TableOutline *self, const char *pointer, gint64 deadline,
                            GError **error) {
  *self = (TableOutline){.folders = text_list_new(), .owns_data = TRUE};
  const MetadataPass pass = {deadline, G_MAXUINT64, outline_piece, NULL, self};
  g_autoptr(json_t) skeleton = metadata_file_scan(pointer, &pass, error);
  if (skeleton == NULL)
    return FALSE;
  self->uuid = g_strdup(skeleton_uuid(skeleton));
  g_ptr_array_add(self->folders, g_strdup(member_text(skeleton, "location")));
  return TRUE;
}

void table_outline_clear(TableOutline *self) {
  g_free(self->uuid);
  g_clear_pointer(&self->folders, g_ptr_array_unref);
}

typedef struct {
  const ReachVisitor *visitor;
  const char *pointer;
  GHashTable *seen_manifests;
  gsize seen_bytes;
  /* What ended the walk. It passes by the readers, so that it is not taken for theirs. */
  GError *failure;
} Walk;

static gboolean visit(Walk *self, FileRank rank, const char *location) {
  return self->failure == NULL &&
         (text_is_empty(location) ||
          self->visitor->visit(rank, location, self->visitor->data, &self->failure));
}

static gboolean pass_over(Walk *self, const char *location, const GError *cause) {
  const ReachVisitor *visitor = self->visitor;
  return self->failure == NULL &&
         ((visitor->forgives != NULL && visitor->forgives(location, cause, visitor->data)) ||
          fail(&self->failure, cause->code, "%s: %s", location, cause->message));
}

static gboolean is_new_manifest(Walk *self, const char *location) {
  if (g_hash_table_contains(self->seen_manifests, location))
    return FALSE;
  self->seen_bytes += strlen(location) + BYTES_PER_ENTRY;
  if (self->seen_bytes > MOST_BYTES_REMEMBERED) {
    g_hash_table_remove_all(self->seen_manifests);
    self->seen_bytes = 0;
  }
  return g_hash_table_add(self->seen_manifests, g_strdup(location));
}

static gboolean take_data_file(const ManifestEntry *entry, gpointer walk, GError **error) {
  return visit(walk, RANK_LEAF, entry->location);
}

static gboolean walk_manifest(Walk *self, const char *location) {
  g_autoptr(GError) cause = NULL;
  if (text_is_empty(location) || !is_new_manifest(self, location))
    return TRUE;
  if (self->visitor->wants_data &&
      !manifest_read(location, take_data_file, self, &(gint64){0}, &cause))
    return pass_over(self, location, cause);
  return visit(self, RANK_MANIFEST, location);
}

static gboolean take_manifest(const ManifestEntry *entry, gpointer walk, GError **error) {
  return walk_manifest(walk, entry->location);
}

/* Format 1 may list a snapshot's manifests in place of a manifest list. */
static void walk_snapshot(Walk *self, const json_t *snapshot) {
  const json_t *manifests = json_object_get(snapshot, "manifests");
  for (gsize index = 0; self->failure == NULL && index < json_array_size(manifests); index++)
    walk_manifest(self, json_string_value(json_array_get(manifests, index)));
  const char *list = member_text(snapshot, "manifest-list");
  g_autoptr(GError) cause = NULL;
  if (list == NULL)
    return;
  if (manifest_list_read(list, take_manifest, self, &cause))
    visit(self, RANK_MANIFEST_LIST, list);
  else
    pass_over(self, list, cause);
}

static void walk_piece(const char *key, json_t *piece, gpointer walk) {
  Walk *self = walk;
  if (self->failure != NULL)
    return;
  if (text_equal(key, "snapshots") && piece == NULL) {
    g_autoptr(GError) cause =
        g_error_new(ICELATCH_ERROR, ERROR_LIMIT, "a snapshot is more than icelatch can read");
    pass_over(self, self->pointer, cause);
  } else if (text_equal(key, "snapshots")) {
    walk_snapshot(self, piece);
  } else if (text_equal(key, "statistics") || text_equal(key, "partition-statistics")) {
    visit(self, RANK_LEAF, member_text(piece, "statistics-path"));
  } else if (text_equal(key, "metadata-log")) {
    visit(self, RANK_LEAF, member_text(piece, "metadata-file"));
  }
}

gboolean reach_walk(const char *pointer, const ReachVisitor *visitor, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Walk self = {.visitor = visitor, .pointer = pointer, .seen_manifests = seen};
  g_autoptr(GError) cause = NULL;
  const MetadataPass pass = {0, G_MAXUINT64, walk_piece, NULL, &self};
  g_autoptr(json_t) skeleton = metadata_file_scan(pointer, &pass, &cause);
  if (skeleton != NULL)
    visit(&self, RANK_POINTER, pointer);
  else
    pass_over(&self, pointer, cause);
  if (self.failure != NULL)
    g_propagate_error(error, self.failure);
  return self.failure == NULL;
}
