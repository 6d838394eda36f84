#include "store/table/table_store.h"

#include "base/error.h"
#include "base/text.h"
#include "store/lock/lock_holder.h"
#include "store/name_sql.h"
#include "store/record/descriptor_store.h"
#include "store/sequence.h"
#include "store/table/materialization_store.h"
#include "store/table/table_hold.h"

static const DbSequence table_sequence = {"MTable", "TBLS", "TBL_ID"};
static const ParameterTable table_parameters = PARAMETER_TABLE("TABLE_PARAMS", "TBL_ID");

enum {
  DATABASE_ID,
  CATALOG,
  DATABASE,
  NAME,
  OWNER,
  OWNER_TYPE,
  TYPE,
  CREATE_TIME,
  ACCESS_TIME,
  RETENTION,
  ORIGINAL_TEXT,
  EXPANDED_TEXT,
  REWRITE_ENABLED,
  WRITE_ID
};

static const char *const table_columns[] = {"TBLS.DB_ID",
                                            "{DBS.CTLG_NAME|'hive'}",
                                            "DBS.NAME",
                                            "TBLS.TBL_NAME",
                                            "TBLS.OWNER",
                                            "{TBLS.OWNER_TYPE}",
                                            "TBLS.TBL_TYPE",
                                            "TBLS.CREATE_TIME",
                                            "TBLS.LAST_ACCESS_TIME",
                                            "TBLS.RETENTION",
                                            "TBLS.VIEW_ORIGINAL_TEXT",
                                            "TBLS.VIEW_EXPANDED_TEXT",
                                            "FLAG_NUMBER({TBLS.IS_REWRITE_ENABLED|FALSE})",
                                            "{TBLS.WRITE_ID}",
                                            NULL};

static void build_table(Record *record, const DbRows *row, guint first) {
  HmsTable *table = HMS_NEW(TABLE);
  HMS_SET(table, id, record->id);
  HMS_SET_TEXT(table, catName, db_text(row, first + CATALOG));
  HMS_SET_TEXT(table, dbName, db_text(row, first + DATABASE));
  HMS_SET_TEXT(table, tableName, db_text(row, first + NAME));
  HMS_SET_TEXT(table, owner, db_text(row, first + OWNER));
  HmsPrincipalType owner_type = principal_type_parse(db_text(row, first + OWNER_TYPE));
  HMS_SET(table, ownerType, owner_type != 0 ? owner_type : HMS_PRINCIPAL_TYPE_USER);
  HMS_SET_TEXT(table, tableType, text_or(db_text(row, first + TYPE), "MANAGED_TABLE"));
  table->createTime = db_int(row, first + CREATE_TIME);
  table->lastAccessTime = db_int(row, first + ACCESS_TIME);
  table->retention = db_int(row, first + RETENTION);
  HMS_SET_TEXT(table, viewOriginalText, db_text(row, first + ORIGINAL_TEXT));
  HMS_SET_TEXT(table, viewExpandedText, db_text(row, first + EXPANDED_TEXT));
  HMS_SET(table, rewriteEnabled, db_integer(row, first + REWRITE_ENABLED) != 0);
  if (!db_is_null(row, first + WRITE_ID))
    HMS_SET(table, writeId, db_integer(row, first + WRITE_ID));
  if (record->descriptor != NULL)
    HMS_SET(table, sd, record->descriptor);
  HMS_MARK(table, partitionKeys);
  HMS_MARK(table, parameters);
  record->table = table;
  record->parameters = table->parameters;
  record->parent_id = db_integer(row, first + DATABASE_ID);
}

static const RecordKind table_kind = {.table = "TBLS",
                                      .id = "TBLS.TBL_ID",
                                      .from = TABLES_IN_DATABASES,
                                      .parameters = &table_parameters,
                                      .is_table = TRUE,
                                      .columns = table_columns,
                                      .build = build_table};

/* Takes over the records, which may be NULL. */
static GPtrArray *with_materializations(Db *db, GPtrArray *tables, GError **error) {
  g_autoptr(GPtrArray) records = tables;
  for (guint index = 0; records != NULL && index < records->len; index++)
    if (!materialization_store_read(db, ((Record *)records->pdata[index])->table, error))
      return NULL;
  return g_steal_pointer(&records);
}

static gpointer fail_not_found(const Name *name, GError **error) {
  return fail_null(error, ERROR_NO_SUCH_OBJECT, "%s.%s table not found", name->catalog, name->text);
}

static Sql *condition_for(Db *db, const Name *name) {
  Sql *condition = sql_new(NULL);
  sql_narrow_to_table(condition, db, name);
  return condition;
}

Record *table_store_get(Db *db, const Name *name, GError **error) {
  if (!name_check(name, NAME_OF_OBJECT, error))
    return NULL;
  g_autoptr(Sql) condition = condition_for(db, name);
  g_autoptr(GPtrArray) records =
      with_materializations(db, records_read_one(db, &table_kind, condition, error), error);
  if (records == NULL)
    return NULL;
  for (guint index = 0; index < records->len; index++) {
    const HmsTable *table = ((Record *)records->pdata[index])->table;
    if (row_has_name(name, table->catName, table->dbName, table->tableName))
      return g_ptr_array_steal_index(records, index);
  }
  return fail_not_found(name, error);
}

Record *table_store_lock(Db *db, const Name *name, const char *other_key, GError **error) {
  if (!name_check(name, NAME_OF_OBJECT, error))
    return NULL;
  g_autoptr(Sql) condition = condition_for(db, name);
  records_foresee_one(db, &table_kind, condition);
  g_autoptr(DbRows) locked = table_hold_one(db, name, other_key, error);
  if (locked == NULL)
    return NULL;
  Record *record = db_next(locked) ? table_store_get(db, name, error) : fail_not_found(name, error);
  if (record == NULL)
    return NULL;
  record->recorded_pointer = g_strdup(db_text(locked, 0));
  record->returned_by = history_kind_parse(db_text(locked, 1));
  lock_holder_read(record, locked, 2);
  return record;
}

GPtrArray *table_store_get_many(Db *db, const Name *database, char *const *names, guint count,
                                GError **error) {
  g_autoptr(Sql) condition = sql_new(NULL);
  sql_match_database(condition, db, database);
  sql_add(condition, " AND ");
  sql_match_names(condition, db, "TBLS.TBL_NAME", names, count);
  return with_materializations(db, records_read_many(db, &table_kind, condition, error), error);
}

static int compare_names(gconstpointer left, gconstpointer right) {
  return strcmp((*(Record *const *)left)->table->tableName,
                (*(Record *const *)right)->table->tableName);
}

GPtrArray *table_store_lock_many(Db *db, const Name *database, char *const *names, guint count,
                                 GError **error) {
  g_autoptr(GPtrArray) held = table_hold_many(db, database, names, count, error);
  GPtrArray *records =
      held != NULL ? table_store_get_many(db, database, (char **)held->pdata, held->len, error)
                   : NULL;
  if (records != NULL)
    g_ptr_array_sort(records, compare_names);
  return records;
}

#define TABLE_ROW_COLUMNS                                                                          \
  "TBL_ID, DB_ID, SD_ID, TBL_NAME, OWNER, OWNER_TYPE, TBL_TYPE, CREATE_TIME, LAST_ACCESS_TIME, "   \
  "RETENTION, VIEW_ORIGINAL_TEXT, VIEW_EXPANDED_TEXT, IS_REWRITE_ENABLED"

static gboolean write_row(Db *db, gboolean (*write)(DbBatch *, GError **), const Record *ids,
                          const HmsTable *table, GError **error) {
  return db_write_row(db, write, "TBLS", TABLE_ROW_COLUMNS,
                      DB_VALUES(ids->id, ids->parent_id, ids->ids.descriptor, table->tableName,
                                table->owner, principal_type_name(table->ownerType),
                                table->tableType, table->createTime, table->lastAccessTime,
                                table->retention, table->viewOriginalText, table->viewExpandedText,
                                table->rewriteEnabled),
                      error);
}

static gboolean insert_partition_keys(Db *db, gint64 id, const GPtrArray *keys, GError **error) {
  g_autoptr(DbBatch) batch =
      db_batch_new(db, "PARTITION_KEYS", "TBL_ID, PKEY_NAME, PKEY_TYPE, PKEY_COMMENT, INTEGER_IDX");
  for (guint index = 0; index < keys->len; index++) {
    const HmsFieldSchema *key = keys->pdata[index];
    db_batch_add(batch, id, key->name, key->type, key->comment, index);
  }
  return db_batch_insert(batch, error);
}

static gboolean replace_partition_keys(Db *db, gint64 id, const GPtrArray *keys, GError **error) {
  if (!db_execute(db, error, "DELETE FROM PARTITION_KEYS WHERE TBL_ID = ?", id))
    return FALSE;
  return insert_partition_keys(db, id, keys, error);
}

static gboolean insert_descriptor(Db *db, const HmsTable *table, DescriptorIds *ids,
                                  GError **error) {
  return columns_insert(db, table->sd->cols, &ids->columns, error) &&
         descriptors_insert(db, &table->sd, ids, 1, error);
}

gboolean table_store_insert(Db *db, gint64 database_id, const HmsTable *table, gint64 *id,
                            GError **error) {
  Record ids = {.parent_id = database_id};
  if (!descriptors_take_owner_ids(db, &table_sequence, 1, TRUE, &ids.id, error))
    return FALSE;
  *id = ids.id;
  if (!insert_descriptor(db, table, &ids.ids, error))
    return FALSE;
  if (!write_row(db, db_batch_insert, &ids, table, error))
    return FALSE;
  if (!parameters_update(db, &table_parameters, ids.id, NULL, table->parameters, error))
    return FALSE;
  if (!insert_partition_keys(db, ids.id, table->partitionKeys, error))
    return FALSE;
  return materialization_store_insert(db, table, error);
}

static gboolean is_renamed(const HmsTable *stored, const HmsTable *wanted) {
  return !text_equal(stored->dbName, wanted->dbName) ||
         !text_equal(stored->tableName, wanted->tableName);
}

static gboolean rows_equal(const HmsTable *left, const HmsTable *right) {
  return !is_renamed(left, right) && text_equal(left->owner, right->owner) &&
         left->ownerType == right->ownerType && text_equal(left->tableType, right->tableType) &&
         left->lastAccessTime == right->lastAccessTime && left->retention == right->retention &&
         text_equal(left->viewOriginalText, right->viewOriginalText) &&
         text_equal(left->viewExpandedText, right->viewExpandedText) &&
         left->rewriteEnabled == right->rewriteEnabled;
}

/* Before Hive 4.1, statistics repeat their table's name, and stock servers look them up by it. */
static gboolean rename_copies(Db *db, gint64 id, const HmsTable *stored, const HmsTable *wanted,
                              GError **error) {
  if (!materialization_store_rename(db, stored, wanted, error))
    return FALSE;
  if (db_column(db, "TAB_COL_STATS.TABLE_NAME") == NULL)
    return TRUE;
  if (!db_execute(db, error,
                  "UPDATE TAB_COL_STATS SET DB_NAME = ?, TABLE_NAME = ? WHERE TBL_ID = ?",
                  wanted->dbName, wanted->tableName, id))
    return FALSE;
  return db_execute(db, error,
                    "UPDATE PART_COL_STATS SET DB_NAME = ?, TABLE_NAME = ? WHERE PART_ID IN"
                    " (SELECT PART_ID FROM PARTITIONS WHERE TBL_ID = ?)",
                    wanted->dbName, wanted->tableName, id);
}

gboolean table_store_update(Db *db, Record *stored, gint64 database_id, const HmsTable *wanted,
                            GError **error) {
  const HmsTable *old = stored->table;
  stored->parent_id = database_id;
  if (old->sd == NULL ? !insert_descriptor(db, wanted, &stored->ids, error)
                      : !descriptor_update(db, stored, wanted->sd, 0, error))
    return FALSE;
  if ((old->sd == NULL || !rows_equal(old, wanted)) &&
      !write_row(db, db_batch_update, stored, wanted, error))
    return FALSE;
  if (!columns_equal(old->partitionKeys, wanted->partitionKeys) &&
      !replace_partition_keys(db, stored->id, wanted->partitionKeys, error))
    return FALSE;
  if (!parameters_update(db, &table_parameters, stored->id, old->parameters, wanted->parameters,
                         error))
    return FALSE;
  if (!is_renamed(old, wanted))
    return TRUE;
  return rename_copies(db, stored->id, old, wanted, error);
}

gboolean table_store_update_parameters(Db *db, const Record *stored, GHashTable *wanted,
                                       GError **error) {
  return parameters_update(db, &table_parameters, stored->id, stored->parameters, wanted, error);
}
