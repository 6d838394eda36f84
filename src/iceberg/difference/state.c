#include "iceberg/difference/state.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "iceberg/metadata_file.h"

/* 5 MB of facts. */
enum { MOST_SNAPSHOTS = 100 * 1000 };

/* Small enough that those of all snapshots can be added up. */
static gint64 count_at(const json_t *summary, const char *key) {
  const gint64 count = member_count(summary, key);
  return count <= G_MAXINT64 / 4 / MOST_SNAPSHOTS ? count : -1;
}

static Operation operation_of(const char *name) {
  if (text_equal(name, "append"))
    return OPERATION_APPEND;
  if (text_equal(name, "delete"))
    return OPERATION_DELETE;
  return text_equal(name, "replace") ? OPERATION_REPLACE : OPERATION_OTHER;
}

/* A deletion vector repeats the positions of the one that it replaces. */
static gint64 deleted_rows_of(const json_t *summary) {
  const gint64 with_files = count_at(summary, "deleted-records");
  const gint64 positions = count_at(summary, "added-position-deletes");
  if (with_files < 0 && positions < 0)
    return -1;
  return MAX(MAX(with_files, 0) + MAX(positions, 0) -
                 MAX(count_at(summary, "removed-position-deletes"), 0),
             0);
}

static void add_snapshot(TableState *self, const json_t *snapshot) {
  const json_t *summary = json_object_get(snapshot, "summary");
  const SnapshotFacts facts = {.id = member_number(snapshot, "snapshot-id"),
                               .time = member_number(snapshot, "timestamp-ms"),
                               .operation = operation_of(member_text(summary, "operation")),
                               .added_rows = count_at(summary, "added-records"),
                               .deleted_rows = deleted_rows_of(summary),
                               .total_rows = count_at(summary, "total-records")};
  if (self->snapshots->len <= MOST_SNAPSHOTS)
    g_array_append_val(self->snapshots, facts);
}

/* Writers differ in the order of members, which therefore makes no difference. */
static void mix_in(gint64 *aspect, const json_t *value) {
  g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text_or(text, ""), -1);
  digest[15] = '\0';
  *aspect ^= g_ascii_strtoll(digest, NULL, 16);
}

static void visit_piece(const char *key, json_t *piece, gpointer state) {
  TableState *self = state;
  if (piece == NULL)
    return;
  if (text_equal(key, "snapshots"))
    add_snapshot(self, piece);
  else if (text_equal(key, "properties"))
    mix_in(&self->aspects[ASPECT_PROPERTIES], piece);
  else if (text_equal(key, "refs") && json_object_get(piece, "main") == NULL)
    mix_in(&self->aspects[ASPECT_REFS], piece);
  else if (g_str_has_suffix(key, "statistics"))
    mix_in(&self->aspects[ASPECT_STATISTICS], json_object_get(piece, "statistics-path"));
}

static int compare_snapshots(gconstpointer left, gconstpointer right) {
  const gint64 one = ((const SnapshotFacts *)left)->id;
  const gint64 other = ((const SnapshotFacts *)right)->id;
  return (one > other) - (one < other);
}

const SnapshotFacts *table_state_find(const TableState *self, gint64 snapshot_id) {
  const SnapshotFacts wanted = {.id = snapshot_id};
  return self->snapshots->len == 0 ? NULL
                                   : bsearch(&wanted, self->snapshots->data, self->snapshots->len,
                                             sizeof wanted, compare_snapshots);
}

static void take_skeleton(TableState *self, const json_t *skeleton) {
  static const char *const keys[ASPECT_COUNT] = {[ASPECT_SCHEMA] = "current-schema-id",
                                                 [ASPECT_PARTITIONING] = "default-spec-id",
                                                 [ASPECT_SORT_ORDER] = "default-sort-order-id",
                                                 [ASPECT_FORMAT] = "format-version",
                                                 [ASPECT_VIEW_VERSION] = "current-version-id"};
  for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
    if (keys[aspect] != NULL)
      self->aspects[aspect] = member_number(skeleton, keys[aspect]);
  mix_in(&self->aspects[ASPECT_LOCATION], json_object_get(skeleton, "location"));
  self->is_view = skeleton_is_view(skeleton);
  self->uuid = g_strdup(skeleton_uuid(skeleton));
  self->location = g_strdup(member_text(skeleton, "location"));
  self->written_at = member_number(skeleton, "last-updated-ms");
  g_array_sort(self->snapshots, compare_snapshots);
  self->current = table_state_find(self, member_number(skeleton, "current-snapshot-id"));
}

TableState *table_state_read(const char *pointer, gint64 deadline, GError **error) {
  g_autoptr(TableState) self = g_new0(TableState, 1);
  self->snapshots = g_array_new(FALSE, FALSE, sizeof(SnapshotFacts));
  const MetadataPass pass = {deadline, G_MAXUINT64, visit_piece, NULL, self};
  g_autoptr(json_t) skeleton = metadata_file_scan(pointer, &pass, error);
  if (skeleton == NULL)
    return NULL;
  if (self->snapshots->len > MOST_SNAPSHOTS)
    return fail_null(error, ERROR_OUT_OF_REACH, "it has more than %d snapshots", MOST_SNAPSHOTS);
  take_skeleton(self, skeleton);
  return g_steal_pointer(&self);
}

void table_state_free(TableState *self) {
  if (self == NULL)
    return;
  g_free(self->uuid);
  g_free(self->location);
  g_array_unref(self->snapshots);
  g_free(self);
}

typedef struct {
  gint64 id;
  json_t *found;
} SchemaSearch;

static void find_schema(const char *key, json_t *piece, gpointer search) {
  SchemaSearch *self = search;
  if (self->found == NULL && text_equal(key, "schemas") &&
      member_number(piece, "schema-id") == self->id)
    self->found = json_incref(piece);
}

json_t *table_state_read_schema(const TableState *self, const char *pointer, gint64 deadline) {
  SchemaSearch search = {.id = self->aspects[ASPECT_SCHEMA]};
  const MetadataPass pass = {deadline, G_MAXUINT64, find_schema, NULL, &search};
  json_decref(metadata_file_scan(pointer, &pass, NULL));
  return search.found;
}
