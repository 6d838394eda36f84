#include "rest_api/pages.h"

#include "base/error.h"
#include "base/text.h"
#include "rest_api/input.h"
#include "rest_api/output.h"

void page_clear(Page *self) {
  g_clear_pointer(&self->after, g_free);
}

gboolean page_read(Page *self, const RestRequest *request, GError **error) {
  g_autofree char *token = NULL;
  g_autofree char *size = NULL;
  guint64 number = 0;
  if (!input_query(request, "pageToken", &token, error) ||
      !input_query(request, "pageSize", &size, error))
    return FALSE;
  if (size != NULL && !g_ascii_string_to_unsigned(size, 10, 1, G_MAXINT32, &number, NULL))
    return fail(error, ERROR_META, "pageSize is '%s', but must be a whole number from 1", size);
  /* A client that sends no token, not even an empty one, would not ask for a second page. */
  self->size = token != NULL ? number : 0;
  self->after = text_is_empty(token) ? NULL : g_steal_pointer(&token);
  return TRUE;
}

json_t *page_cut(const Page *self, GPtrArray *names) {
  if (self->size == 0 || names->len <= self->size)
    return json_null();
  g_ptr_array_set_size(names, (int)self->size);
  return output_text(names->pdata[self->size - 1]);
}
