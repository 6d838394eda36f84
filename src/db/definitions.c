#include "db/definitions.h"

#include "base/text.h"
#include "db/pool_private.h"

gboolean db_alter(DbPool *pool, const char *definition, GError **error) {
  const DbDialect *dialect = db_pool_driver(pool)->dialect;
  g_autoptr(GPtrArray) definitions = g_ptr_array_new();
  g_ptr_array_add(definitions, (gpointer)definition);
  g_autoptr(GPtrArray) statements = db_dialect_definitions(dialect, definitions, FALSE);
  g_autoptr(Db) db = db_new_with_session(pool);
  if (dialect->before_definitions != NULL &&
      !db_execute_native(db, dialect->before_definitions, error))
    return FALSE;
  return db_execute_native(db, statements->pdata[0], error);
}

/* Only a table's owner may be told that its index exists. */
static gboolean is_there_already(const DbConnection *connection, const char *statement,
                                 gboolean table_was_there) {
  return connection->last_failure == DB_FAILURE_EXISTS ||
         (connection->last_failure == DB_FAILURE_FORBIDDEN && table_was_there &&
          g_str_has_prefix(statement, "CREATE INDEX "));
}

gboolean db_define_missing(DbPool *pool, const GPtrArray *definitions, GError **error) {
  g_autoptr(GPtrArray) statements =
      db_dialect_definitions(db_pool_driver(pool)->dialect, definitions, FALSE);
  DbConnection *connection = db_pool_acquire(pool, FALSE, error);
  if (connection == NULL)
    return FALSE;
  gboolean done = TRUE;
  gboolean table_was_there = FALSE;
  for (guint index = 0; done && index < statements->len; index++) {
    const char *statement = statements->pdata[index];
    g_autoptr(GError) failure = NULL;
    done = db_connection_run_native(connection, statement, NULL, &failure) ||
           is_there_already(connection, statement, table_was_there);
    if (g_str_has_prefix(statement, "CREATE TABLE "))
      table_was_there = failure != NULL;
    if (!done)
      g_propagate_error(error, g_steal_pointer(&failure));
  }
  /* A session keeps the privileges that it began with, whatever is granted later. */
  connection->broken |= !done;
  db_pool_release(pool, connection);
  return done;
}

GPtrArray *db_widening_statements(Db *db, const GPtrArray *columns, GError **error) {
  const DbDriver *driver = db_pool_driver(db_pool(db));
  return driver->widening_statements != NULL ? driver->widening_statements(db, columns, error)
                                             : text_list_new();
}
