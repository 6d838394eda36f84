/* Runs a fuzz target once on each named file, for builds that have no libFuzzer. */
#include "fuzz.h"

int main(int count, char **arguments) {
  for (int index = 1; index < count; index++) {
    g_autofree char *content = NULL;
    gsize size = 0;
    g_printerr("replaying %s\n", arguments[index]);
    g_assert_true(g_file_get_contents(arguments[index], &content, &size, NULL));
    /* With no terminator after it, so that AddressSanitizer sees a read past the end. */
    g_autofree guint8 *bytes = g_memdup2(content, size);
    LLVMFuzzerTestOneInput(size > 0 ? bytes : (guint8 *)content, size);
  }
  return 0;
}
