#include "iceberg/metadata_file.h"

#include "base/error.h"
#include "base/member.h"
#include "iceberg/unpacker.h"
#include "warehouse/warehouse.h"

enum {
  NEWEST_TABLE_FORMAT = 3,
  NEWEST_VIEW_FORMAT = 1,
  MAX_STRING_SIZE = 64 * 1024,
  /* Room for a schema of 25,000 columns. jansson takes up to 250 bytes for a value. */
  MAX_PIECE_SIZE = 4 * 1024 * 1024,
  MAX_PIECE_VALUES = 130 * 1000,
};

typedef struct {
  const MetadataPass *pass;
  JsonPieces *pieces;
  gboolean wants_uuid;
} Scan;

gboolean skeleton_is_view(const json_t *skeleton) {
  return json_object_get(skeleton, "view-uuid") != NULL;
}

const char *skeleton_uuid(const json_t *skeleton) {
  const char *key = skeleton_is_view(skeleton) ? "view-uuid" : "table-uuid";
  return member_text(skeleton, key);
}

static gboolean offer_uuid(Scan *self, GError **error) {
  g_autoptr(json_t) so_far = json_pieces_peek(self->pieces);
  const char *uuid = skeleton_uuid(so_far);
  if (uuid == NULL)
    return TRUE;
  self->wants_uuid = FALSE;
  return self->pass->take_uuid(uuid, self->pass->data) ||
         fail(error, ERROR_OUT_OF_REACH, "it was read only as far as its UUID");
}

/* The deadline is checked here too, because a few packed bytes can be a great deal of JSON. */
static gboolean take_json(const guint8 *bytes, gsize size, gpointer scan, GError **error) {
  Scan *self = scan;
  if (self->pass->deadline != 0 && g_get_monotonic_time() > self->pass->deadline)
    return fail(error, ERROR_STORAGE, "reading it took too long");
  return json_pieces_feed(self->pieces, bytes, size, error) &&
         (!self->wants_uuid || offer_uuid(self, error));
}

static gboolean require(const json_t *skeleton, const char *key, json_type type, GError **error) {
  const json_t *value = json_object_get(skeleton, key);
  return (value != NULL && json_typeof(value) == type) ||
         fail(error, ERROR_DAMAGED, "it is JSON but not Iceberg metadata: it has no valid '%s'",
              key);
}

/* A false refusal blocks commits, so this asks only for what every writer writes. */
static gboolean check_skeleton(const json_t *skeleton, GError **error) {
  const json_int_t version = member_number(skeleton, "format-version");
  const gboolean is_view = skeleton_is_view(skeleton);
  if (version < 1)
    return fail(error, ERROR_DAMAGED,
                "it is JSON but not Iceberg metadata: it has no valid 'format-version'");
  if (version > (is_view ? NEWEST_VIEW_FORMAT : NEWEST_TABLE_FORMAT))
    return fail(error, ERROR_OUT_OF_REACH,
                "its format version, %" JSON_INTEGER_FORMAT ", is newer than icelatch knows",
                version);
  if (!require(skeleton, "location", JSON_STRING, error))
    return FALSE;
  if (is_view)
    return require(skeleton, "view-uuid", JSON_STRING, error) &&
           require(skeleton, "versions", JSON_ARRAY, error);
  if (version == 1)
    return require(skeleton, "schemas", JSON_ARRAY, NULL) ||
           require(skeleton, "schema", JSON_OBJECT, error);
  return require(skeleton, "table-uuid", JSON_STRING, error) &&
         require(skeleton, "schemas", JSON_ARRAY, error);
}

static json_t *finish(JsonPieces *pieces, GError **error) {
  g_autoptr(json_t) skeleton = json_pieces_finish(pieces, error);
  return skeleton != NULL && check_skeleton(skeleton, error) ? g_steal_pointer(&skeleton) : NULL;
}

json_t *metadata_file_scan_json(GBytes *json, GError **error) {
  const JsonLimits limits = {MAX_STRING_SIZE, MAX_PIECE_SIZE, MAX_PIECE_VALUES, 0};
  g_autoptr(JsonPieces) pieces = json_pieces_new(&limits, NULL, NULL);
  if (!json_pieces_feed(pieces, g_bytes_get_data(json, NULL), g_bytes_get_size(json), error))
    return NULL;
  return finish(pieces, error);
}

json_t *metadata_file_scan(const char *location, const MetadataPass *pass, GError **error) {
  const JsonLimits limits = {MAX_STRING_SIZE, MAX_PIECE_SIZE, MAX_PIECE_VALUES, pass->parsed_size};
  g_autoptr(JsonPieces) pieces = json_pieces_new(&limits, pass->visit, pass->data);
  Scan scan = {.pass = pass, .pieces = pieces, .wants_uuid = pass->take_uuid != NULL};
  g_autoptr(Unpacker) unpacker = unpacker_new(take_json, &scan);
  if (!warehouse_read(location, pass->deadline, unpacker_take, unpacker, error) ||
      !unpacker_finish(unpacker, error))
    return NULL;
  return finish(pieces, error);
}

gboolean metadata_file_visit(const char *location, gint64 deadline, PieceVisitor visit,
                             gpointer data, GError **error) {
  const MetadataPass pass = {deadline, G_MAXUINT64, visit, NULL, data};
  g_autoptr(json_t) skeleton = metadata_file_scan(location, &pass, error);
  return skeleton != NULL;
}
