#include "catalog/files/name_filter.h"

#include "iceberg/pointer_name.h"

enum { BITS = 1 << 27, BITS_PER_NAME = 4 };

struct NameFilter {
  guint8 bytes[BITS / 8];
};

NameFilter *name_filter_new(void) {
  return g_new0(NameFilter, 1);
}

void name_filter_free(NameFilter *self) {
  g_free(self);
}

static void choose_bits(const char *location, guint32 bits[BITS_PER_NAME]) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  g_checksum_update(sum, (const guint8 *)pointer_file_name(location), -1);
  g_checksum_get_digest(sum, (guint8 *)bits, &(gsize){BITS_PER_NAME * sizeof *bits});
  for (guint index = 0; index < BITS_PER_NAME; index++)
    bits[index] %= BITS;
}

void name_filter_add(NameFilter *self, const char *location) {
  guint32 bits[BITS_PER_NAME];
  choose_bits(location, bits);
  for (guint index = 0; index < BITS_PER_NAME; index++)
    self->bytes[bits[index] / 8] |= 1 << bits[index] % 8;
}

gboolean name_filter_may_have(const NameFilter *self, const char *location) {
  guint32 bits[BITS_PER_NAME];
  choose_bits(location, bits);
  for (guint index = 0; index < BITS_PER_NAME; index++)
    if ((self->bytes[bits[index] / 8] & 1 << bits[index] % 8) == 0)
      return FALSE;
  return TRUE;
}
