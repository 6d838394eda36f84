#include "db/construction.h"

#include "base/error.h"
#include "base/text.h"
#include "db/pool_private.h"

/* Enough for another process to lay out an empty catalog, or for the server to notice a dead one.
 */
enum { PATIENCE = 15 * G_TIME_SPAN_SECOND, PAUSE = 50 * G_TIME_SPAN_MILLISECOND };

struct DbConstruction {
  Db *db;
  const DbDialect *dialect;
  gboolean needs_keys;
  GPtrArray *left_to_the_end;
};

void db_construction_free(DbConstruction *self) {
  db_free(self->db);
  g_ptr_array_unref(self->left_to_the_end);
  g_free(self);
}

Db *db_construction_db(const DbConstruction *self) {
  return self->db;
}

gboolean db_construction_is_atomic(const DbConstruction *self) {
  return self->dialect->defines_atomically;
}

/* Some clusters of MySQL have no named locks, and must do without. */
static gboolean try_for_turn(DbConstruction *self) {
  gint64 has_turn = 0;
  return self->dialect->turn_query == NULL ||
         !db_take_integer(db_query_native(self->db, self->dialect->turn_query, NULL), &has_turn) ||
         has_turn != 0;
}

static gboolean await_turn(DbConstruction *self, GError **error) {
  const gint64 deadline = g_get_monotonic_time() + PATIENCE;
  while (!try_for_turn(self)) {
    if (g_get_monotonic_time() > deadline)
      return fail(error, ERROR_STORE, "another process is filling %s; nothing was changed",
                  db_pool_description(db_pool(self->db)));
    g_usleep(PAUSE);
  }
  return TRUE;
}

static gboolean learn_key_demand(DbConstruction *self, GError **error) {
  if (self->dialect->key_demand_query == NULL)
    return TRUE;
  g_autoptr(DbRows) rows = db_query_native(self->db, self->dialect->key_demand_query, error);
  self->needs_keys = rows != NULL && db_next(rows);
  return rows != NULL;
}

/* Another connection would not see what the transaction has defined. */
static gboolean refresh_layout(DbConstruction *self, GError **error) {
  g_autoptr(DbRows) columns = db_query_native(self->db, self->dialect->columns_query, error);
  if (columns != NULL)
    db_pool_install_layout(db_pool(self->db), db_layout_new(columns));
  return columns != NULL;
}

DbConstruction *db_construction_begin(DbPool *pool, GError **error) {
  g_autoptr(DbConstruction) self = g_new(DbConstruction, 1);
  const DbDialect *dialect = db_pool_driver(pool)->dialect;
  *self = (DbConstruction){db_new_with_session(pool), dialect, FALSE, text_list_new()};
  if (dialect->before_definitions != NULL &&
      !db_execute_native(self->db, dialect->before_definitions, error))
    return NULL;
  if (dialect->defines_atomically && !db_begin(self->db, error))
    return NULL;
  if (!await_turn(self, error) || !learn_key_demand(self, error) || !refresh_layout(self, error))
    return NULL;
  return g_steal_pointer(&self);
}

gboolean db_construction_define(DbConstruction *self, const GPtrArray *definitions,
                                GError **error) {
  g_autoptr(GPtrArray) statements =
      db_dialect_definitions(self->dialect, definitions, self->needs_keys);
  for (guint index = 0; index < statements->len; index++) {
    const char *statement = statements->pdata[index];
    if (db_construction_is_atomic(self) && !g_str_has_prefix(statement, "CREATE TABLE "))
      g_ptr_array_add(self->left_to_the_end, g_strdup(statement));
    else if (!db_execute_native(self->db, statement, error))
      return FALSE;
  }
  return refresh_layout(self, error);
}

gboolean db_construction_finish(DbConstruction *self, GError **error) {
  for (guint index = 0; index < self->left_to_the_end->len; index++)
    if (!db_execute_native(self->db, self->left_to_the_end->pdata[index], error))
      return FALSE;
  return !db_construction_is_atomic(self) || db_commit(self->db, error);
}
