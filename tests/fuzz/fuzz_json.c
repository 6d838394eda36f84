/* A metadata file's JSON. The splitter must accept whatever object jansson does, within its
 * limits, and must read the same whole as in pieces. */
#include "base/error.h"
#include "fuzz.h"
#include "iceberg/json_pieces.h"

static const JsonLimits roomy = {1 << 20, 1 << 20, 1 << 20, G_MAXUINT64};
/* So that short inputs reach each limit. */
static const JsonLimits tight = {24, 64, 6, 400};

static void count_piece(const char *key, json_t *piece, gpointer count) {
  g_assert_nonnull(key);
  ++*(guint *)count;
}

static json_t *split(const guint8 *bytes, gsize size, const JsonLimits *limits, gboolean in_pieces,
                     guint *count) {
  g_autoptr(JsonPieces) pieces = json_pieces_new(limits, count_piece, count);
  g_autoptr(GError) error = NULL;
  gboolean is_fed = TRUE;
  for (gsize offset = 0, step = 0; is_fed && offset < size; offset += step) {
    step = in_pieces ? fuzz_piece_size(bytes, size, offset) : size;
    is_fed = json_pieces_feed(pieces, bytes + offset, step, &error);
    if (is_fed && in_pieces)
      json_decref(json_pieces_peek(pieces));
  }
  json_t *skeleton = is_fed ? json_pieces_finish(pieces, &error) : NULL;
  assert_outcome(skeleton != NULL, error);
  g_assert_true(skeleton != NULL || error_is(error, ERROR_DAMAGED));
  return skeleton;
}

static gboolean is_accepted(const guint8 *bytes, gsize size, const JsonLimits *limits) {
  guint whole_count = 0;
  guint pieced_count = 0;
  g_autoptr(json_t) whole = split(bytes, size, limits, FALSE, &whole_count);
  g_autoptr(json_t) pieced = split(bytes, size, limits, TRUE, &pieced_count);
  g_assert_true(whole == NULL ? pieced == NULL : json_equal(whole, pieced));
  g_assert_true(whole == NULL || whole_count == pieced_count);
  return whole != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  is_accepted(bytes, size, &tight);
  /* jansson overlooks a zero byte after a number or a word. */
  if (!is_accepted(bytes, size, &roomy) && size < 500 && memchr(bytes, 0, size) == NULL) {
    g_autoptr(json_t) document = json_loadb((const char *)bytes, size, 0, NULL);
    g_assert_false(json_is_object(document));
  }
  return 0;
}
