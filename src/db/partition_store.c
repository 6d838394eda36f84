#include "db/partition_store.h"

#include "base/text.h"
#include "db/descriptor_store.h"
#include "warehouse/location.h"

#define WITH_DESCRIPTORS                                                                           \
  " FROM PARTITIONS p STRAIGHT_JOIN SDS ON SDS.SD_ID = p.SD_ID WHERE p.TBL_ID = ?"

GPtrArray *partition_store_locations(Db *db, gint64 table_id, GError **error) {
  return db_take_texts(db_query(db, error, "SELECT SDS.LOCATION" WITH_DESCRIPTORS, table_id));
}

gboolean partition_store_relocate(Db *db, gint64 table_id, const char *from, const char *to,
                                  GError **error) {
  g_autoptr(DbRows) rows =
      db_query(db, error, "SELECT SDS.SD_ID, SDS.LOCATION" WITH_DESCRIPTORS, table_id);
  g_autoptr(GPtrArray) locations = text_list_new();
  g_autoptr(DbBatch) batch = db_batch_new(db, "SDS", "SD_ID, LOCATION");
  while (rows != NULL && db_next(rows)) {
    g_autofree char *rest = location_relative(db_text(rows, 1), from);
    if (rest == NULL)
      continue;
    g_ptr_array_add(locations, location_child(to, rest));
    db_batch_add(batch, db_integer(rows, 0), locations->pdata[locations->len - 1]);
  }
  return rows != NULL && db_batch_update(batch, error);
}

gboolean partition_store_share_columns(Db *db, gint64 table_id, gint64 columns_id, GError **error) {
  g_autoptr(GArray) replaced =
      db_take_ids(db_query(db, error, "SELECT DISTINCT SDS.CD_ID" WITH_DESCRIPTORS, table_id));
  return replaced != NULL &&
         db_execute(
             db, error,
             "UPDATE SDS SET CD_ID = ? WHERE SD_ID IN (SELECT SD_ID FROM PARTITIONS WHERE TBL_ID = ?)",
             columns_id, table_id) &&
         columns_delete_unused(db, replaced, error);
}

gboolean partition_store_delete(Db *db, const GArray *ids, GError **error) {
  static const DbReference references[] = {{"PARTITION_PARAMS", "PART_ID"},
                                           {"PARTITION_KEY_VALS", "PART_ID"},
                                           {"PART_COL_STATS", "PART_ID"},
                                           {"PART_PRIVS", "PART_ID"},
                                           {"PART_COL_PRIVS", "PART_ID"},
                                           {"PARTITIONS", "PART_ID"},
                                           {0}};
  g_autoptr(GArray) descriptors =
      sql_query_ids_for_ids(db, "SELECT SD_ID FROM PARTITIONS WHERE PART_ID IN ", ids, error);
  return descriptors != NULL && db_delete_references(db, references, ids, error) &&
         descriptors_delete(db, descriptors, error);
}

gboolean partition_store_delete_all(Db *db, gint64 table_id, GError **error) {
  g_autoptr(GArray) ids =
      db_take_ids(db_query(db, error, "SELECT PART_ID FROM PARTITIONS WHERE TBL_ID = ?", table_id));
  return ids != NULL && partition_store_delete(db, ids, error);
}
