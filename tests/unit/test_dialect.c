#include "db/mysql/mysql_dialect.h"
#include "db/sqlite/sqlite_dialect.h"
#include "db/token.h"

static DbLayout *layout;

static DbLayout *layout_with(const char *table, const char *column) {
  g_autoptr(DbRows) rows = db_rows_new(9);
  const DbValues row =
      DB_VALUES(table, column, db_null(), db_null(), db_null(), 0, db_null(), "int", 1);
  for (guint index = 0; index < row.count; index++)
    db_rows_add_cell(rows, row.items[index]);
  return db_layout_new(rows);
}

static void assert_rewritten(const DbDialect *dialect, const char *sql, const char *expected) {
  g_autofree char *rewritten = db_dialect_rewrite(sql, dialect->statement_words, layout);
  g_assert_cmpstr(rewritten, ==, expected);
}

static void test_statements(void) {
  static const struct {
    const char *sql, *mysql, *sqlite;
  } cases[] = {
      {"A ORDERED_JOIN B", "A STRAIGHT_JOIN B", "A CROSS JOIN B"},
      {"T x BY_PRIMARY_KEY ON", "T x FORCE INDEX (PRIMARY) ON", "T x ON"},
      {"NOW_MS()-?", "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)-?", "NOW_MS()-?"},
      {"UNINDEXED(ID) <= ?", "ID + 0 <= ?", "ID + 0 <= ?"},
      {"UNINDEXED(NULLIF(V, ')'))", "NULLIF(V, ')') + 0", "NULLIF(V, ')') + 0"},
      {"(ANY_LANGUAGE(T.C))", "(CONVERT(T.C USING utf8mb4) COLLATE utf8mb4_bin)", "(T.C)"},
      {"EXACT(T.C) = ?", "CAST(CONVERT(T.C USING utf8mb4) AS BINARY) = ?",
       "T.C COLLATE BINARY = ?"},
      {"FOLDED({T.D|'x'})", "CAST(LOWER(RTRIM(CONVERT('x' USING utf8mb4))) AS BINARY)",
       "LOWER(RTRIM('x'))"},
      {"TRUTH_NUMBER(FALSE OR (A ORDERED_JOIN B))", "0 OR (A STRAIGHT_JOIN B)",
       "0 OR (A CROSS JOIN B)"},
      {"FLAG_NUMBER({T.C|FALSE}), FLAG_NUMBER({T.D|FALSE})", "T.C + 0, 0 + 0", "T.C + 0, 0 + 0"},
      {"{T.D}, {T.D|'FALSE'}", "NULL, 'FALSE'", "NULL, 'FALSE'"}};
  for (guint index = 0; index < G_N_ELEMENTS(cases); index++) {
    assert_rewritten(&db_mysql_dialect, cases[index].sql, cases[index].mysql);
    assert_rewritten(&db_sqlite_dialect, cases[index].sql, cases[index].sqlite);
  }
}

static void test_what_is_left_alone(void) {
  static const char *const cases[] = {
      "",
      "NUM_FALSES, IS_FALSE, FALSE2, FALS, FALSEé, false",
      "'FALSE', \"ORDERED_JOIN\", 'it''s FALSE', '\" FALSE', '{T.D}'",
      "UNINDEXED, UNINDEXED (ID)",
      "UNINDEXED(ID",
      "{T.D",
      "'FALSE"};
  for (guint index = 0; index < G_N_ELEMENTS(cases); index++)
    assert_rewritten(&db_mysql_dialect, cases[index], cases[index]);
}

static GString *any_text(GRand *random) {
  static const char *const pieces[] = {"FALSE", "NOW_MS()", "UNINDEXED(", "BY_PRIMARY_KEY",
                                       "{T.D}", "{",        "}",          "|",
                                       "(",     ")",        "'",          "\"",
                                       " ",     "\n",       "?",          "$",
                                       "é",     "x"};
  GString *text = g_string_new(NULL);
  for (int count = g_rand_int_range(random, 0, 20); count > 0; count--)
    g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
  return text;
}

static void test_tokens_cover_any_text(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 5000; round++) {
    g_autoptr(GString) text = any_text(random);
    Token token = token_at(text->str);
    for (; token.kind != TOKEN_END; token = token_at(token.end))
      g_assert_true(token.end > token.start);
    g_assert_true(token.start == text->str + text->len);
  }
}

static void test_any_quoted_text_is_kept(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (guint round = 0; round < 5000; round++) {
    const char *quote = round % 2 == 0 ? "'" : "\"";
    g_autoptr(GString) text = any_text(random);
    g_string_replace(text, quote, round % 2 == 0 ? "''" : "\"\"", 0);
    g_autofree char *sql = g_strconcat("UNINDEXED(", quote, text->str, quote, ") FALSE", NULL);
    g_autofree char *expected = g_strconcat(quote, text->str, quote, " + 0 0", NULL);
    assert_rewritten(&db_mysql_dialect, sql, expected);
    assert_rewritten(&db_sqlite_dialect, sql, expected);
  }
}

static void assert_defined(const DbDialect *dialect, const char *expected) {
  g_autoptr(GPtrArray) definitions = g_ptr_array_new();
  g_ptr_array_add(definitions, "CREATE TABLE T (\n  A FLAG DEFAULT FALSE,\n  \"FLAG\" BYTES(9)\n)");
  g_ptr_array_add(definitions, "CREATE INDEX I ON T (A, B KEY_PREFIX(7))");
  g_ptr_array_add(definitions, "CREATE INDEX J ON TT (A)");
  g_ptr_array_add(definitions, "INSERT INTO T VALUES ('CASELESS')");
  g_autoptr(GPtrArray) statements = db_dialect_definitions(dialect, definitions, FALSE);
  g_ptr_array_add(statements, NULL);
  g_autofree char *joined = g_strjoinv("; ", (char **)statements->pdata);
  g_assert_cmpstr(joined, ==, expected);
}

static void test_definitions(void) {
  assert_defined(
      &db_mysql_dialect,
      "CREATE TABLE T (\n  A BIT(1) DEFAULT 0,\n  \"FLAG\" VARBINARY(9),\n  INDEX I (A, B (7))\n)"
      " ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARSET = utf8mb4 COLLATE = utf8mb4_bin; "
      "CREATE INDEX J ON TT (A); INSERT INTO T VALUES ('CASELESS')");
  assert_defined(&db_sqlite_dialect,
                 "CREATE TABLE T (\n  A BIT(1) DEFAULT 0,\n  \"FLAG\" VARBINARY(9)\n); "
                 "CREATE INDEX I ON T (A, B); "
                 "CREATE INDEX J ON TT (A); INSERT INTO T VALUES ('CASELESS')");
}

static void assert_held(const DbDialect *dialect, const char *expected, guint value_count) {
  g_autoptr(Sql) condition = sql_new(NULL);
  g_autoptr(Sql) test = sql_new(NULL);
  sql_add(condition, "N = ?", 1);
  sql_add(test, "= ?", 2);
  g_autoptr(GPtrArray) statements = sql_list_new();
  dialect->hold(
      &(DbHold){
          .table = "T", .columns = "A", .condition = condition, .children = {"C", "ID", "K", test}},
      FALSE, statements);
  g_assert_cmpuint(statements->len, ==, 1);
  const Sql *sql = statements->pdata[0];
  g_assert_cmpstr(sql->text->str, ==, expected);
  g_assert_cmpuint(sql_values(sql).count, ==, value_count);
  g_assert_cmpint(sql_values(sql).items[value_count - 1].integer, ==, 1);
}

static void test_holding(void) {
  assert_held(&db_mysql_dialect,
              "SELECT A, p.K FROM T LEFT JOIN C p BY_PRIMARY_KEY ON p.ID = T.ID AND p.K = ?"
              " WHERE N = ? FOR UPDATE",
              2);
  assert_held(&db_sqlite_dialect, "SELECT A FROM T WHERE N = ?", 1);
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  layout = layout_with("T", "C");
  g_test_add_func("/dialect/statements", test_statements);
  g_test_add_func("/dialect/left-alone", test_what_is_left_alone);
  g_test_add_func("/dialect/tokens", test_tokens_cover_any_text);
  g_test_add_func("/dialect/quotes", test_any_quoted_text_is_kept);
  g_test_add_func("/dialect/definitions", test_definitions);
  g_test_add_func("/dialect/holding", test_holding);
  int status = g_test_run();
  db_layout_free(layout);
  return status;
}
