/* What the mended generated code writes with. It has the library's signatures, but is inlined, and
 * its "protocol" is the output itself: through the library's checks and tables, encoding takes
 * several times as long. Generated code adds up what these return, but nothing uses the sum. */
#pragma once

#include "wire/output.h"

#include <thrift/c_glib/thrift_struct.h>

#define WIRE_WRITER(name, statement, ...)                                                          \
  static inline gint32 wire_write_##name(ThriftProtocol *protocol, __VA_ARGS__, GError **error) {  \
    GString *output = (GString *)protocol;                                                         \
    statement;                                                                                     \
    return 0;                                                                                      \
  }

static inline gint64 wire_bits_of(double value) {
  gint64 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

WIRE_WRITER(field_begin, wire_put_field(output, type, id), const char *name, ThriftType type,
            gint16 id)
WIRE_WRITER(list_begin, wire_put_list(output, element, size), ThriftType element, guint32 size)
WIRE_WRITER(set_begin, wire_put_list(output, element, size), ThriftType element, guint32 size)
WIRE_WRITER(map_begin, (wire_put_byte(output, key), wire_put_list(output, value, size)),
            ThriftType key, ThriftType value, guint32 size)
WIRE_WRITER(bool, wire_put_byte(output, value != FALSE), gboolean value)
WIRE_WRITER(i16, wire_put_bytes(output, &(gint16){GINT16_TO_BE(value)}, 2), gint16 value)
WIRE_WRITER(i32, wire_put_i32(output, value), gint32 value)
WIRE_WRITER(i64, wire_put_i64(output, value), gint64 value)
WIRE_WRITER(double, wire_put_i64(output, wire_bits_of(value)), double value)
WIRE_WRITER(string, wire_put_text(output, text), const char *text)
WIRE_WRITER(binary, wire_put_binary(output, bytes, size), gconstpointer bytes, guint32 size)

#define wire_write_field_stop(protocol, error) (wire_put_byte((GString *)(protocol), T_STOP), 0)
#define wire_write_struct_begin(...) 0
#define wire_write_struct_end(...) 0
#define wire_write_field_end(...) 0
#define wire_write_list_end(...) 0
#define wire_write_set_end(...) 0
#define wire_write_map_end(...) 0

/* An absent struct is written as an empty one. */
static inline gint32 wire_write_struct(ThriftStruct *object, ThriftProtocol *protocol,
                                       GError **error) {
  return object != NULL ? THRIFT_STRUCT_GET_CLASS(object)->write(object, protocol, error)
                        : wire_write_field_stop(protocol, error);
}
