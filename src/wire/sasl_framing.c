#include "wire/sasl_framing.h"

#include "base/error.h"
#include "wire/output.h"

enum {
  /* Tickets from Active Directory reach 64 KB. */
  LARGEST_HANDSHAKE_MESSAGE = 128 * 1024,
  LENGTH_SIZE = 4,
  READ_AHEAD = 4096,
  LARGEST_PLAIN_FRAME = 1024 * 1024,
};

static guint32 length_at(const guint8 *bytes) {
  return (guint32)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static gboolean read_exactly(WireChannel *channel, void *buffer, gsize size, gint64 deadline,
                             GError **error) {
  for (gsize filled = 0; filled < size;) {
    gssize count = channel->read(channel, (char *)buffer + filled, size - filled, deadline, error);
    if (count <= 0)
      return count == 0 && fail(error, ERROR_WIRE, "the connection ended inside the handshake");
    filled += count;
  }
  return TRUE;
}

gboolean handshake_send(WireChannel *channel, HandshakeStatus status, const void *payload,
                        gsize size, gint64 deadline, GError **error) {
  g_autoptr(GString) message = g_string_new(NULL);
  wire_put_byte(message, status);
  wire_put_binary(message, payload, size);
  return channel->write(channel, message->str, message->len, deadline, error);
}

GString *handshake_receive(WireChannel *channel, HandshakeStatus *status, gint64 deadline,
                           GError **error) {
  guint8 header[1 + LENGTH_SIZE];
  gssize count = channel->read(channel, header, 1, deadline, error);
  if (count <= 0)
    return count == 0 ? fail_null(error, ERROR_SILENCE, "the other side closed the connection")
                      : NULL;
  if (header[0] < HANDSHAKE_START || header[0] > HANDSHAKE_COMPLETE)
    return fail_null(error, ERROR_WIRE, "the other side does not use SASL, which Kerberos needs");
  *status = header[0];
  if (!read_exactly(channel, header + 1, LENGTH_SIZE, deadline, error))
    return NULL;
  if (length_at(header + 1) > LARGEST_HANDSHAKE_MESSAGE)
    return fail_null(error, ERROR_WIRE, "a message in the handshake is larger than %d bytes",
                     LARGEST_HANDSHAKE_MESSAGE);
  g_autoptr(GString) payload = g_string_set_size(g_string_new(NULL), length_at(header + 1));
  if (!read_exactly(channel, payload->str, payload->len, deadline, error))
    return NULL;
  if (*status != HANDSHAKE_BAD && *status != HANDSHAKE_ERROR)
    return g_steal_pointer(&payload);
  g_autofree char *words = g_utf8_make_valid(payload->str, (gssize)MIN(payload->len, 500));
  return fail_null(error, ERROR_WIRE, "the other side refused: %s", words);
}

typedef struct {
  WireChannel channel;
  WireChannel *inner;
  FrameProtection protection;
  char raw[READ_AHEAD];
  /* What has been opened and not yet read. */
  const char *ready;
  unsigned ready_size;
  /* Of plain frames: the length being read, and then what is left of its payload. */
  guint8 length[LENGTH_SIZE];
  guint length_filled;
  guint32 payload_left;
} SaslChannel;

/* Takes the lengths out, in place. No frame is ever held whole, so none needs a limit. */
static void strip_lengths(SaslChannel *self, gsize size) {
  self->ready = self->raw;
  for (gsize next = 0; next < size;) {
    gsize count = MIN(self->payload_left, size - next);
    memmove(self->raw + self->ready_size, self->raw + next, count);
    self->ready_size += count;
    self->payload_left -= count;
    next += count;
    if (next < size)
      self->length[self->length_filled++] = self->raw[next++];
    if (self->length_filled == LENGTH_SIZE) {
      self->payload_left = length_at(self->length);
      self->length_filled = 0;
    }
  }
}

static gssize sasl_read(WireChannel *channel, void *buffer, gsize size, gint64 deadline,
                        GError **error) {
  SaslChannel *self = (SaslChannel *)channel;
  while (self->ready_size == 0) {
    gssize count = self->inner->read(self->inner, self->raw, sizeof self->raw, deadline, error);
    if (count <= 0)
      return count;
    if (self->protection.open == NULL)
      strip_lengths(self, count);
    else if (!self->protection.open(self->protection.state, self->raw, count, &self->ready,
                                    &self->ready_size, error))
      return -1;
  }
  size = MIN(size, self->ready_size);
  memcpy(buffer, self->ready, size);
  self->ready += size;
  self->ready_size -= size;
  return (gssize)size;
}

static gboolean write_frame(SaslChannel *self, const char *bytes, unsigned size, gint64 deadline,
                            GError **error) {
  if (self->protection.seal != NULL)
    return self->protection.seal(self->protection.state, bytes, size, &bytes, &size, error) &&
           self->inner->write(self->inner, bytes, size, deadline, error);
  g_autoptr(GString) frame = g_string_sized_new(LENGTH_SIZE + size);
  wire_put_binary(frame, bytes, size);
  return self->inner->write(self->inner, frame->str, frame->len, deadline, error);
}

static gboolean sasl_write(WireChannel *channel, const void *bytes, gsize size, gint64 deadline,
                           GError **error) {
  SaslChannel *self = (SaslChannel *)channel;
  const gsize most =
      self->protection.seal != NULL ? self->protection.most_to_seal : LARGEST_PLAIN_FRAME;
  for (gsize sent = 0; sent < size; sent += most)
    if (!write_frame(self, (const char *)bytes + sent, MIN(most, size - sent), deadline, error))
      return FALSE;
  return TRUE;
}

static void sasl_free(WireChannel *channel) {
  SaslChannel *self = (SaslChannel *)channel;
  if (self->protection.free_state != NULL)
    self->protection.free_state(self->protection.state);
  g_free(self);
}

WireChannel *sasl_channel_new(WireChannel *inner, const FrameProtection *protection) {
  SaslChannel *self = g_new0(SaslChannel, 1);
  self->channel = (WireChannel){sasl_read, sasl_write, sasl_free};
  self->inner = inner;
  if (protection != NULL)
    self->protection = *protection;
  return &self->channel;
}
