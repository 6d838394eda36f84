/* What parsing a JSON text will take, found without parsing it. The text need not be valid. */
#pragma once

#include <glib.h>

typedef struct {
  /* Of objects and arrays. */
  gsize depth;
  gsize values;
  /* No less than jansson's tree for it takes. */
  gsize memory;
} JsonSize;

JsonSize json_size_measure(const char *text, gsize length);
