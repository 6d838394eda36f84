#include "db/sql.h"

DbRows *sql_query(const Sql *self, Db *db, GError **error) {
  return db_query_values(db, self->text->str, sql_values(self), error);
}

gboolean sql_execute(const Sql *self, Db *db, GError **error) {
  return db_execute_values(db, self->text->str, sql_values(self), NULL, error);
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

void sql_foresee_for_ids(Db *db, const char *head, const GArray *ids) {
  if (ids->len == 0 || ids->len > SQL_LONGEST_LIST)
    return;
  g_autoptr(Sql) sql = for_ids(head, ids, 0);
  db_foresee(db, sql, DB_ANY_ROWS);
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

gboolean id_list_contains(const GArray *sorted, gint64 id) {
  return g_array_binary_search((GArray *)sorted, &id, compare_ids, NULL);
}
