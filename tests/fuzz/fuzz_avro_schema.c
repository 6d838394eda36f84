/* The schema of an Avro table. */
#include "fuzz.h"
#include "hive/avro_columns.h"

static void check_column(const char *name, const char *type, const char *comment, gpointer unused) {
  g_assert_true(g_utf8_validate(name, -1, NULL));
  g_assert_true(g_utf8_validate(comment, -1, NULL));
  g_assert_true(g_ascii_islower(*type));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autofree char *text = fuzz_text(bytes, size);
  if (text == NULL)
    return 0;
  g_autoptr(GError) error = NULL;
  const gboolean is_read = avro_columns_visit(text, check_column, NULL, &error);
  assert_outcome(is_read, error);
  return 0;
}
