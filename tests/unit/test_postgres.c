#include "db/postgres/postgres_names.h"
#include "db/postgres/postgres_url.h"
#include "db/postgres/postgres_values.h"

static void test_urls(void) {
  static const char *const cases[][3] = {
      {"postgres://h/d", "postgresql://h:5432/d", NULL},
      {"postgresql://u:p@a:1,[::1], b:3/d%20b", "postgresql://u@a:1,[::1]:5432,b:3/d b", "p"},
      {"postgresql://u:p@s:s/w?#@h/d?sslmode=require", "postgresql://u@h:5432/d", "p@s:s/w?#"},
      {"postgresql://h/d?user=me@corp&password=a%26b", "postgresql://me@corp@h:5432/d", "a&b"},
      {"postgresql:///d?host=/run/pg&port=6", "postgresql:///run/pg:6/d", NULL},
      {"postgresql://u@h/d?password=a@b/c", "postgresql://u@h:5432/d", "a@b/c"},
      {"postgresql://h/d?user=u;password=p", NULL, NULL},
      {"postgresql://h/d&user=u&password=p", NULL, NULL},
      {"postgresql://h/d?sslmode=disable?password=p", NULL, NULL},
      {"postgresql://u:p@h", NULL, NULL},
      {"postgresql://u:p@h:x/d", NULL, NULL},
      {"postgresql://h/d?dbname=other", NULL, NULL},
      {"postgresql://h/d?prepareThreshold=0", NULL, NULL}};
  for (guint index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autofree char *description = postgres_url_describe(cases[index][0], NULL);
    g_autoptr(PostgresUrl) url = postgres_url_parse(cases[index][0], NULL);
    g_assert_cmpstr(description, ==, cases[index][1]);
    g_assert_cmpstr(url != NULL ? url->password : NULL, ==, cases[index][2]);
  }
}

static GString *any_text(GRand *random) {
  static const char *const pieces[] = {"@",  "/", ":", "?", "#", "&", "=",  ",",
                                       "\"", "[", " ", "é", "x", "1", "\\", "TBLS"};
  GString *text = g_string_new(NULL);
  for (int count = g_rand_int_range(random, 0, 12); count > 0; count--)
    g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
  return text;
}

static void test_any_pasted_password_is_read_and_never_shown(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 3000; round++) {
    g_autoptr(GString) password = any_text(random);
    g_autofree char *text = g_strdup_printf("postgresql://u:%s@h/d", password->str);
    g_autoptr(PostgresUrl) url = postgres_url_parse(text, NULL);
    g_autofree char *description = postgres_url_describe(text, NULL);
    g_assert_cmpstr(url->password, ==, password->str);
    g_assert_cmpstr(description, ==, "postgresql://u@h:5432/d");
  }
}

static DbLayout *mixed_layout(void) {
  static const char *const columns[][2] = {
      {"TBLS", "OWNER"}, {"txns", "txn_id"}, {"owner", "owner"}, {"c", "c"}};
  g_autoptr(DbRows) rows = db_rows_new(9);
  for (guint index = 0; index < G_N_ELEMENTS(columns); index++)
    for (guint cell = 0; cell < 9; cell++)
      db_rows_add_cell(rows, cell < 2 ? db_from_text(columns[index][cell]) : db_null());
  return db_layout_new(rows);
}

static void test_names(void) {
  static const char *const cases[][2] = {
      {"SELECT OWNER, MAX(t.NEW) FROM TBLS t", "SELECT \"OWNER\", MAX(t.\"NEW\") FROM \"TBLS\" t"},
      {"UPDATE TXNS SET \"TXN_ID\" = ? + ?", "UPDATE \"txns\" SET \"txn_id\" = $1 + $2"},
      {"ORDER BY \"DESC\" collate \"C\" DESC, 1E3", "ORDER BY \"DESC\" collate \"C\" DESC, 1E3"}};
  g_autoptr(DbLayout) layout = mixed_layout();
  for (guint index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autofree char *spelled = postgres_spell_names(cases[index][0], layout);
    g_assert_cmpstr(spelled, ==, cases[index][1]);
  }
}

static void test_any_literal_is_kept(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (guint round = 0; round < 3000; round++) {
    g_autoptr(GString) text = any_text(random);
    g_autofree char *sql = g_strdup_printf("'%s' = ?", text->str);
    g_autofree char *expected = g_strdup_printf("'%s' = $1", text->str);
    g_autofree char *spelled = postgres_spell_names(sql, NULL);
    g_assert_cmpstr(spelled, ==, expected);
  }
}

static void test_any_row_is_unpacked(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (guint round = 0; round < 3000; round++) {
    g_autoptr(GString) text = any_text(random);
    g_autoptr(GString) quoted = g_string_new(text->str);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\"\"", 0);
    g_autofree char *packed = g_strdup_printf("(,\"%s\",-7,)", quoted->str);
    g_autoptr(DbRows) row = postgres_unpack_row(packed);
    g_assert_true(db_is_null(row, 0) && db_is_null(row, 3));
    g_assert_cmpstr(db_text(row, 1), ==, text->str);
    g_assert_cmpint(db_integer(row, 2), ==, -7);
  }
}

static void test_a_text_is_not_cut_at_a_nul(void) {
  g_auto(PostgresParameters) text = {0};
  g_auto(PostgresParameters) bytes = {0};
  DbValue value = {DB_TEXT, 3, .text = "a\0b"};
  g_assert_false(postgres_parameters_init(&text, (DbValues){&value, 1}, NULL));
  value.type = DB_BYTES;
  g_assert_true(postgres_parameters_init(&bytes, (DbValues){&value, 1}, NULL));
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/postgres/urls", test_urls);
  g_test_add_func("/postgres/passwords", test_any_pasted_password_is_read_and_never_shown);
  g_test_add_func("/postgres/names", test_names);
  g_test_add_func("/postgres/literals", test_any_literal_is_kept);
  g_test_add_func("/postgres/rows", test_any_row_is_unpacked);
  g_test_add_func("/postgres/nul", test_a_text_is_not_cut_at_a_nul);
  return g_test_run();
}
