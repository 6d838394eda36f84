#include "db/statistics_store.h"

#include "base/text.h"

gboolean statistics_store_forget_changed(Db *db, gint64 table_id, const GPtrArray *before,
                                         const GPtrArray *after, GError **error) {
  g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < after->len; index++) {
    const HmsFieldSchema *column = after->pdata[index];
    g_hash_table_insert(types, column->name, column->type);
  }
  for (guint index = 0; index < before->len; index++) {
    const HmsFieldSchema *column = before->pdata[index];
    if (!text_equal_caseless(text_map_get(types, column->name), column->type) &&
        !(db_execute(db, error, "DELETE FROM TAB_COL_STATS WHERE TBL_ID = ? AND COLUMN_NAME = ?",
                     table_id, db_comparable(db, "TAB_COL_STATS.COLUMN_NAME", column->name)) &&
          db_execute(db, error,
                     "DELETE FROM PART_COL_STATS WHERE COLUMN_NAME = ? AND PART_ID IN"
                     " (SELECT PART_ID FROM PARTITIONS WHERE TBL_ID = ?)",
                     db_comparable(db, "PART_COL_STATS.COLUMN_NAME", column->name), table_id)))
      return FALSE;
  }
  return TRUE;
}
