#include "db/sqlite/sqlite_dialect.h"

/* NOW_MS is a function that the driver adds. */
static const DbWord statement_words[] = {{"ORDERED_JOIN", "CROSS JOIN"},
                                         {"BY_PRIMARY_KEY", ""},
                                         {"UNINDEXED()", "$ + 0"},
                                         {"FLAG_NUMBER()", "$ + 0"},
                                         {"TRUTH_NUMBER()", "$"},
                                         {"NUMBER()", "$"},
                                         {"ELSE_LIKE()", ""},
                                         {"FROM_OBJECT()", "$"},

                                         {"EXACT()", "$ COLLATE BINARY"},
                                         {"FOLDED()", "LOWER(RTRIM($))"},
                                         {"ANY_LANGUAGE()", "$"},
                                         {"FALSE", "0"},
                                         {0}};

/* The types have MySQL's names, from which columns_query takes their sizes. */
static const DbWord definition_words[] = {{"FLAG", "BIT(1)"},
                                          {"BYTE_FLAG", "TINYINT(1)"},
                                          {"FALSE", "0"},
                                          {"TEXT_16M", "MEDIUMTEXT"},
                                          {"TEXT_4G", "LONGTEXT"},
                                          {"BYTES()", "VARBINARY($)"},
                                          {"BYTES_64K", "BLOB"},
                                          {"BYTES_4G", "LONGBLOB"},
                                          {"LONG_REAL", "DOUBLE"},
                                          {"ROUNDED_REAL", "DOUBLE(53,4)"},
                                          {"SERIAL_KEY", "INTEGER PRIMARY KEY AUTOINCREMENT"},
                                          {"NUMBERED", ""},
                                          {"CASELESS", "COLLATE NOCASE"},
                                          {"KEY_PREFIX()", ""},
                                          {0}};

/* A write transaction already holds the whole database. */
static void hold_rows(const DbHold *hold, gboolean says_no_wait, GPtrArray *statements) {
  if (hold->columns == NULL)
    return;
  Sql *sql = sql_new(NULL);
  sql_add_names(sql, "SELECT %s", hold->columns);
  sql_add_sql(sql, hold->bound_columns);
  sql_add_names(sql, " FROM %s", hold->table);
  sql_add_where(sql, hold->condition);
  g_ptr_array_add(statements, sql);
}

const DbDialect db_sqlite_dialect = {
    .statement_words = statement_words,
    .definition_words = definition_words,
    .hold = hold_rows,
    .defines_atomically = TRUE,
    .before_definitions = "PRAGMA foreign_keys = OFF",
    /* SQLite enforces no sizes. Keeping to MySQL's lets a catalog move there later. */
    .columns_query =
        "SELECT t.name, c.name,"
        " CASE WHEN c.type LIKE '%CHAR(%' THEN CAST(substr(c.type, instr(c.type, '(') + 1) AS INT) END,"
        " CASE c.type WHEN 'MEDIUMTEXT' THEN 16777215 WHEN 'TEXT' THEN 65535 WHEN 'BLOB' THEN 65535 END,"
        " CASE WHEN c.type LIKE '%CHAR%' OR c.type LIKE '%TEXT' THEN 'utf8mb4' END, 0, NULL,"
        " c.type, NOT c.\"notnull\""
        " FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        " AND t.name NOT GLOB 'sqlite_*'",
    .mark_query = "SELECT CAST(schema_version AS TEXT) FROM pragma_schema_version",
    .unique_keys_query = "SELECT k.name, c.name, NULL FROM pragma_index_list(?) k,"
                         " pragma_index_info(k.name) c WHERE k.\"unique\" ORDER BY k.name, c.seqno",
};
