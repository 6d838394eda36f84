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
    self->pointer = g_strdup(text_or(db_text(row, VALUE), ""));
}

gboolean table_store_glance(Db *db, const Name *name, TableGlance *glance, GError **error) {
  g_autoptr(Sql) sql = sql_new(
      "SELECT TBLS.TBL_ID, {DBS.CTLG_NAME|'hive'}, DBS.NAME, TBLS.TBL_NAME, TBLS.TBL_TYPE,"
      " p.PARAM_KEY, p.PARAM_VALUE FROM " TABLES_IN_DATABASES
      " LEFT JOIN TABLE_PARAMS p BY_PRIMARY_KEY ON p.TBL_ID = TBLS.TBL_ID AND p.PARAM_KEY IN"
      " ('table_type', 'storage_handler', 'spark.sql.sources.provider', 'metadata_location') WHERE ");
  sql_narrow_to_table(sql, db, name);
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
  g_free(self->pointer);
}
