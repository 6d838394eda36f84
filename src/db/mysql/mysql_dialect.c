#include "db/mysql/mysql_dialect.h"

static const DbWord statement_words[] = {
    {"NOW_MS()", "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)"},
    {"ORDERED_JOIN", "STRAIGHT_JOIN"},
    {"BY_PRIMARY_KEY", "FORCE INDEX (PRIMARY)"},
    {"UNINDEXED()", "$ + 0"},
    {"FLAG_NUMBER()", "$ + 0"},
    {"TRUTH_NUMBER()", "$"},
    {"NUMBER()", "$"},
    {"ELSE_LIKE()", ""},
    {"FROM_OBJECT()", "$"},

    /* Even a _bin collation pads with spaces. Only bytes do not. */
    {"EXACT()", "CAST(CONVERT($ USING utf8mb4) AS BINARY)"},
    {"FOLDED()", "CAST(LOWER(RTRIM(CONVERT($ USING utf8mb4))) AS BINARY)"},
    {"ANY_LANGUAGE()", "CONVERT($ USING utf8mb4) COLLATE utf8mb4_bin"},
    {"FALSE", "0"},
    {0}};

static const DbWord definition_words[] = {
    {"FLAG", "BIT(1)"},
    {"BYTE_FLAG", "TINYINT(1)"},
    {"FALSE", "0"},
    {"TEXT_16M", "MEDIUMTEXT"},
    {"TEXT_4G", "LONGTEXT"},
    {"BYTES()", "VARBINARY($)"},
    {"BYTES_64K", "BLOB"},
    {"BYTES_4G", "LONGBLOB"},
    {"LONG_REAL", "DOUBLE"},
    {"ROUNDED_REAL", "DOUBLE(53,4)"},
    {"SERIAL_KEY", "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY"},
    {"NUMBERED", "AUTO_INCREMENT"},
    {"CASELESS", "COLLATE utf8mb4_general_ci"},
    {"KEY_PREFIX()", "($)"},
    {0}};

/* One statement holds both tables' rows. It reads a column of the children, so that the join
 * cannot be planned away. */
static void hold_rows(const DbHold *hold, gboolean says_no_wait, GPtrArray *statements) {
  const DbHeldChildren *children = &hold->children;
  Sql *sql = sql_new("SELECT ");
  sql_add(sql, hold->columns != NULL ? hold->columns : "COUNT(*) INTO @held");
  sql_add_sql(sql, hold->bound_columns);
  if (children->table != NULL)
    sql_add_names(sql, ", p.%s", children->column);
  sql_add_names(sql, " FROM %s", hold->table);
  if (children->table != NULL) {
    sql_add_names(sql, " LEFT JOIN %s p BY_PRIMARY_KEY ON p.%s = %s.%s AND p.%s ", children->table,
                  children->key, hold->table, children->key, children->column);
    sql_add_sql(sql, children->test);
  }
  sql_add_where(sql, hold->condition);
  if (says_no_wait)
    sql_add(sql, hold->is_shared ? " FOR SHARE NOWAIT" : " FOR UPDATE NOWAIT");
  else
    sql_add(sql, hold->is_shared ? " LOCK IN SHARE MODE" : " FOR UPDATE");
  g_ptr_array_add(statements, sql);
}

const DbDialect db_mysql_dialect = {
    .statement_words = statement_words,
    .definition_words = definition_words,
    .hold = hold_rows,
    .table_options = "ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin",
    .has_inline_indexes = TRUE,
    /* Everybody waits behind an ALTER TABLE that waits, as for a backup. */
    .before_definitions = "SET SESSION foreign_key_checks = 0, lock_wait_timeout = 5",
    .turn_query = "SELECT GET_LOCK(CONCAT('icelatch ', RIGHT(DATABASE(), 55)), 0)",
    .key_demand_query = "SHOW VARIABLES WHERE Value = 'ON' AND Variable_name IN"
                        " ('sql_require_primary_key', 'innodb_force_primary_key')",
    /* Each make of server obeys one of the comments, from the version that it names. */
    .hidden_key = "ICELATCH_ROW SERIAL_KEY /*!80023 INVISIBLE */ /*M!100303 INVISIBLE */",
    .columns_query =
        "SELECT TABLE_NAME, COLUMN_NAME, CHARACTER_MAXIMUM_LENGTH,"
        " CHARACTER_OCTET_LENGTH, CHARACTER_SET_NAME, 0, NULL, DATA_TYPE, IS_NULLABLE = 'YES'"
        " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()"
        " AND EXTRA NOT LIKE '%INVISIBLE%'",
    .mark_query = "SELECT CONCAT_WS(' ', TABLE_NAME, CREATE_TIME) FROM information_schema.TABLES"
                  " WHERE TABLE_SCHEMA = DATABASE() ORDER BY 1",
    .unique_keys_query =
        "SELECT INDEX_NAME, COLUMN_NAME, SUB_PART FROM information_schema.STATISTICS"
        " WHERE TABLE_SCHEMA = DATABASE() AND UPPER(TABLE_NAME) = ? AND NON_UNIQUE = 0"
        " ORDER BY INDEX_NAME, SEQ_IN_INDEX",
};
