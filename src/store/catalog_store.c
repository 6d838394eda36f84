#include "store/catalog_store.h"

#include "base/error.h"
#include "base/text.h"
#include "db/match.h"
#include "db/write.h"
#include "hive/name.h"
#include "store/record/parameters.h"
#include "store/sequence.h"

static const DbSequence catalog_sequence = {"MCatalog", "CTLGS", "CTLG_ID"};

enum { NAME, DESCRIPTION, LOCATION, CREATE_TIME };

char *catalog_store_location(Db *db, const char *catalog, GError **error) {
  if (!db_has_table(db, "CTLGS"))
    return text_equal(catalog, DEFAULT_CATALOG) ? g_strdup("TBD") : NULL;
  g_autoptr(Sql) sql = sql_new("SELECT LOCATION_URI FROM CTLGS WHERE ");
  sql_match_name(sql, db, "CTLGS.NAME", catalog);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  return rows != NULL && db_next(rows) ? g_strdup(db_text(rows, 0)) : NULL;
}

gboolean catalog_store_set_initial_location(Db *db, const char *location, GError **error) {
  return !db_has_table(db, "CTLGS") ||
         db_execute(
             db, error,
             "UPDATE CTLGS SET LOCATION_URI = ? WHERE NAME = ? AND EXACT(LOCATION_URI) = 'TBD'",
             location, DEFAULT_CATALOG);
}

gboolean catalog_store_check_writable(Db *db, GError **error) {
  return db_has_table(db, "CTLGS") ||
         fail(error, ERROR_META,
              "The 2.3 layout of the metastore's database has no catalogs but '" DEFAULT_CATALOG
              "', which cannot be changed. Upgrade it to 3.1 or later");
}

static DbRows *query_catalog(Db *db, const char *name, GError **error) {
  if (!db_has_table(db, "CTLGS"))
    return db_query(
        db, error,
        "SELECT 'hive', 'The default catalog', 'TBD', NULL FROM (SELECT 1) one WHERE 1 = ?",
        text_equal(name, DEFAULT_CATALOG));
  static const char columns[] = "NAME, \"DESC\", LOCATION_URI, {CTLGS.CREATE_TIME}";
  g_autoptr(Sql) named = sql_new(NULL);
  sql_match_name(named, db, "CTLGS.NAME", name);
  if (db_in_transaction(db))
    return db_hold(db, &(DbHold){.table = "CTLGS", .columns = columns, .condition = named}, error);
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "SELECT %s FROM CTLGS", columns);
  sql_add_where(sql, named);
  return sql_query(sql, db, error);
}

/* Hive's own table where the layout has one, and otherwise ours. NULL if neither is there. */
static const ParameterTable *parameter_table(const Db *db) {
  static const ParameterTable hives = PARAMETER_TABLE("CATALOG_PARAMS", "CTLG_ID");
  static const ParameterTable ours = PARAMETER_TABLE("ICELATCH_CATALOG_PARAMS", "CTLG_ID");
  if (!db_has_table(db, "CTLGS"))
    return NULL;
  return db_column(db, "CATALOG_PARAMS.CTLG_ID") != NULL ? &hives
         : db_has_table(db, ours.table)                  ? &ours
                                                         : NULL;
}

static gboolean read_parameters(Db *db, const char *name, GHashTable *parameters, GError **error) {
  if (parameter_table(db) == NULL)
    return TRUE;
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql,
                "SELECT PARAM_KEY, PARAM_VALUE FROM CTLGS JOIN %s p ON p.CTLG_ID = CTLGS.CTLG_ID",
                parameter_table(db)->table);
  sql_add(sql, " WHERE NAME = ?", name);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  while (rows != NULL && db_next(rows))
    text_map_set(parameters, db_text(rows, 0), text_or(db_text(rows, 1), ""));
  return rows != NULL;
}

/* `wanted` may be NULL for none. */
static gboolean write_parameters(Db *db, const char *name, GHashTable *wanted, GError **error) {
  g_autoptr(GHashTable) stored = text_map_new();
  gint64 id = 0;
  if (parameter_table(db) == NULL)
    return wanted == NULL || g_hash_table_size(wanted) == 0 ||
           fail(error, ERROR_META,
                "A catalog's parameters need the table ICELATCH_CATALOG_PARAMS: start a node once "
                "with the CREATE privilege");
  return db_take_integer(db_query(db, error, "SELECT CTLG_ID FROM CTLGS WHERE NAME = ?", name),
                         &id) &&
         read_parameters(db, name, stored, error) &&
         parameters_update(db, parameter_table(db), id, stored, wanted, error);
}

HmsCatalog *catalog_store_get(Db *db, const char *name, GError **error) {
  g_autoptr(DbRows) rows = query_catalog(db, name, error);
  if (rows == NULL)
    return NULL;
  if (!db_next(rows))
    return fail_null(error, ERROR_NO_SUCH_OBJECT, "No such catalog %s", name);
  g_autoptr(HmsCatalog) catalog = HMS_NEW(CATALOG);
  HMS_SET_TEXT(catalog, name, db_text(rows, NAME));
  HMS_SET_TEXT(catalog, description, db_text(rows, DESCRIPTION));
  HMS_SET_TEXT(catalog, locationUri, db_text(rows, LOCATION));
  HMS_SET(catalog, createTime, db_int(rows, CREATE_TIME));
  if (!read_parameters(db, catalog->name, catalog->parameters, error))
    return NULL;
  catalog->__isset_parameters = g_hash_table_size(catalog->parameters) > 0;
  return g_steal_pointer(&catalog);
}

GPtrArray *catalog_store_names(Db *db, GError **error) {
  return db_take_texts(db_query(
      db, error,
      db_has_table(db, "CTLGS") ? "SELECT NAME FROM CTLGS ORDER BY EXACT(NAME)" : "SELECT 'hive'"));
}

gboolean catalog_store_insert(Db *db, const HmsCatalog *catalog, GError **error) {
  gint64 id = 0;
  return db_take_new_ids(db, &catalog_sequence, 1, &id, error) &&
         db_insert(db, error, "CTLGS", "CTLG_ID, NAME, DESC, LOCATION_URI, CREATE_TIME", id,
                   catalog->name, catalog->description, catalog->locationUri,
                   catalog->createTime) &&
         write_parameters(db, catalog->name, catalog->parameters, error);
}

gboolean catalog_store_update(Db *db, const HmsCatalog *catalog, GError **error) {
  gint64 id = 0;
  return db_take_integer(
             db_query(db, error, "SELECT CTLG_ID FROM CTLGS WHERE NAME = ?", catalog->name), &id) &&
         db_update(db, error, "CTLGS", "CTLG_ID, DESC, LOCATION_URI", id, catalog->description,
                   catalog->locationUri) &&
         write_parameters(db, catalog->name, catalog->parameters, error);
}

gboolean catalog_store_delete(Db *db, const char *name, GError **error) {
  return write_parameters(db, name, NULL, error) &&
         db_execute(db, error, "DELETE FROM CTLGS WHERE NAME = ?", name);
}

gboolean catalog_store_metastore_uuid(Db *db, char **uuid, GError **error) {
  if (!db_has_table(db, "METASTORE_DB_PROPERTIES"))
    return fail(error, ERROR_META, "The 2.3 layout of the metastore's database has no UUID");
  g_autoptr(DbRows) rows = db_query(
      db, error, "SELECT PROPERTY_VALUE FROM METASTORE_DB_PROPERTIES WHERE PROPERTY_KEY = 'guid'");
  *uuid = rows != NULL && db_next(rows) ? g_strdup(db_text(rows, 0)) : NULL;
  return rows != NULL;
}

gboolean catalog_store_add_metastore_uuid(Db *db, const char *uuid, GError **error) {
  return db_insert(db, error, "METASTORE_DB_PROPERTIES",
                   "PROPERTY_KEY, PROPERTY_VALUE, DESCRIPTION", "guid", uuid,
                   "Identifies this metastore");
}
