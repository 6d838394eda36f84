/* Runs on SQLite, or on the empty database that ICELATCH_TEST_STORE names. */
#include "base/error.h"
#include "base/text.h"
#include "db/sql.h"
#include "store/record/parameters.h"
#include "store/schema/founding.h"
#include "store/schema/schema.h"
#include "store/sequence.h"

#include <glib/gstdio.h>

static DbPool *pool;

static gint64 count_rows(Db *db, const char *query) {
  gint64 count = 0;
  g_assert_true(db_take_integer(db_query(db, NULL, query), &count));
  return count;
}

static void test_release_rolls_back(void) {
  g_autoptr(Db) db = db_new(pool);
  g_assert_true(db_begin(db, NULL));
  g_assert_true(db_insert(db, NULL, "CDS", "CD_ID, NO_SUCH_COLUMN", 900, "left out"));
  g_assert_cmpint(count_rows(db, "SELECT COUNT(*) FROM CDS"), ==, 1);
  g_autoptr(GError) error = NULL;
  g_assert_false(db_insert(db, &error, "CDS", "CD_ID", 900) && db_flush(db, &error));
  g_assert_error(error, ICELATCH_ERROR, ERROR_RETRY);
  db_release(db);
  g_assert_cmpint(count_rows(db, "SELECT COUNT(*) FROM CDS"), ==, 0);
}

static void test_sizes_count_characters(void) {
  g_autoptr(Db) db = db_new(pool);
  g_autoptr(GString) name = g_string_new(NULL);
  for (guint index = 0; index < 128; index++)
    g_string_append(name, "😀");
  g_assert_true(db_insert(db, NULL, "SERDES", "SERDE_ID, NAME", 901, name->str));
  g_autoptr(GPtrArray) stored =
      db_take_texts(db_query(db, NULL, "SELECT NAME FROM SERDES WHERE SERDE_ID = ?", 901));
  g_assert_cmpstr(stored->pdata[0], ==, name->str);

  g_autoptr(GError) error = NULL;
  g_string_append(name, "é");
  g_assert_false(db_insert(db, &error, "SERDES", "SERDE_ID, NAME", 902, name->str));
  g_assert_nonnull(strstr(error->message, "SERDES.NAME"));
  g_autofree char *shortened = db_column_approximate(db_column(db, "SERDES.NAME"), name->str);
  g_assert_cmpstr(shortened, ==, stored->pdata[0]);
}

static GHashTable *any_parameters(GRand *random) {
  GHashTable *parameters = text_map_new();
  for (int count = g_rand_int_range(random, 0, 400); count > 0; count--)
    g_hash_table_insert(parameters, g_strdup_printf("k'%d", g_rand_int_range(random, 0, 400)),
                        g_strnfill(g_rand_int_range(random, 0, 3) * 239UL + count % 3, '?'));
  return parameters;
}

static void test_parameters_follow_any_change(void) {
  static const ParameterTable table = PARAMETER_TABLE("SERDE_PARAMS", "SERDE_ID");
  g_autoptr(Db) db = db_new(pool);
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  g_autoptr(GHashTable) stored = text_map_new();
  g_assert_true(db_begin(db, NULL));
  g_assert_true(db_insert(db, NULL, "SERDES", "SERDE_ID", 903));
  for (guint round = 0; round < 30; round++) {
    GHashTable *wanted = any_parameters(random);
    g_assert_true(parameters_update(db, &table, 903, stored, wanted, NULL));
    g_autoptr(DbRows) rows = db_query(db, NULL, "SELECT PARAM_KEY, PARAM_VALUE FROM SERDE_PARAMS");
    g_assert_cmpuint(db_rows_count(rows), ==, g_hash_table_size(wanted));
    while (db_next(rows))
      g_assert_cmpstr(db_text(rows, 1), ==, text_map_get(wanted, db_text(rows, 0)));
    g_hash_table_unref(stored);
    stored = wanted;
  }
}

enum { THREADS = 4, ROUNDS = 40 };

static gpointer insert_with_new_ids(gpointer unused) {
  static const DbSequence sequence = {"MStringList", "SKEWED_STRING_LIST", "STRING_LIST_ID"};
  for (guint round = 0; round < ROUNDS; round++) {
    g_autoptr(Db) db = db_new(pool);
    gint64 id = 0;
    g_assert_true(db_begin(db, NULL) && db_take_new_ids(db, &sequence, 2, &id, NULL));
    g_assert_cmpint(id, >, 500);
    g_assert_true(db_insert(db, NULL, "SKEWED_STRING_LIST", "STRING_LIST_ID", id) &&
                  db_insert(db, NULL, "SKEWED_STRING_LIST", "STRING_LIST_ID", id + 1) &&
                  db_commit(db, NULL));
  }
  return NULL;
}

static void test_ids_never_repeat(void) {
  g_autoptr(Db) db = db_new(pool);
  g_assert_true(db_insert(db, NULL, "SKEWED_STRING_LIST", "STRING_LIST_ID", 500));
  GThread *threads[THREADS];
  for (guint index = 0; index < THREADS; index++)
    threads[index] = g_thread_new(NULL, insert_with_new_ids, NULL);
  for (guint index = 0; index < THREADS; index++)
    g_thread_join(threads[index]);
  g_assert_cmpint(count_rows(db, "SELECT COUNT(*) FROM SKEWED_STRING_LIST"), ==,
                  1 + 2 * THREADS * ROUNDS);
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_autofree char *folder = g_dir_make_tmp("icelatch-XXXXXX", NULL);
  g_autofree char *embedded = g_strconcat("sqlite:", folder, "/store.db", NULL);
  g_autoptr(GError) error = NULL;
  pool = db_pool_open(text_or(g_getenv("ICELATCH_TEST_STORE"), embedded), TRUE, &error);
  g_assert_no_error(error);
  gboolean is_laid_out =
      founding_init(pool, text_or(g_getenv("ICELATCH_TEST_LAYOUT"), "4.0"), &error);
  g_assert_no_error(error);
  g_assert_true(is_laid_out);

  g_test_add_func("/store/rollback", test_release_rolls_back);
  g_test_add_func("/store/sizes", test_sizes_count_characters);
  g_test_add_func("/store/parameters", test_parameters_follow_any_change);
  g_test_add_func("/store/ids", test_ids_never_repeat);
  int status = g_test_run();
  db_pool_free(pool);
  g_remove(embedded + strlen("sqlite:"));
  g_rmdir(folder);
  return status;
}
