#include "iceberg/text/dump.h"

typedef struct {
  gsize start;
  gsize length;
} Span;

typedef struct {
  GString *text;
  /* By the address of the element, which its tree keeps alive. */
  GHashTable *spans;
  const RecentText *earlier;
} Dump;

static int append(const char *bytes, size_t size, void *text) {
  g_string_append_len(text, bytes, (gssize)size);
  return 0;
}

static void add_value(GString *text, const json_t *value) {
  json_dump_callback(value, append, text, JSON_COMPACT | JSON_ENCODE_ANY);
}

GBytes *dump_json(const json_t *value) {
  GString *text = g_string_new(NULL);
  add_value(text, value);
  return g_string_free_to_bytes(text);
}

static void add_element(const Dump *self, json_t *element) {
  const RecentText *earlier = self->earlier;
  const Span *known = earlier != NULL && earlier->spans != NULL
                          ? g_hash_table_lookup(earlier->spans, element)
                          : NULL;
  const gsize start = self->text->len;
  if (known != NULL)
    append((const char *)g_bytes_get_data(earlier->json, NULL) + known->start, known->length,
           self->text);
  else
    add_value(self->text, element);
  /* A longer text is not kept. */
  if (recent_texts_take(self->text->len))
    g_hash_table_insert(self->spans, element,
                        g_memdup2(&(Span){start, self->text->len - start}, sizeof(Span)));
}

static void add_list(const Dump *self, const json_t *list) {
  g_string_append_c(self->text, '[');
  for (size_t index = 0; index < json_array_size(list); index++) {
    if (index > 0)
      g_string_append_c(self->text, ',');
    add_element(self, json_array_get(list, index));
  }
  g_string_append_c(self->text, ']');
}

GBytes *dump_metadata(json_t *metadata, const RecentText *earlier, GHashTable **spans) {
  enum { USUAL_GROWTH = 4096 };
  const gsize likely = earlier != NULL ? g_bytes_get_size(earlier->json) : 0;
  *spans = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  const Dump self = {g_string_sized_new(likely + USUAL_GROWTH), *spans, earlier};
  const char *key = NULL;
  json_t *value = NULL;
  g_string_append_c(self.text, '{');
  json_object_foreach (metadata, key, value) {
    g_autoptr(json_t) name = json_string_nocheck(key);
    if (self.text->len > 1)
      g_string_append_c(self.text, ',');
    add_value(self.text, name);
    g_string_append_c(self.text, ':');
    if (json_is_array(value))
      add_list(&self, value);
    else
      add_value(self.text, value);
  }
  return g_string_free_to_bytes(g_string_append_c(self.text, '}'));
}
