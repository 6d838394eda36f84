/* Thrift's binary protocol over memory, for the generated types to read and write through.
 *
 * Unlike the library's, it checks the element types of containers, refuses strings that C would cut
 * short or that are not UTF-8, and counts the memory that decoding takes. */
#pragma once

#include "wire/budget.h"

#include <thrift/c_glib/protocol/thrift_protocol.h>
#include <thrift/c_glib/thrift_struct.h>

/* Decodes a struct from bytes that a WireReader has walked. `budget` may be NULL. */
gpointer wire_decode(GType type, const guint8 *bytes, gsize size, WireBudget *budget,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Appends a struct. Maps go in the order of their keys, so equal structs give equal bytes. */
void wire_encode(GString *output, gconstpointer object);

/* A deep copy of a generated struct. */
gpointer wire_copy(gconstpointer object);
/* The same, counted as wire_decode counts. */
gpointer wire_copy_within(gconstpointer object, WireBudget *budget,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The fewest bytes that a value takes, or 0 if there is no such type. */
static inline gsize wire_least_size(guint32 type) {
  static const guint8 sizes[] = {
      [T_BOOL] = 1,   [T_BYTE] = 1,   [T_DOUBLE] = 8, [T_I16] = 2, [T_I32] = 4, [T_I64] = 8,
      [T_STRING] = 4, [T_STRUCT] = 1, [T_MAP] = 6,    [T_SET] = 5, [T_LIST] = 5};
  return type < G_N_ELEMENTS(sizes) ? sizes[type] : 0;
}

/* For the mended generated code. */
gint32 wire_protocol_begin_struct(ThriftProtocol *protocol, gsize cost,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
gint32 wire_protocol_skip(ThriftProtocol *protocol, ThriftType type,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* In order. A map whose keys are lists must go from lists of strings to strings. */
gpointer wire_map_keys(GHashTable *map, ThriftType key_type, int *count);
