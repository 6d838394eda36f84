/* What a fuzz target defines, and what the targets share. A target reports a fault by aborting. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A parser either succeeds or says why not. */
#define assert_outcome(succeeded, error) g_assert_true((succeeded) == ((error) == NULL))

/* The input as a string in a request, or NULL if the decoder would have refused it. */
static inline char *fuzz_text(const uint8_t *bytes, size_t size) {
  const char *text = size > 0 ? (const char *)bytes : "";
  return g_utf8_validate_len(text, size, NULL) ? g_strndup(text, size) : NULL;
}

/* How much of a stream arrives at once. It follows from the input, so that a fault replays and a
 * seed is a plain file. */
static inline size_t fuzz_piece_size(const uint8_t *bytes, size_t size, size_t offset) {
  static const size_t sizes[] = {1, 2, 3, 7, 16, 61, 500, 4096};
  const size_t chosen = sizes[(bytes[offset] + offset + size) % G_N_ELEMENTS(sizes)];
  return MIN(chosen, size - offset);
}
