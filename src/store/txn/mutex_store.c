#include "store/txn/mutex_store.h"

#include "db/write.h"

gboolean mutex_store_hold(Db *db, const char *name, GError **error) {
  g_autoptr(Sql) own = sql_new(NULL);
  sql_add(own, "MT_KEY1 = ? AND MT_KEY2 = 0", name);
  g_autoptr(DbRows) rows =
      db_hold(db, &(DbHold){.table = "AUX_TABLE", .columns = "MT_KEY2", .condition = own}, error);
  return rows != NULL &&
         (db_next(rows) || db_insert(db, error, "AUX_TABLE", "MT_KEY1, MT_KEY2", name, 0));
}
