#include "store/table/table_lists.h"

#include "base/error.h"
#include "base/text.h"
#include "store/filter_sql.h"
#include "store/name_sql.h"
#include "store/record/record.h"

#define FIELD_PREFIX "hive_filter_field_"
#define PARAMETER_PREFIX FIELD_PREFIX "params__"

static Sql *select_names(Db *db, const Name *database) {
  Sql *sql = sql_new("SELECT TBLS.TBL_NAME FROM " TABLES_IN_DATABASES " WHERE ");
  sql_match_database(sql, db, database);
  return sql;
}

GPtrArray *table_list_names(Db *db, const Name *database, const Pattern *pattern, const char *type,
                            GError **error) {
  g_autoptr(Sql) sql = select_names(db, database);
  sql_narrow_to_pattern(sql, "TBLS.TBL_NAME", pattern);
  if (type != NULL)
    sql_add(sql, " AND EXACT(TBLS.TBL_TYPE) = ?", type);
  return pattern_select(pattern, db_take_texts(sql_query(sql, db, error)), error);
}

GPtrArray *table_list_of_format(Db *db, const Name *database, const char *format, const char *after,
                                gint64 limit, GError **error) {
  g_autoptr(Sql) sql = select_names(db, database);
  sql_add(sql,
          " AND (SELECT COUNT(*) FROM TABLE_PARAMS p WHERE p.TBL_ID = TBLS.TBL_ID"
          " AND p.PARAM_KEY IN ('table_type', 'metadata_location')"
          " AND (p.PARAM_KEY = 'metadata_location' OR LOWER(p.PARAM_VALUE) = ?)) = 2",
          format);
  if (after != NULL)
    sql_add(sql, " AND TBLS.TBL_NAME > ?", db_comparable(db, "TBLS.TBL_NAME", after));
  sql_add(sql, " ORDER BY TBLS.TBL_NAME");
  sql_add_limit(sql, limit);
  return db_take_texts(sql_query(sql, db, error));
}

#define IS_REWRITING_VIEW                                                                          \
  " AND EXACT(TBLS.TBL_TYPE) = 'MATERIALIZED_VIEW'"                                                \
  " AND FLAG_NUMBER({TBLS.IS_REWRITE_ENABLED|FALSE}) = 1"

/* HiveServer2 asks again and again, so only the views' own short table is searched. */
DbRows *table_list_all_rewriting_views(Db *db, const char *catalog, GError **error) {
  if (!db_has_table(db, "MV_CREATION_METADATA"))
    return db_rows_new(2);
  g_autoptr(Sql) sql = sql_new("SELECT DISTINCT DBS.NAME, TBLS.TBL_NAME FROM MV_CREATION_METADATA m"
                               " ORDERED_JOIN DBS ON DBS.NAME = m.DB_NAME ORDERED_JOIN TBLS"
                               " ON TBLS.DB_ID = DBS.DB_ID AND TBLS.TBL_NAME = m.TBL_NAME WHERE ");
  sql_match_catalog(sql, db, catalog);
  sql_add(sql, IS_REWRITING_VIEW " ORDER BY 1, 2");
  return sql_query(sql, db, error);
}

GPtrArray *table_list_rewriting_views(Db *db, const Name *database, GError **error) {
  g_autoptr(Sql) sql = select_names(db, database);
  sql_add(sql, IS_REWRITING_VIEW);
  return pattern_select(NULL, db_take_texts(sql_query(sql, db, error)), error);
}

static void compare_parameter(Sql *sql, Db *db, const Filter *test, const char *key) {
  sql_add(sql, "EXISTS (SELECT 1 FROM TABLE_PARAMS WHERE TABLE_PARAMS.TBL_ID = TBLS.TBL_ID AND ");
  sql_match_text(sql, db, "TABLE_PARAMS.PARAM_KEY", sql_keep(sql, key));
  sql_add(sql, " AND ");
  /* Engines write the format's name in either case, and look for it in only one. */
  filter_add_text_test(sql, "TABLE_PARAMS.PARAM_VALUE",
                       text_equal(key, "table_type") ? TEXT_CASELESS : TEXT_EXACT, test);
  sql_add(sql, ")");
}

static gboolean add_table_test(Sql *sql, Db *db, const Filter *test, gpointer subqueries,
                               GError **error) {
  /* A database's time grows with the square of their number. */
  enum { MOST_SUBQUERIES = 250 };
  if (g_str_has_prefix(test->key, PARAMETER_PREFIX) && ++*(guint *)subqueries > MOST_SUBQUERIES)
    return fail(
        error, ERROR_LIMIT,
        "A filter may have at most %d tests of parameters. A list of one parameter's values counts as one",
        MOST_SUBQUERIES);
  if (g_str_has_prefix(test->key, PARAMETER_PREFIX))
    compare_parameter(sql, db, test, test->key + strlen(PARAMETER_PREFIX));
  else if (text_equal(test->key, FIELD_PREFIX "owner__"))
    filter_add_text_test(sql, "TBLS.OWNER", TEXT_EXACT, test);
  else if (text_equal(test->key, FIELD_PREFIX "tableName__"))
    filter_add_text_test(sql, "TBLS.TBL_NAME", TEXT_CASELESS, test);
  else if (text_equal(test->key, FIELD_PREFIX "tableType__"))
    filter_add_text_test(sql, "TBLS.TBL_TYPE", TEXT_EXACT, test);
  else if (text_equal(test->key, FIELD_PREFIX "last_access__"))
    return filter_add_integer_test(sql, "TBLS.LAST_ACCESS_TIME", test, error);
  else
    return filter_fail(
        test, error,
        "%s is not a key of tables; those are " FIELD_PREFIX
        " followed by owner__, last_access__, tableName__, tableType__ or params__KEY",
        test->key);
  return TRUE;
}

GPtrArray *table_list_by_filter(Db *db, const Name *database, const Filter *filter, gint64 limit,
                                GError **error) {
  g_autoptr(Sql) sql = select_names(db, database);
  sql_add(sql, " AND ");
  if (!filter_add_sql(sql, db, filter, add_table_test, &(guint){0}, error))
    return NULL;
  GPtrArray *names = pattern_select(NULL, db_take_texts(sql_query(sql, db, error)), error);
  if (names != NULL && limit >= 0 && limit < names->len)
    g_ptr_array_set_size(names, (int)limit);
  return names;
}

enum { DATABASE, NAME, TYPE, COMMENT, OWNER, OWNER_TYPE };

static HmsTableMeta *build_summary(const DbRows *row, const char *catalog) {
  HmsTableMeta *summary = HMS_NEW(TABLE_META);
  summary->dbName = g_strdup(db_text(row, DATABASE));
  summary->tableName = g_strdup(db_text(row, NAME));
  summary->tableType = g_strdup(text_or(db_text(row, TYPE), "MANAGED_TABLE"));
  HMS_SET_TEXT(summary, comments, db_text(row, COMMENT));
  HMS_SET_TEXT(summary, catName, catalog);
  HMS_SET_TEXT(summary, ownerName, db_text(row, OWNER));
  summary->ownerType = principal_type_parse(db_text(row, OWNER_TYPE));
  summary->__isset_ownerType = summary->ownerType != 0;
  return summary;
}

static int compare_summaries(gconstpointer left, gconstpointer right) {
  const HmsTableMeta *one = *(HmsTableMeta *const *)left;
  const HmsTableMeta *other = *(HmsTableMeta *const *)right;
  int order = g_strcmp0(one->dbName, other->dbName);
  return order != 0 ? order : g_strcmp0(one->tableName, other->tableName);
}

GPtrArray *table_list_summaries(Db *db, const char *catalog, const Pattern *databases,
                                const Pattern *tables, const GPtrArray *types, GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add(sql, "SELECT DBS.NAME, TBLS.TBL_NAME, TBLS.TBL_TYPE, c.PARAM_VALUE, TBLS.OWNER,"
               " {TBLS.OWNER_TYPE} FROM " TABLES_IN_DATABASES
               " LEFT JOIN TABLE_PARAMS c ON c.TBL_ID = TBLS.TBL_ID AND ");
  sql_match_text(sql, db, "c.PARAM_KEY", "comment");
  sql_add(sql, " WHERE ");
  sql_match_catalog(sql, db, catalog);
  sql_narrow_to_pattern(sql, "DBS.NAME", databases);
  sql_narrow_to_pattern(sql, "TBLS.TBL_NAME", tables);
  if (types->len > 0) {
    sql_add(sql, " AND EXACT(TBLS.TBL_TYPE) IN ");
    sql_add_texts(sql, (char **)types->pdata, types->len);
  }
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  if (rows == NULL)
    return NULL;
  g_autoptr(GPtrArray) summaries = hms_list_new();
  g_autoptr(GError) failure = NULL;
  while (failure == NULL && db_next(rows))
    if (pattern_matches(databases, db_text(rows, DATABASE), &failure) &&
        pattern_matches(tables, db_text(rows, NAME), &failure))
      g_ptr_array_add(summaries, build_summary(rows, catalog));
  if (failure != NULL)
    return fail_null(error, failure->code, "%s", failure->message);
  g_ptr_array_sort(summaries, compare_summaries);
  return g_steal_pointer(&summaries);
}
