#include "iceberg/unpacker.h"

#include "base/error.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
  /* No JSON begins with these, and each library checks the rest of its magic bytes. */
  GZIP_FIRST_BYTE = 0x1f,
  ZSTD_FIRST_BYTE = 0x28,
  GZIP_WINDOW_BITS = 16 + MAX_WBITS,
  SLICE_SIZE = 32 * 1024,
};

typedef enum { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP, PACKING_ZSTD } Packing;

struct Unpacker {
  FileConsumer consume;
  gpointer data;
  Packing packing;
  /* A gzip member or a zstd frame has begun and not ended. */
  gboolean is_inside;
  gboolean is_in_padding;
  z_stream gzip;
  ZSTD_DCtx *zstd;
};

Unpacker *unpacker_new(FileConsumer consume, gpointer data) {
  Unpacker *self = g_new(Unpacker, 1);
  *self = (Unpacker){.consume = consume, .data = data};
  return self;
}

void unpacker_free(Unpacker *self) {
  if (self->packing == PACKING_GZIP)
    inflateEnd(&self->gzip);
  ZSTD_freeDCtx(self->zstd);
  g_free(self);
}

static gboolean fail_for_memory(GError **error) {
  return fail(error, ERROR_STORAGE, "there is no memory to decompress it");
}

static gboolean inflate_input(Unpacker *self, GError **error) {
  guint8 slice[SLICE_SIZE];
  do {
    self->gzip.next_out = slice;
    self->gzip.avail_out = sizeof slice;
    const int status = inflate(&self->gzip, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
      return fail_for_memory(error);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      return fail(error, ERROR_DAMAGED, "its gzip data is corrupt");
    self->is_inside = status != Z_STREAM_END;
    if (!self->consume(slice, sizeof slice - self->gzip.avail_out, self->data, error))
      return FALSE;
  } while (self->is_inside && self->gzip.avail_out == 0);
  return TRUE;
}

/* Like Java, this reads any number of gzip members and ignores what follows them. */
static gboolean take_gzip(Unpacker *self, const guint8 *bytes, gsize size, GError **error) {
  self->gzip.next_in = bytes;
  self->gzip.avail_in = (uInt)size;
  while (self->gzip.avail_in > 0) {
    if (!self->is_inside) {
      self->is_in_padding |= *self->gzip.next_in != GZIP_FIRST_BYTE;
      inflateReset(&self->gzip);
    }
    if (self->is_in_padding)
      return TRUE;
    if (!inflate_input(self, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean fail_in_zstd(size_t status, GError **error) {
  const ZSTD_ErrorCode code = ZSTD_getErrorCode(status);
  return code == ZSTD_error_memory_allocation || code == ZSTD_error_frameParameter_windowTooLarge
             ? fail_for_memory(error)
             : fail(error, ERROR_DAMAGED, "its zstd data is corrupt");
}

static gboolean take_zstd(Unpacker *self, const guint8 *bytes, gsize size, GError **error) {
  guint8 slice[SLICE_SIZE];
  ZSTD_inBuffer input = {bytes, size, 0};
  ZSTD_outBuffer output;
  do {
    output = (ZSTD_outBuffer){slice, sizeof slice, 0};
    const size_t status = ZSTD_decompressStream(self->zstd, &output, &input);
    if (ZSTD_isError(status))
      return fail_in_zstd(status, error);
    self->is_inside = status != 0;
    if (!self->consume(slice, output.pos, self->data, error))
      return FALSE;
  } while (input.pos < size || (self->is_inside && output.pos == sizeof slice));
  return TRUE;
}

/* Parallel compressors begin with a frame that holds no data. */
static gboolean begins_zstd(const guint8 *bytes, gsize size) {
  guint32 magic = 0;
  memcpy(&magic, bytes, MIN(size, sizeof magic));
  return *bytes == ZSTD_FIRST_BYTE ||
         (GUINT32_FROM_LE(magic) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static gboolean begin(Unpacker *self, const guint8 *bytes, gsize size) {
  self->packing = *bytes == GZIP_FIRST_BYTE  ? PACKING_GZIP
                  : begins_zstd(bytes, size) ? PACKING_ZSTD
                                             : PACKING_NONE;
  if (self->packing == PACKING_ZSTD)
    return (self->zstd = ZSTD_createDCtx()) != NULL;
  return self->packing != PACKING_GZIP || inflateInit2(&self->gzip, GZIP_WINDOW_BITS) == Z_OK;
}

gboolean unpacker_take(const guint8 *bytes, gsize size, gpointer unpacker, GError **error) {
  Unpacker *self = unpacker;
  if (size == 0)
    return TRUE;
  if (self->packing == PACKING_UNKNOWN && !begin(self, bytes, size))
    return fail_for_memory(error);
  if (self->packing == PACKING_NONE)
    return self->consume(bytes, size, self->data, error);
  return (self->packing == PACKING_GZIP ? take_gzip : take_zstd)(self, bytes, size, error);
}

gboolean unpacker_finish(const Unpacker *self, GError **error) {
  return !self->is_inside || fail(error, ERROR_DAMAGED, "it is cut off within its %s data",
                                  self->packing == PACKING_GZIP ? "gzip" : "zstd");
}
