#include "db/write_queue.h"

/* A full queue is far within every limit on placeholders and packets. Beside a larger statement, a
 * round trip costs little. */
enum { MOST_TEXT = 48 * 1024, MOST_VALUE_BYTES = 256 * 1024, TEXT_BETWEEN_STATEMENTS = 2 };

static void rerun_clear(gpointer data) {
  WriteRerun *rerun = data;
  if (rerun->free != NULL)
    rerun->free(rerun->data);
}

gboolean write_queue_add(WriteQueue *self, const char *sql, DbValues values) {
  gsize text_length = self->text_length + strlen(sql) + TEXT_BETWEEN_STATEMENTS;
  gsize value_bytes = self->value_bytes;
  for (guint index = 0; index < values.count; index++)
    value_bytes += values.items[index].length;
  if (text_length > MOST_TEXT || value_bytes > MOST_VALUE_BYTES)
    return FALSE;
  if (self->statements == NULL) {
    self->statements = sql_list_new();
    self->reruns = g_array_new(FALSE, TRUE, sizeof(WriteRerun));
    g_array_set_clear_func(self->reruns, rerun_clear);
  }
  g_array_set_size(self->reruns, self->reruns->len + 1);
  g_ptr_array_add(self->statements, sql_copy_of(sql, values));
  self->text_length = text_length;
  self->value_bytes = value_bytes;
  return TRUE;
}

void write_queue_set_rerun(WriteQueue *self, WriteRerun rerun) {
  g_array_index(self->reruns, WriteRerun, self->reruns->len - 1) = rerun;
}

WriteQueue write_queue_take(WriteQueue *self) {
  const WriteQueue taken = *self;
  *self = (WriteQueue){0};
  return taken;
}

void write_queue_clear(WriteQueue *self) {
  g_clear_pointer(&self->statements, g_ptr_array_unref);
  g_clear_pointer(&self->reruns, g_array_unref);
  *self = (WriteQueue){0};
}
