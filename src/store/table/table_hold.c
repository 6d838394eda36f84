#include "store/table/table_hold.h"

#include "base/text.h"
#include "store/lock/lock_holder.h"
#include "store/name_sql.h"
#include "store/table/history_store.h"

/* The database is found by a subquery, because a join would lock its row too. A table whose name
 * only the collation takes for this one is held in vain, and then not found. */
static Sql *named(Db *db, const Name *database, const char *table) {
  Sql *sql = sql_new(NULL);
  sql_add(sql, "TBLS.TBL_NAME = ? AND TBLS.DB_ID = (SELECT DB_ID FROM DBS WHERE ",
          db_comparable(db, "TBLS.TBL_NAME", table));
  sql_narrow_to_database(sql, db, database);
  sql_add(sql, ")");
  return sql;
}

static Sql *held_keys(const Db *db, const char *other_key) {
  if (other_key == NULL || text_equal(other_key, "metadata_location"))
    return sql_new("= 'metadata_location'");
  Sql *keys = sql_new(NULL);
  sql_add(keys, "IN ('metadata_location', ?)",
          db_comparable(db, "TABLE_PARAMS.PARAM_KEY", other_key));
  return keys;
}

static DbHold hold_of(const Sql *condition, const Sql *keys, const char *columns) {
  return (DbHold){
      .table = "TBLS",
      .columns = columns,
      .condition = condition,
      .children = {.table = "TABLE_PARAMS", .key = "TBL_ID", .column = "PARAM_KEY", .test = keys}};
}

DbRows *table_hold_one(Db *db, const Name *name, const char *other_key, GError **error) {
  g_autoptr(Sql) condition = named(db, name, name->object);
  g_autoptr(Sql) keys = held_keys(db, other_key);
  g_autoptr(Sql) holder = lock_holder_columns(db, name);
  DbHold rows = hold_of(condition, keys, HISTORY_NEWEST_COLUMNS);
  rows.bound_columns = holder;
  return db_hold(db, &rows, error);
}

/* A statement for each, since one for all would take the rows in an order of its own choosing. */
GPtrArray *table_hold_many(Db *db, const Name *database, char *const *names, guint count,
                           GError **error) {
  g_autoptr(Sql) keys = held_keys(db, NULL);
  g_autoptr(GPtrArray) conditions = sql_list_new();
  g_autofree DbHold *holds = g_new(DbHold, count);
  for (guint index = 0; index < count; index++) {
    g_ptr_array_add(conditions, named(db, database, names[index]));
    holds[index] = hold_of(conditions->pdata[index], keys, "TBLS.TBL_ID");
  }
  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)db_rows_free);
  if (!db_hold_all(db, holds, count, results, error))
    return NULL;
  GPtrArray *found = g_ptr_array_new();
  for (guint index = 0; index < count; index++)
    if (db_rows_count(results->pdata[index]) > 0)
      g_ptr_array_add(found, names[index]);
  return found;
}
