/* A channel that gives its bytes in pieces of varying sizes, and can keep what is written. */
#pragma once

#include "fuzz.h"
#include "wire/channel.h"

#include <string.h>

typedef struct {
  WireChannel channel;
  const guint8 *bytes;
  gsize size;
  gsize offset;
  GString *written;
} MemoryChannel;

static inline gssize read_piece(WireChannel *channel, void *buffer, gsize room, gint64 deadline,
                                GError **error) {
  MemoryChannel *self = (MemoryChannel *)channel;
  if (self->offset == self->size)
    return 0;
  const gsize count = MIN(room, fuzz_piece_size(self->bytes, self->size, self->offset));
  memcpy(buffer, self->bytes + self->offset, count);
  self->offset += count;
  return (gssize)count;
}

static inline gboolean keep_written(WireChannel *channel, const void *bytes, gsize size,
                                    gint64 deadline, GError **error) {
  g_string_append_len(((MemoryChannel *)channel)->written, bytes, (gssize)size);
  return TRUE;
}
