#include "iceberg/text/metadata_text.h"

#include "base/error.h"
#include "iceberg/metadata_file.h"
#include "iceberg/text/dump.h"
#include "iceberg/text/json_size.h"
#include "iceberg/unpacker.h"
#include "warehouse/local/file_stamp.h"
#include "warehouse/warehouse.h"

#include <gio/gio.h>
#include <stdatomic.h>
#include <zlib.h>

void metadata_text_clear(MetadataText *self) {
  g_clear_pointer(&self->location, g_free);
  g_clear_pointer(&self->json, g_bytes_unref);
}

static gboolean name_the_file(const MetadataText *self, GError **error) {
  if (error_is(*error, ERROR_FILE_MISSING)) {
    g_clear_error(error);
    /* Iceberg's own words, which its compatibility kit expects. */
    return fail(error, ERROR_FILE_MISSING, "Failed to open input stream for file: %s",
                self->location);
  }
  if (!error_is(*error, ERROR_LIMIT) && !error_is(*error, ERROR_BUSY))
    g_prefix_error(error, "The metadata file %s cannot be used: ", self->location);
  return FALSE;
}

/* Nothing is copied for as long as the bytes are those of the known text. */
typedef struct {
  MetadataShare *share;
  const char *known;
  gsize known_size;
  gsize same;
  GString *json;
} Reading;

static gboolean keep(const guint8 *bytes, gsize size, gpointer reading, GError **error) {
  Reading *self = reading;
  if (!metadata_share_grow(self->share, size, error))
    return FALSE;
  if (self->json == NULL && size <= self->known_size - self->same &&
      memcmp(bytes, self->known + self->same, size) == 0) {
    self->same += size;
    return TRUE;
  }
  if (self->json == NULL)
    self->json = g_string_new_len(self->known, (gssize)self->same);
  g_string_append_len(self->json, (const char *)bytes, (gssize)size);
  return TRUE;
}

static gboolean read_beside(MetadataText *self, const RecentText *recent, MetadataShare *share,
                            GError **error) {
  Reading reading = {share, .known = ""};
  if (recent != NULL)
    reading.known = g_bytes_get_data(recent->json, &reading.known_size);
  g_autoptr(Unpacker) unpacker = unpacker_new(keep, &reading);
  const gboolean done = warehouse_read(self->location, 0, unpacker_take, unpacker, error) &&
                        unpacker_finish(unpacker, error);
  g_autoptr(GString) json = reading.json;
  if (!done)
    return name_the_file(self, error);
  if (json != NULL)
    self->json = g_string_free_to_bytes(g_steal_pointer(&json));
  else if (recent != NULL && reading.same == reading.known_size)
    self->json = g_bytes_ref(recent->json);
  else
    self->json = g_bytes_new(reading.known, reading.same);
  return TRUE;
}

gboolean metadata_text_read(MetadataText *self, MetadataShare *share, GError **error) {
  g_autoptr(RecentText) recent = recent_texts_find(self->location);
  const guint64 stamp = recent != NULL ? file_stamp(self->location) : 0;
  if (stamp != 0 && stamp == atomic_load(&recent->stamp)) {
    self->json = g_bytes_ref(recent->json);
    return metadata_share_grow(share, g_bytes_get_size(self->json), error);
  }
  if (!read_beside(self, recent, share, error))
    return FALSE;
  if (recent != NULL && self->json == recent->json)
    atomic_store(&recent->stamp, stamp);
  return TRUE;
}

static RecentText *recent_twin(const MetadataText *self, MetadataKind kind) {
  g_autoptr(RecentText) recent = recent_texts_find(self->location);
  return recent != NULL && recent->json == self->json && recent->kind == kind
             ? g_steal_pointer(&recent)
             : NULL;
}

/* It covers the bytes, so a file that is damaged after its check is checked again. Never 0. */
static guint64 mark_of(const MetadataText *self, MetadataKind kind) {
  gsize size = 0;
  const Bytef *bytes = g_bytes_get_data(self->json, &size);
  return (guint64)(g_str_hash(self->location) | 1) << 32 | crc32_z(kind, bytes, size);
}

static gboolean check_kind(const MetadataText *self, MetadataKind kind, GError **error) {
  g_autoptr(json_t) skeleton = metadata_file_scan_json(self->json, error);
  if (skeleton == NULL)
    return FALSE;
  return skeleton_is_view(skeleton) == (kind == VIEW_METADATA) ||
         fail(error, ERROR_DAMAGED, "it describes a %s", kind == VIEW_METADATA ? "table" : "view");
}

/* A mark takes so little room that it serves for large files, and for very many. */
static gboolean check_once(const MetadataText *self, MetadataKind kind, GError **error) {
  static _Atomic guint64 checked[4096];
  const guint64 mark = mark_of(self, kind);
  _Atomic guint64 *slot = &checked[mark % G_N_ELEMENTS(checked)];
  if (atomic_load(slot) == mark)
    return TRUE;
  if (!check_kind(self, kind, error))
    return name_the_file(self, error);
  atomic_store(slot, mark);
  return TRUE;
}

gboolean metadata_text_check(const MetadataText *self, MetadataKind kind, GError **error) {
  g_autoptr(RecentText) recent = recent_twin(self, kind);
  if (recent != NULL)
    return TRUE;
  if (!check_once(self, kind, error))
    return FALSE;
  recent_texts_add(&(RecentText){self->location, self->json, .kind = kind}, NULL);
  return TRUE;
}

static json_t *parse(const char *text, gsize size, MetadataKind kind, GError **error) {
  json_error_t fault;
  g_autoptr(json_t) metadata = json_loadb(size > 0 ? text : "", size, JSON_ALLOW_NUL, &fault);
  if (metadata == NULL)
    return fail_null(error, ERROR_DAMAGED, "it is not valid JSON at byte %d", fault.position);
  return metadata_complete(kind, metadata, error) ? g_steal_pointer(&metadata) : NULL;
}

json_t *metadata_text_parse(const MetadataText *self, MetadataKind kind, MetadataShare *share,
                            GError **error) {
  gsize size = 0;
  const char *text = g_bytes_get_data(self->json, &size);
  g_autoptr(RecentText) recent = recent_twin(self, kind);
  const gboolean is_parsed = recent != NULL && recent->tree != NULL;
  const gsize tree_size = is_parsed ? recent->tree_size : json_size_measure(text, size).memory;
  /* An update copies the lists that it changes, which one more text's worth covers. */
  if (!metadata_share_grow(share, tree_size + 2 * size, error))
    return NULL;
  if (is_parsed)
    return json_incref(recent->tree);
  json_t *tree = parse(text, size, kind, error);
  if (tree == NULL)
    name_the_file(self, error);
  else
    recent_texts_add(&(RecentText){self->location, self->json, kind, tree, .tree_size = tree_size},
                     NULL);
  return tree;
}

void metadata_text_fill(MetadataText *self, MetadataKind kind, json_t *metadata,
                        const char *base_location) {
  g_autoptr(RecentText) base = recent_texts_find(base_location);
  g_autoptr(GHashTable) spans = NULL;
  gsize size = 0;
  self->json = dump_metadata(metadata, base, &spans);
  const char *text = g_bytes_get_data(self->json, &size);
  if (base_location != NULL && recent_texts_take(size))
    recent_texts_add(&(RecentText){self->location, self->json, kind, metadata, spans,
                                   .tree_size = json_size_measure(text, size).memory},
                     base_location);
}

static GBytes *gzip(GBytes *plain) {
  g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr(GOutputStream) packed = g_memory_output_stream_new_resizable();
  g_autoptr(GOutputStream) input = g_converter_output_stream_new(packed, G_CONVERTER(compressor));
  g_output_stream_write_all(input, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), NULL,
                            NULL, NULL);
  g_output_stream_close(input, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(packed));
}

gboolean metadata_text_write(const MetadataText *self, GError **error) {
  g_autoptr(GBytes) content = g_str_has_suffix(self->location, ".gz.metadata.json")
                                  ? gzip(self->json)
                                  : g_bytes_ref(self->json);
  if (warehouse_write_new(self->location, content, error))
    return TRUE;
  g_prefix_error(error, "The metadata file %s cannot be written: ", self->location);
  return FALSE;
}
