#include "store/table/materialization_store.h"

#include "base/error.h"
#include "base/text.h"
#include "db/sql.h"
#include "db/write.h"
#include "store/sequence.h"
#include "store/table/table_glance.h"

static const DbSequence metadata_sequence = {"MCreationMetadata", "MV_CREATION_METADATA",
                                             "MV_CREATION_METADATA_ID"};

#define NAMED " WHERE CAT_NAME = ? AND DB_NAME = ? AND MV_CREATION_METADATA.TBL_NAME = ?"

static gboolean applies(Db *db, const HmsTable *table) {
  return text_equal(table->tableType, "MATERIALIZED_VIEW") &&
         db_has_table(db, "MV_CREATION_METADATA");
}

enum { TXN_LIST, TIME, SOURCE_DATABASE, SOURCE_TABLE, INSERTED, UPDATED, DELETED };

/* Hive 3 reads the names, and Hive 4 the list. */
static void add_source(HmsCreationMetadata *metadata, const DbRows *row) {
  HmsSourceTable *source = HMS_NEW(SOURCE_TABLE);
  HmsPlainTable *table = source->table = HMS_NEW(PLAIN_TABLE);
  HMS_SET_TEXT(table, catName, metadata->catName);
  HMS_SET_TEXT(table, dbName, db_text(row, SOURCE_DATABASE));
  HMS_SET_TEXT(table, tableName, db_text(row, SOURCE_TABLE));
  source->insertedCount = db_integer(row, INSERTED);
  source->updatedCount = db_integer(row, UPDATED);
  source->deletedCount = db_integer(row, DELETED);
  g_ptr_array_add(metadata->sourceTables, source);
  g_hash_table_insert(metadata->tablesUsed, g_strjoin(".", table->dbName, table->tableName, NULL),
                      NULL);
}

gboolean materialization_store_read(Db *db, HmsTable *table, GError **error) {
  if (!applies(db, table))
    return TRUE;
  g_autoptr(DbRows) rows = db_query(
      db, error,
      "SELECT FROM_OBJECT(TXN_LIST), MATERIALIZATION_TIME, DBS.NAME, TBLS.TBL_NAME, {MV_TABLES_USED.INSERTED_COUNT},"
      " {MV_TABLES_USED.UPDATED_COUNT}, {MV_TABLES_USED.DELETED_COUNT} FROM MV_CREATION_METADATA"
      " LEFT JOIN MV_TABLES_USED"
      " ON MV_TABLES_USED.MV_CREATION_METADATA_ID = MV_CREATION_METADATA.MV_CREATION_METADATA_ID"
      " LEFT JOIN TBLS ON TBLS.TBL_ID = MV_TABLES_USED.TBL_ID LEFT JOIN DBS ON DBS.DB_ID = TBLS.DB_ID" NAMED,
      table->catName, table->dbName, table->tableName);
  if (rows == NULL || !db_next(rows))
    return rows != NULL;
  HmsCreationMetadata *metadata = HMS_NEW(CREATION_METADATA);
  metadata->catName = g_strdup(table->catName);
  metadata->dbName = g_strdup(table->dbName);
  metadata->tblName = g_strdup(table->tableName);
  HMS_SET_TEXT(metadata, validTxnList, db_text(rows, TXN_LIST));
  HMS_SET(metadata, materializationTime, db_integer(rows, TIME));
  HMS_MARK(metadata, sourceTables);
  do {
    if (!db_is_null(rows, SOURCE_TABLE))
      add_source(metadata, rows);
  } while (db_next(rows));
  HMS_SET(table, creationMetadata, metadata);
  return TRUE;
}

static gboolean insert_source(Db *db, gint64 id, const Name *name, GError **error) {
  g_auto(TableGlance) glance = {0};
  if (!table_store_glance(db, name, &glance, error))
    return FALSE;
  if (glance.id == 0)
    return fail(error, ERROR_INVALID_OBJECT, "The view's source table %s does not exist",
                name->text);
  return db_insert(db, error, "MV_TABLES_USED", "MV_CREATION_METADATA_ID, TBL_ID", id, glance.id);
}

/* Each once, whichever way it was named. */
static GHashTable *names_of_sources(const HmsCreationMetadata *metadata) {
  GHashTable *names = text_map_new();
  g_autoptr(GList) plain = g_hash_table_get_keys(metadata->tablesUsed);
  for (const GList *name = plain; name != NULL; name = name->next)
    g_hash_table_insert(names, text_fold(name->data), NULL);
  for (guint index = 0; index < metadata->sourceTables->len; index++) {
    const HmsPlainTable *table = ((HmsSourceTable *)metadata->sourceTables->pdata[index])->table;
    g_autofree char *name = g_strjoin(".", text_or(table->dbName, ""), table->tableName, NULL);
    g_hash_table_insert(names, text_fold(name), NULL);
  }
  return names;
}

GPtrArray *materialization_sources(const char *catalog, const HmsCreationMetadata *metadata) {
  GPtrArray *sources = g_ptr_array_new_with_free_func((GDestroyNotify)name_free);
  if (metadata == NULL)
    return sources;
  g_autoptr(GHashTable) names = names_of_sources(metadata);
  g_autofree gpointer *texts = g_hash_table_get_keys_as_array(names, NULL);
  for (gpointer *text = texts; *text != NULL; text++) {
    g_auto(GStrv) parts = g_strsplit(*text, ".", 2);
    g_ptr_array_add(sources, name_new(catalog, parts[0], parts[0] != NULL ? parts[1] : NULL));
  }
  return sources;
}

gboolean materialization_store_insert(Db *db, const HmsTable *table, GError **error) {
  const HmsCreationMetadata *metadata = table->creationMetadata;
  if (!applies(db, table) || metadata == NULL)
    return TRUE;
  gint64 id = 0;
  if (!db_take_new_ids(db, &metadata_sequence, 1, &id, error) ||
      !db_insert(
          db, error, "MV_CREATION_METADATA",
          "MV_CREATION_METADATA_ID, CAT_NAME, DB_NAME, TBL_NAME, TXN_LIST, MATERIALIZATION_TIME",
          id, table->catName, table->dbName, table->tableName, metadata->validTxnList,
          g_get_real_time() / 1000))
    return FALSE;
  g_autoptr(GPtrArray) sources = materialization_sources(table->catName, metadata);
  for (guint index = 0; index < sources->len; index++)
    if (!insert_source(db, id, sources->pdata[index], error))
      return FALSE;
  return TRUE;
}

gboolean materialization_store_rename(Db *db, const HmsTable *stored, const HmsTable *wanted,
                                      GError **error) {
  return !applies(db, stored) ||
         db_execute(db, error, "UPDATE MV_CREATION_METADATA SET DB_NAME = ?, TBL_NAME = ?" NAMED,
                    wanted->dbName, wanted->tableName, stored->catName, stored->dbName,
                    stored->tableName);
}

gboolean materialization_store_delete(Db *db, const HmsTable *table, GError **error) {
  if (!applies(db, table))
    return TRUE;
  if (!db_execute(db, error,
                  "DELETE FROM MV_TABLES_USED WHERE MV_CREATION_METADATA_ID IN"
                  " (SELECT MV_CREATION_METADATA_ID FROM MV_CREATION_METADATA" NAMED ")",
                  table->catName, table->dbName, table->tableName))
    return FALSE;
  return db_execute(db, error, "DELETE FROM MV_CREATION_METADATA" NAMED, table->catName,
                    table->dbName, table->tableName);
}

static Sql *select_users(gint64 table_id) {
  Sql *sql = sql_new(NULL);
  sql_add(
      sql,
      "SELECT m.CAT_NAME, m.DB_NAME, m.TBL_NAME FROM MV_TABLES_USED u JOIN MV_CREATION_METADATA m"
      " ON m.MV_CREATION_METADATA_ID = u.MV_CREATION_METADATA_ID WHERE u.TBL_ID = ?",
      table_id);
  return sql;
}

void materialization_store_foresee_users(Db *db, gint64 table_id) {
  g_autoptr(Sql) sql = select_users(table_id);
  if (db_has_table(db, "MV_TABLES_USED"))
    db_foresee(db, sql, DB_FEW_ROWS);
}

GPtrArray *materialization_store_users(Db *db, gint64 table_id, GError **error) {
  g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)name_free);
  if (!db_has_table(db, "MV_TABLES_USED"))
    return g_steal_pointer(&views);
  g_autoptr(Sql) sql = select_users(table_id);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  while (rows != NULL && db_next(rows))
    g_ptr_array_add(views, name_new(db_text(rows, 0), db_text(rows, 1), db_text(rows, 2)));
  return rows != NULL ? g_steal_pointer(&views) : NULL;
}
