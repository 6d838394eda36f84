/* The floor: the least SQL that each piece of work needs on Hive's schema, as prepared statements,
 * with no Thrift, checks or history. It reads only the parts that the benchmark's tables have. */
#include "work.h"

#define TABLES " FROM DBS d ORDERED_JOIN TBLS t ON t.DB_ID = d.DB_ID"
#define PARTITIONS TABLES " ORDERED_JOIN PARTITIONS p ON p.TBL_ID = t.TBL_ID"
#define SERDE " ORDERED_JOIN SERDES e ON e.SERDE_ID = s.SERDE_ID"
#define FORMATS "CONCAT_WS(',', s.INPUT_FORMAT, s.OUTPUT_FORMAT, e.SLIB)"
#define IN_DATABASE " WHERE d.NAME = '" BENCH_DATABASE "' AND "
#define ONE IN_DATABASE "t.TBL_NAME = ?"
#define WHOLE_TABLES(where)                                                                        \
  "SELECT t.TBL_ID, t.TBL_NAME, s.LOCATION, " FORMATS TABLES                                       \
  " ORDERED_JOIN SDS s ON s.SD_ID = t.SD_ID" SERDE where                                           \
  " UNION ALL SELECT t.TBL_ID, x.PARAM_KEY, x.PARAM_VALUE, NULL" TABLES                            \
  " ORDERED_JOIN TABLE_PARAMS x ON x.TBL_ID = t.TBL_ID" where                                      \
  " UNION ALL SELECT t.TBL_ID, x.COLUMN_NAME, x.TYPE_NAME, x.COMMENT" TABLES                       \
  " ORDERED_JOIN SDS s ON s.SD_ID = t.SD_ID ORDERED_JOIN COLUMNS_V2 x ON x.CD_ID = s.CD_ID" where

static gboolean discard(DbRows *rows) {
  g_autoptr(DbRows) owned = rows;
  return owned != NULL;
}

static gboolean get_table(Worker *self, GError **error) {
  return discard(
      db_query(self->db, error, WHOLE_TABLES(ONE), self->table, self->table, self->table));
}

static gboolean get_tables(Worker *self, GError **error) {
  return discard(db_query(self->db, error, WHOLE_TABLES(IN_DATABASE "t.TBL_NAME LIKE 't%'")));
}

static gboolean get_partitions(Worker *self, GError **error) {
  const char *name = self->table;
  return discard(db_query(
      self->db, error,
      "SELECT p.PART_ID, p.PART_NAME, s.LOCATION, " FORMATS PARTITIONS
      " ORDERED_JOIN SDS s ON s.SD_ID = p.SD_ID" SERDE ONE
      " UNION ALL SELECT p.PART_ID, x.PARAM_KEY, x.PARAM_VALUE, NULL" PARTITIONS
      " ORDERED_JOIN PARTITION_PARAMS x ON x.PART_ID = p.PART_ID" ONE
      " UNION ALL SELECT 0, x.COLUMN_NAME, x.TYPE_NAME, x.COMMENT" TABLES
      " ORDERED_JOIN SDS s ON s.SD_ID = t.SD_ID ORDERED_JOIN COLUMNS_V2 x ON x.CD_ID = s.CD_ID" ONE,
      name, name, name));
}

static gboolean take_lock(Worker *self, gint64 *id, GError **error) {
  Db *db = self->db;
  return db_begin(db, error) &&
         db_execute(db, error, "UPDATE NEXT_LOCK_ID SET NL_NEXT = NL_NEXT + 1") &&
         db_take_integer(db_query(db, error,
                                  "SELECT NL_NEXT - 1, (SELECT COUNT(*) FROM HIVE_LOCKS WHERE HL_DB"
                                  " = '" BENCH_DATABASE "' AND HL_TABLE = ?) FROM NEXT_LOCK_ID",
                                  self->table),
                         id) &&
         db_execute(
             db, error,
             "INSERT INTO HIVE_LOCKS (HL_LOCK_EXT_ID, HL_LOCK_INT_ID, HL_TXNID, HL_DB, HL_TABLE,"
             " HL_LOCK_STATE, HL_LOCK_TYPE, HL_LAST_HEARTBEAT, HL_USER, HL_HOST)"
             " VALUES (?, 1, 0, '" BENCH_DATABASE "', ?, 'a', 'e', NOW_MS(), 'u', 'h')",
             *id, self->table) &&
         db_commit(db, error);
}

/* It changes five parameters, as a commit does, but not the pointers, which must stay valid. */
static gboolean commit(Worker *self, GError **error) {
  gint64 id = 0;
  return take_lock(self, &id, error) && get_table(self, error) &&
         db_execute(
             self->db, error,
             "UPDATE TABLE_PARAMS SET PARAM_VALUE = ? WHERE PARAM_KEY IN ('numRows', 'numFiles',"
             " 'totalSize', 'snapshot-count', 'current-snapshot-id') AND TBL_ID ="
             " (SELECT t.TBL_ID" TABLES ONE ")",
             id, self->table) &&
         db_execute(self->db, error, "DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?", id);
}

const Work floor_work[] = {
    {"get_table", get_table}, {"connect", get_table},         {"commit", commit},
    {"tables", get_tables},   {"partitions", get_partitions}, {0}};
