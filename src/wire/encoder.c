/* The writing half of wire/protocol.h. */
#include "wire/protocol.h"

#include "base/text.h"
#include "wire/output.h"

typedef struct {
  ThriftProtocol parent;
  GString *output;
} WireEncoder;
typedef ThriftProtocolClass WireEncoderClass;

static GType wire_encoder_get_type(void);
G_DEFINE_TYPE(WireEncoder, wire_encoder, THRIFT_TYPE_PROTOCOL)

/* Generated code adds up what these return, but nothing uses the sum, so they all return 0. */

static GString *output_of(ThriftProtocol *protocol) {
  return ((WireEncoder *)protocol)->output;
}

static gint32 write_nothing(ThriftProtocol *protocol, GError **error) {
  return 0;
}

static gint32 write_struct_begin(ThriftProtocol *protocol, const char *name, GError **error) {
  return 0;
}

static gint32 write_field_begin(ThriftProtocol *protocol, const char *name, ThriftType type,
                                gint16 id, GError **error) {
  wire_put_field(output_of(protocol), type, id);
  return 0;
}

static gint32 write_field_stop(ThriftProtocol *protocol, GError **error) {
  wire_put_byte(output_of(protocol), T_STOP);
  return 0;
}

static gint32 write_list_begin(ThriftProtocol *protocol, ThriftType element, guint32 size,
                               GError **error) {
  wire_put_list(output_of(protocol), element, size);
  return 0;
}

static gint32 write_map_begin(ThriftProtocol *protocol, ThriftType key, ThriftType value,
                              guint32 size, GError **error) {
  wire_put_byte(output_of(protocol), key);
  return write_list_begin(protocol, value, size, error);
}

static gint32 write_bool(ThriftProtocol *protocol, gboolean value, GError **error) {
  wire_put_byte(output_of(protocol), value != FALSE);
  return 0;
}

static gint32 write_i16(ThriftProtocol *protocol, gint16 value, GError **error) {
  value = GINT16_TO_BE(value);
  wire_put_bytes(output_of(protocol), &value, sizeof value);
  return 0;
}

static gint32 write_i32(ThriftProtocol *protocol, gint32 value, GError **error) {
  wire_put_i32(output_of(protocol), value);
  return 0;
}

static gint32 write_i64(ThriftProtocol *protocol, gint64 value, GError **error) {
  wire_put_i64(output_of(protocol), value);
  return 0;
}

static gint32 write_double(ThriftProtocol *protocol, double value, GError **error) {
  gint64 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return write_i64(protocol, bits, error);
}

static gint32 write_string(ThriftProtocol *protocol, const char *text, GError **error) {
  wire_put_text(output_of(protocol), text);
  return 0;
}

static gint32 write_binary(ThriftProtocol *protocol, gpointer bytes, guint32 size, GError **error) {
  wire_put_binary(output_of(protocol), bytes, size);
  return 0;
}

static void wire_encoder_init(WireEncoder *self) {
}

static void wire_encoder_class_init(WireEncoderClass *class) {
  class->write_struct_begin = write_struct_begin;
  class->write_struct_end = write_nothing;
  class->write_field_begin = write_field_begin;
  class->write_field_end = write_nothing;
  class->write_field_stop = write_field_stop;
  class->write_map_begin = write_map_begin;
  class->write_map_end = write_nothing;
  class->write_list_begin = write_list_begin;
  class->write_list_end = write_nothing;
  class->write_set_begin = write_list_begin;
  class->write_set_end = write_nothing;
  class->write_bool = write_bool;
  class->write_i16 = write_i16;
  class->write_i32 = write_i32;
  class->write_i64 = write_i64;
  class->write_double = write_double;
  class->write_string = write_string;
  class->write_binary = write_binary;
}

void wire_encode(GString *output, gconstpointer object) {
  static GPrivate of_this_thread = G_PRIVATE_INIT(g_object_unref);
  WireEncoder *self = g_private_get(&of_this_thread);
  if (self == NULL) {
    self = g_object_new(wire_encoder_get_type(), NULL);
    g_private_set(&of_this_thread, self);
  }
  self->output = output;
  thrift_struct_write((ThriftStruct *)object, &self->parent, NULL);
}

gpointer wire_copy(gconstpointer object) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  wire_encode(bytes, object);
  return wire_decode(G_OBJECT_TYPE(object), (guint8 *)bytes->str, bytes->len, NULL, NULL);
}

gpointer wire_map_keys(GHashTable *map, gboolean are_strings, int *count) {
  guint length = 0;
  gpointer *keys = map != NULL ? g_hash_table_get_keys_as_array(map, &length) : NULL;
  if (are_strings && length > 1)
    qsort(keys, length, sizeof *keys, text_compare_indirect);
  *count = (int)length;
  return keys;
}
