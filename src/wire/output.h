/* The binary protocol's encodings, for writing without building a struct first. */
#pragma once

#include <thrift/c_glib/protocol/thrift_protocol.h>

static inline void wire_put_bytes(GString *output, const void *bytes, gsize size) {
  if (G_UNLIKELY(output->len + size >= output->allocated_len)) {
    g_string_append_len(output, bytes, (gssize)size);
    return;
  }
  memcpy(output->str + output->len, bytes, size);
  output->len += size;
}

static inline void wire_put_byte(GString *output, guint8 value) {
  wire_put_bytes(output, &value, 1);
}

static inline void wire_put_i32(GString *output, gint32 value) {
  value = GINT32_TO_BE(value);
  wire_put_bytes(output, &value, 4);
}

static inline void wire_put_i64(GString *output, gint64 value) {
  value = GINT64_TO_BE(value);
  wire_put_bytes(output, &value, 8);
}

static inline void wire_put_binary(GString *output, const void *bytes, gsize size) {
  wire_put_i32(output, (gint32)size);
  if (size > 0)
    wire_put_bytes(output, bytes, size);
}

static inline void wire_put_text(GString *output, const char *text) {
  wire_put_binary(output, text, text != NULL ? strlen(text) : 0);
}

static inline void wire_put_field(GString *output, ThriftType type, gint16 id) {
  const guint8 header[] = {type, (guint16)id >> 8, id & 0xff};
  wire_put_bytes(output, header, sizeof header);
}

static inline void wire_put_list(GString *output, ThriftType element, guint32 size) {
  wire_put_byte(output, element);
  wire_put_i32(output, (gint32)size);
}

/* Fills in a size that was not known when its place was written. */
static inline void wire_patch_i32(GString *output, gsize offset, gint32 value) {
  value = GINT32_TO_BE(value);
  memcpy(output->str + offset, &value, 4);
}

static inline void wire_put_header(GString *output, const char *method, ThriftMessageType type,
                                   gint32 sequence) {
  wire_put_i32(output, (gint32)(0x80010000 | type));
  wire_put_text(output, method);
  wire_put_i32(output, sequence);
}
