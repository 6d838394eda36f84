#include "iceberg/text/json_size.h"

/* In jansson 2.14, with what malloc adds, and with tables and arrays that have just doubled. */
enum { OBJECT_COST = 224, ARRAY_COST = 128, MEMBER_COST = 104, VALUE_COST = 40, STRING_COST = 48 };

static gboolean is_escaped(const char *quote) {
  const char *before = quote;
  while (before[-1] == '\\')
    before--;
  return (quote - before) % 2 != 0;
}

/* Returns the closing quote, or the last byte. */
static const char *skip_string(const char *opening, const char *end) {
  const char *quote = opening;
  do
    quote = memchr(quote + 1, '"', end - quote - 1);
  while (quote != NULL && is_escaped(quote));
  return quote != NULL ? quote : end - 1;
}

JsonSize json_size_measure(const char *text, gsize length) {
  JsonSize size = {.values = 1, .memory = length};
  gsize depth = 0;
  for (const char *at = text; at < text + length; at++) {
    if (*at == '"') {
      at = skip_string(at, text + length);
      size.memory += at + 1 < text + length && at[1] == ':' ? 0 : STRING_COST;
    } else if (*at == ',') {
      size.values++;
    } else if (*at == ':') {
      size.memory += MEMBER_COST;
    } else if (*at == '{' || *at == '[') {
      size.values++;
      size.memory += *at == '{' ? OBJECT_COST : ARRAY_COST;
      depth++;
      size.depth = MAX(size.depth, depth);
    } else if ((*at == '}' || *at == ']') && depth > 0) {
      depth--;
    }
  }
  size.memory += size.values * VALUE_COST;
  return size;
}
