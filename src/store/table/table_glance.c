#include "store/table/table_glance.h"

#include "base/text.h"
#include "store/name_sql.h"

enum { ID, CATALOG, DATABASE, TABLE, TYPE, KEY, VALUE };

static void take_row(TableGlance *self, const DbRows *row) {
  const char *key = db_text(row, KEY);
  if (self->id == 0)
    *self = (TableGlance){.id = db_integer(row, ID), .type = g_strdup(db_text(row, TYPE))};
  if (text_equal(key, "table_type"))
    self->format = g_strdup(db_text(row, VALUE));
  else if (text_equal(key, "storage_handler"))
    self->handler = g_strdup(db_text(row, VALUE));
  else if (text_equal(key, "spark.sql.sources.provider"))
    self->provider = g_strdup(db_text(row, VALUE));
  else if (text_equal(key, "metadata_location"))
    self->has_pointer = TRUE;
}

static Sql *select_glance(Db *db, const Name *name) {
  Sql *sql = sql_new(
      "SELECT TBLS.TBL_ID, {DBS.CTLG_NAME|'hive'}, DBS.NAME, TBLS.TBL_NAME, TBLS.TBL_TYPE,"
      " p.PARAM_KEY, p.PARAM_VALUE FROM " TABLES_IN_DATABASES
      " LEFT JOIN TABLE_PARAMS p BY_PRIMARY_KEY ON p.TBL_ID = TBLS.TBL_ID AND p.PARAM_KEY IN"
      " ('table_type', 'storage_handler', 'spark.sql.sources.provider', 'metadata_location') WHERE ");
  sql_narrow_to_table(sql, db, name);
  return sql;
}

void table_store_foresee_glance(Db *db, const Name *name) {
  g_autoptr(Sql) sql = select_glance(db, name);
  db_foresee(db, sql, DB_FEW_ROWS);
}

gboolean table_store_glance(Db *db, const Name *name, TableGlance *glance, GError **error) {
  g_autoptr(Sql) sql = select_glance(db, name);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  while (rows != NULL && db_next(rows))
    if (row_has_name(name, db_text(rows, CATALOG), db_text(rows, DATABASE), db_text(rows, TABLE)))
      take_row(glance, rows);
  return rows != NULL;
}

void table_glance_clear(TableGlance *self) {
  g_free(self->type);
  g_free(self->format);
  g_free(self->handler);
  g_free(self->provider);
}

/* Each of its tables is found by a whole key, which leaves the database nothing to plan. */
gboolean table_store_pointer(Db *db, const Name *name, const char *format, char **pointer,
                             GError **error) {
  enum { FORMAT_KEY = TABLE + 1, FORMAT, POINTER_KEY };
  g_autoptr(Sql) sql =
      sql_new("SELECT p.PARAM_VALUE, {DBS.CTLG_NAME|'hive'}, DBS.NAME, TBLS.TBL_NAME, f.PARAM_KEY,"
              " f.PARAM_VALUE, p.PARAM_KEY FROM " TABLES_IN_DATABASES
              " ORDERED_JOIN TABLE_PARAMS f BY_PRIMARY_KEY"
              " ON f.TBL_ID = TBLS.TBL_ID AND f.PARAM_KEY = 'table_type'"
              " ORDERED_JOIN TABLE_PARAMS p BY_PRIMARY_KEY"
              " ON p.TBL_ID = TBLS.TBL_ID AND p.PARAM_KEY = 'metadata_location' WHERE ");
  sql_narrow_to_table(sql, db, name);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  *pointer = NULL;
  while (rows != NULL && *pointer == NULL && db_next(rows))
    if (row_has_name(name, db_text(rows, CATALOG), db_text(rows, DATABASE), db_text(rows, TABLE)) &&
        text_equal(db_text(rows, FORMAT_KEY), "table_type") &&
        text_equal(db_text(rows, POINTER_KEY), "metadata_location") &&
        text_equal_caseless(db_text(rows, FORMAT), format))
      *pointer = g_strdup(db_text(rows, 0));
  return rows != NULL;
}
