#include "cli/table/remarks.h"

#include "base/text.h"
#include "cli/display.h"

#include <stdio.h>

void print_notes(const GPtrArray *notes) {
  for (guint index = 0; index < notes->len; index++)
    print_line("%s.", (char *)notes->pdata[index]);
}

void print_warning(const char *text) {
  g_autofree char *printable = text_printable(text);
  (void)fprintf(stderr, "icelatch: %s\n", printable);
}
