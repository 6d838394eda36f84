#include "db/foresight.h"

typedef struct {
  Sql *sql;
  gboolean expects_few_rows;
  DbRows *rows;
} Foreseen;

static void foreseen_free(gpointer data) {
  Foreseen *self = data;
  g_clear_pointer(&self->sql, sql_free);
  g_clear_pointer(&self->rows, db_rows_free);
  g_free(self);
}

static void append(GPtrArray **list, Foreseen item) {
  if (*list == NULL)
    *list = g_ptr_array_new_with_free_func(foreseen_free);
  g_ptr_array_add(*list, g_memdup2(&item, sizeof item));
}

void foresight_drop_answers(Foresight *self) {
  g_clear_pointer(&self->answered, g_ptr_array_unref);
}

void foresight_clear(Foresight *self) {
  g_clear_pointer(&self->unsent, g_ptr_array_unref);
  foresight_drop_answers(self);
}

static gboolean values_equal(DbValue left, DbValue right) {
  if (left.type != right.type || left.length != right.length)
    return FALSE;
  if (left.type >= DB_TEXT)
    return left.length == 0 || memcmp(left.text, right.text, left.length) == 0;
  return left.type == DB_NULL || left.integer == right.integer;
}

static gboolean is_same(const Sql *known, const char *sql, DbValues values) {
  gboolean same = strcmp(known->text->str, sql) == 0;
  for (guint index = 0; same && index < values.count; index++)
    same = values_equal(sql_values(known).items[index], values.items[index]);
  return same;
}

/* It is zeroed if the list, which may be NULL, does not have it. */
static Foreseen take(GPtrArray *list, const char *sql, DbValues values) {
  for (guint index = 0; list != NULL && index < list->len; index++)
    if (is_same(((Foreseen *)list->pdata[index])->sql, sql, values)) {
      g_autofree Foreseen *found = g_ptr_array_steal_index(list, index);
      g_clear_pointer(&found->sql, sql_free);
      return *found;
    }
  return (Foreseen){0};
}

void foresight_add(Foresight *self, const Sql *sql, gboolean expects_few_rows) {
  take(self->unsent, sql->text->str, sql_values(sql));
  append(&self->unsent,
         (Foreseen){sql_copy_of(sql->text->str, sql_values(sql)), expects_few_rows, NULL});
}

GPtrArray *foresight_add_questions(Foresight *self, GArray *questions) {
  for (guint index = 0; self->unsent != NULL && index < self->unsent->len; index++) {
    const Foreseen *item = self->unsent->pdata[index];
    const DbQuestion question = {item->sql->text->str, sql_values(item->sql),
                                 item->expects_few_rows, NULL};
    g_array_append_val(questions, question);
  }
  return g_steal_pointer(&self->unsent);
}

void foresight_keep_answer(Foresight *self, gpointer item, DbRows *rows) {
  append(&self->answered, (Foreseen){g_steal_pointer(&((Foreseen *)item)->sql), .rows = rows});
}

/* One that is asked for before it was sent need not be sent twice. */
DbRows *foresight_take_answer(Foresight *self, const char *sql, DbValues values) {
  take(self->unsent, sql, values);
  return take(self->answered, sql, values).rows;
}
