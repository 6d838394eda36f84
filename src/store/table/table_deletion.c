#include "store/table/table_deletion.h"

#include "store/partition/partition_store.h"
#include "store/record/descriptor_store.h"
#include "store/table/materialization_store.h"

static const char select_partitions[] = "SELECT PART_ID FROM PARTITIONS WHERE TBL_ID IN ";

static GArray *ids_of(Record *const *stored, guint count) {
  GArray *ids = id_list_new();
  for (guint index = 0; index < count; index++)
    g_array_append_val(ids, stored[index]->id);
  return ids;
}

static Sql *select_indexes(const GArray *ids) {
  Sql *sql = sql_new("SELECT INDEX_ID, SD_ID FROM IDXS WHERE ORIG_TBL_ID IN ");
  sql_add_ids(sql, (gint64 *)ids->data, ids->len);
  sql_add(sql, " OR INDEX_TBL_ID IN ");
  sql_add_ids(sql, (gint64 *)ids->data, ids->len);
  return sql;
}

void table_store_foresee_deletion(Db *db, Record *const *stored, guint count) {
  g_autoptr(GArray) ids = ids_of(stored, count);
  g_autoptr(Sql) indexes = select_indexes(ids);
  sql_foresee_for_ids(db, select_partitions, ids);
  if (db_has_table(db, "IDXS"))
    db_foresee(db, indexes, DB_FEW_ROWS);
}

/* Hive before 3.0 has indexes, each with a descriptor of its own, which this adds to `descriptors`.
 */
static gboolean delete_indexes(Db *db, const GArray *ids, GArray *descriptors, GError **error) {
  static const DbReference references[] = {{"INDEX_PARAMS", "INDEX_ID"}, {"IDXS", "INDEX_ID"}, {0}};
  if (!db_has_table(db, "IDXS"))
    return TRUE;
  g_autoptr(Sql) sql = select_indexes(ids);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  g_autoptr(GArray) indexes = id_list_new();
  while (rows != NULL && db_next(rows)) {
    g_array_append_vals(indexes, &(gint64){db_integer(rows, 0)}, 1);
    g_array_append_vals(descriptors, &(gint64){db_integer(rows, 1)}, 1);
  }
  return rows != NULL && db_delete_references(db, references, indexes, error);
}

static gboolean delete_partitions(Db *db, const GArray *ids, GError **error) {
  g_autoptr(GArray) partitions = sql_query_ids_for_ids(db, select_partitions, ids, error);
  return partitions != NULL && partition_store_delete(db, partitions, error);
}

gboolean table_store_delete(Db *db, Record *const *stored, guint count, GError **error) {
  static const DbReference references[] = {{"TABLE_PARAMS", "TBL_ID"},
                                           {"PARTITION_KEYS", "TBL_ID"},
                                           {"TAB_COL_STATS", "TBL_ID"},
                                           {"TBL_PRIVS", "TBL_ID"},
                                           {"TBL_COL_PRIVS", "TBL_ID"},
                                           {"MV_TABLES_USED", "TBL_ID"},
                                           {"KEY_CONSTRAINTS", "PARENT_TBL_ID"},
                                           {"KEY_CONSTRAINTS", "CHILD_TBL_ID"},
                                           {"TBLS", "TBL_ID"},
                                           {0}};
  g_autoptr(GArray) ids = ids_of(stored, count);
  g_autoptr(GArray) descriptors = id_list_new();
  for (guint index = 0; index < count; index++) {
    g_array_append_val(descriptors, stored[index]->ids.descriptor);
    if (!materialization_store_delete(db, stored[index]->table, error))
      return FALSE;
  }
  if (!delete_partitions(db, ids, error))
    return FALSE;
  if (!delete_indexes(db, ids, descriptors, error))
    return FALSE;
  if (!db_delete_references(db, references, ids, error))
    return FALSE;
  return descriptors_delete(db, descriptors, error);
}
