#include "db/sql.h"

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

static DbValues values_of(const Sql *self) {
  return (DbValues){(const DbValue *)self->values->data, self->values->len};
}

void sql_add_sql(Sql *self, const Sql *other) {
  sql_add_values(self, other->text->str, values_of(other));
}

const char *sql_keep(Sql *self, const char *text) {
  if (self->kept == NULL)
    self->kept = g_string_chunk_new(256);
  return g_string_chunk_insert(self->kept, text);
}

/* Lists are padded to a power of two, so that a few prepared statements serve every length. */
static guint padded_length(guint count) {
  return count <= 1 ? 1 : count > SQL_LONGEST_LIST ? count : 1U << g_bit_storage(count - 1);
}

void sql_add_ids(Sql *self, const gint64 *ids, guint count) {
  for (guint index = 0; index < padded_length(count); index++)
    sql_add(self, index == 0 ? "(?" : ", ?", DB_VALUE_IF(count > 0, ids[MIN(index, count - 1)]));
  sql_add(self, ")");
}

void sql_cover_ids(Sql *self, const char *column, const GArray *sorted) {
  const gint64 *ids = (const gint64 *)sorted->data;
  const guint count = sorted->len;
  sql_add(self, column);
  if (count > 1 && (guint64)ids[count - 1] - (guint64)ids[0] < count + count / 2) {
    sql_add(self, " BETWEEN ? AND ?", ids[0], ids[count - 1]);
    return;
  }
  sql_add(self, " IN ");
  sql_add_ids(self, ids, count);
}

void sql_add_texts(Sql *self, Db *db, const char *column, char *const *texts, guint count) {
  for (guint index = 0; index < padded_length(count); index++)
    sql_add(self, index == 0 ? "(?" : ", ?",
            count > 0 ? db_comparable(db, column, texts[MIN(index, count - 1)]) : NULL);
  sql_add(self, ")");
}

void sql_match_database(Sql *self, Db *db, const Name *name) {
  sql_add(self, "DBS.NAME = ? AND {DBS.CTLG_NAME|'hive'} = ?",
          db_comparable(db, "DBS.NAME", name->database),
          db_comparable(db, "DBS.CTLG_NAME", name->catalog));
}

void sql_match_table(Sql *self, Db *db, const Name *name) {
  sql_match_database(self, db, name);
  sql_add(self, " AND TBLS.TBL_NAME = ?", db_comparable(db, "TBLS.TBL_NAME", name->object));
}

void sql_add_limit(Sql *self, gint64 limit) {
  if (limit >= 0)
    sql_add(self, " LIMIT ?", limit);
}

DbRows *sql_query(const Sql *self, Db *db, GError **error) {
  return db_query_values(db, self->text->str, values_of(self), error);
}

gboolean sql_execute(const Sql *self, Db *db, GError **error) {
  return db_execute_values(db, self->text->str, values_of(self), NULL, error);
}

static Sql *for_ids(const char *head, const GArray *ids, guint start) {
  Sql *sql = sql_new(head);
  sql_add_ids(sql, &g_array_index(ids, gint64, start), MIN(ids->len - start, SQL_LONGEST_LIST));
  return sql;
}

gboolean sql_execute_for_ids(Db *db, const char *head, const GArray *ids, GError **error) {
  for (guint start = 0; start < ids->len; start += SQL_LONGEST_LIST) {
    g_autoptr(Sql) sql = for_ids(head, ids, start);
    if (!sql_execute(sql, db, error))
      return FALSE;
  }
  return TRUE;
}

GArray *sql_query_ids_for_ids(Db *db, const char *head, const GArray *ids, GError **error) {
  g_autoptr(GArray) all = id_list_new();
  for (guint start = 0; start < ids->len; start += SQL_LONGEST_LIST) {
    g_autoptr(Sql) sql = for_ids(head, ids, start);
    g_autoptr(GArray) found = db_take_ids(sql_query(sql, db, error));
    if (found == NULL)
      return NULL;
    g_array_append_vals(all, found->data, found->len);
  }
  return g_steal_pointer(&all);
}

GArray *id_list_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(gint64));
}

GArray *id_list_of(gint64 id) {
  return g_array_append_val(id_list_new(), id);
}

static int compare_ids(gconstpointer left, gconstpointer right) {
  return (*(const gint64 *)left > *(const gint64 *)right) -
         (*(const gint64 *)left < *(const gint64 *)right);
}

GArray *id_list_sort(GArray *ids) {
  g_array_sort(ids, compare_ids);
  gint64 *items = (gint64 *)ids->data;
  guint kept = 0;
  for (guint index = 0; index < ids->len; index++)
    if (kept == 0 || items[kept - 1] != items[index])
      items[kept++] = items[index];
  return g_array_set_size(ids, kept);
}
