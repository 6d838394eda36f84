#include "rest_api/exchange.h"

void rest_reply_clear(RestReply *self) {
  g_clear_pointer(&self->body, g_ptr_array_unref);
  g_clear_pointer(&self->etag, g_free);
  metadata_share_clear(&self->share);
  *self = (RestReply){0};
}

void rest_reply_add(RestReply *self, GBytes *piece) {
  if (self->body == NULL)
    self->body = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_ptr_array_add(self->body, piece);
}

void rest_reply_add_text(RestReply *self, const char *text) {
  rest_reply_add(self, g_bytes_new(text, strlen(text)));
}

gsize rest_reply_size(const RestReply *self) {
  gsize size = 0;
  for (guint index = 0; self->body != NULL && index < self->body->len; index++)
    size += g_bytes_get_size(self->body->pdata[index]);
  return size;
}
