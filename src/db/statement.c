#include "db/statement.h"

Sql *sql_new(const char *text) {
  Sql *self = g_new0(Sql, 1);
  self->text = g_string_new(text);
  self->values = g_array_new(FALSE, FALSE, sizeof(DbValue));
  return self;
}

void sql_free(Sql *self) {
  g_string_free(self->text, TRUE);
  g_array_unref(self->values);
  g_clear_pointer(&self->kept, g_string_chunk_free);
  g_free(self);
}

GPtrArray *sql_list_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)sql_free);
}

void sql_add_values(Sql *self, const char *text, DbValues values) {
  g_string_append(self->text, text);
  g_array_append_vals(self->values, values.items, values.count);
}

void sql_add_names(Sql *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(self->text, format, arguments);
  va_end(arguments);
}

void sql_add_columns(Sql *self, const char *before, const char *const *columns, const char *after) {
  for (; *columns != NULL; columns++)
    sql_add_names(self, ", %s%s%s", before, *columns, after);
}

DbValues sql_values(const Sql *self) {
  return (DbValues){(const DbValue *)self->values->data, self->values->len};
}

void sql_add_sql(Sql *self, const Sql *other) {
  if (other == NULL)
    return;
  sql_add_values(self, other->text->str, sql_values(other));
}

void sql_add_where(Sql *self, const Sql *condition) {
  if (condition == NULL)
    return;
  sql_add(self, " WHERE ");
  sql_add_sql(self, condition);
}

const char *sql_keep(Sql *self, const char *text) {
  return sql_keep_bytes(self, text, strlen(text));
}

const char *sql_keep_bytes(Sql *self, const char *bytes, gsize length) {
  if (self->kept == NULL)
    self->kept = g_string_chunk_new(256);
  return g_string_chunk_insert_len(self->kept, bytes, (gssize)length);
}

guint sql_padded_length(guint count) {
  return count <= 1 ? 1 : count > SQL_LONGEST_LIST ? count : 1U << g_bit_storage(count - 1);
}

void sql_add_ids(Sql *self, const gint64 *ids, guint count) {
  for (guint index = 0; index < sql_padded_length(count); index++)
    sql_add(self, index == 0 ? "(?" : ", ?", DB_VALUE_IF(count > 0, ids[MIN(index, count - 1)]));
  sql_add(self, ")");
}

void sql_add_texts(Sql *self, char *const *texts, guint count) {
  for (guint index = 0; index < sql_padded_length(count); index++)
    sql_add(self, index == 0 ? "(?" : ", ?", count > 0 ? texts[MIN(index, count - 1)] : NULL);
  sql_add(self, ")");
}

/* The first and last id of each run, within which few are missing. */
static GArray *find_runs(const gint64 *ids, guint count) {
  const gboolean is_one = (guint64)ids[count - 1] - (guint64)ids[0] < count + count / 2;
  GArray *bounds = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(gint64)), ids, 1);
  for (guint index = 1; !is_one && index < count; index++)
    if ((guint64)ids[index] - (guint64)ids[index - 1] > 2)
      g_array_append_vals(bounds, &ids[index - 1], 2);
  return g_array_append_vals(bounds, &ids[count - 1], 1);
}

static void add_runs(Sql *self, const char *column, const gint64 *bounds, gsize count) {
  for (gsize index = 0; index < sql_padded_length(count); index++) {
    const gint64 *run = &bounds[2 * MIN(index, count - 1)];
    sql_add_names(self, index == 0 ? "(%s" : " OR %s", column);
    sql_add(self, " BETWEEN ? AND ?", run[0], run[1]);
  }
  sql_add(self, ")");
}

/* A database reads a run in one sweep, and looks up each id of a list apart. */
void sql_cover_ids(Sql *self, const char *column, const GArray *sorted) {
  enum { MOST_RUNS = 64, SHORTEST_USUAL_RUN = 8 };
  const gint64 *ids = (const gint64 *)sorted->data;
  g_autoptr(GArray) bounds = sorted->len > 1 ? find_runs(ids, sorted->len) : NULL;
  if (bounds != NULL && bounds->len / 2 <= CLAMP(sorted->len / SHORTEST_USUAL_RUN, 1, MOST_RUNS)) {
    add_runs(self, column, (const gint64 *)bounds->data, bounds->len / 2);
    return;
  }
  sql_add_names(self, "%s IN ", column);
  sql_add_ids(self, ids, sorted->len);
}

void sql_add_limit(Sql *self, gint64 limit) {
  if (limit >= 0)
    sql_add(self, " LIMIT ?", limit);
}

void sql_escape_like(GString *text) {
  g_string_replace(text, "!", "!!", 0);
  g_string_replace(text, "%", "!%", 0);
  g_string_replace(text, "_", "!_", 0);
}

Sql *sql_copy_of(const char *sql, DbValues values) {
  Sql *copy = sql_new(NULL);
  sql_add_values(copy, sql, values);
  for (guint index = 0; index < values.count; index++) {
    DbValue *value = &g_array_index(copy->values, DbValue, index);
    if (value->type >= DB_TEXT)
      value->text = sql_keep_bytes(copy, value->text, value->length);
  }
  return copy;
}
