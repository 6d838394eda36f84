/* Runs on SQLite, which queues nothing, or on the empty database that ICELATCH_TEST_STORE names. */
#include "base/counters.h"
#include "base/error.h"
#include "base/text.h"
#include "db/sql.h"
#include "db/write.h"
#include "store/schema/founding.h"
#include "store/schema/schema.h"

#include <glib/gstdio.h>

static DbPool *pool;

static gint64 number(Db *db, const char *query) {
  gint64 found = 0;
  g_assert_true(db_take_integer(db_query(db, NULL, query), &found));
  return found;
}

static gint64 row_count(Db *db) {
  return number(db, "SELECT COUNT(*) FROM SERDES");
}

static void insert_rows(Db *db, gint64 first, gint64 last) {
  for (gint64 id = first; id <= last; id++)
    g_assert_true(db_insert(db, NULL, "SERDES", "SERDE_ID", id));
}

static gboolean rename_row(Db *db, gint64 id, const char *name, GError **error) {
  return db_update(db, error, "SERDES", "SERDE_ID, NAME", id, name);
}

/* In a transaction, with only the rows from 1 to `count` committed. */
static Db *begin_with_rows(gint64 count) {
  Db *db = db_new(pool);
  g_assert_true(db_execute(db, NULL, "DELETE FROM SERDE_PARAMS"));
  g_assert_true(db_execute(db, NULL, "DELETE FROM SERDES"));
  insert_rows(db, 1, count);
  g_assert_true(db_begin(db, NULL));
  return db;
}

static gboolean skip_without_queue(void) {
  if (db_pool_is_embedded(pool))
    g_test_skip("SQLite queues nothing");
  return db_pool_is_embedded(pool);
}

static void test_reads_and_counts_see_earlier_writes(void) {
  g_autoptr(Db) db = begin_with_rows(0);
  insert_rows(db, 1, 4);
  g_assert_cmpint(row_count(db), ==, 4);
  insert_rows(db, 5, 7);
  guint64 matched = 0;
  g_assert_true(db_execute_counting(db, &matched, NULL, "UPDATE SERDES SET NAME = ?", "n"));
  g_assert_cmpuint(matched, ==, 7);
}

static void test_writes_wait_and_are_counted_once(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(0);
  const guint64 before = counter_value(COUNTER_STATEMENTS);
  insert_rows(db, 1, 5);
  g_assert_cmpuint(counter_value(COUNTER_STATEMENTS), ==, before);
  g_assert_true(db_flush(db, NULL));
  g_assert_cmpuint(counter_value(COUNTER_STATEMENTS), ==, before + 5);
  insert_rows(db, 6, 3000);
  g_assert_cmpuint(counter_value(COUNTER_STATEMENTS), >, before + 1500);
  g_assert_true(db_commit(db, NULL));
  g_assert_cmpuint(counter_value(COUNTER_STATEMENTS), ==, before + 3001);
  g_assert_cmpint(row_count(db), ==, 3000);
}

static void test_release_drops_the_queue(void) {
  g_autoptr(Db) db = begin_with_rows(0);
  insert_rows(db, 1, 4);
  db_release(db);
  g_assert_true(db_begin(db, NULL));
  g_assert_true(db_commit(db, NULL));
  g_assert_cmpint(row_count(db), ==, 0);
}

/* Each write needs what the last one left, so any change of order shows. Some values are too
 * large to be queued, and all are overwritten as soon as they have been handed over. */
static void test_order_and_values_are_kept(void) {
  g_autoptr(Db) db = begin_with_rows(1);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  g_autofree char *last = g_strdup("");
  g_assert_true(
      db_insert(db, NULL, "SERDE_PARAMS", "SERDE_ID, PARAM_KEY, PARAM_VALUE", 1, "k", last));
  for (guint round = 0; round < 300; round++) {
    static const gsize sizes[] = {0, 0, 0, 0, 10, 10, 10, 3000, 50000, 300000};
    g_autofree char *padding =
        g_strnfill(sizes[g_rand_int_range(random, 0, G_N_ELEMENTS(sizes))], ';');
    g_autofree char *next = g_strdup_printf("%u'?%s", round, padding);
    g_assert_true(db_execute(
        db, NULL, "UPDATE SERDE_PARAMS SET PARAM_VALUE = ? WHERE PARAM_VALUE = ?", next, last));
    g_free(last);
    last = g_strdup(next);
    memset(next, '!', strlen(next));
  }
  g_assert_true(db_commit(db, NULL));
  g_autoptr(GPtrArray) stored =
      db_take_texts(db_query(db, NULL, "SELECT PARAM_VALUE FROM SERDE_PARAMS"));
  g_assert_cmpstr(stored->pdata[0], ==, last);
}

static void test_a_duplicate_key_fails_the_commit(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(3);
  g_autoptr(GError) alone = NULL;
  guint64 matched = 0;
  g_assert_false(
      db_execute_counting(db, &matched, &alone, "INSERT INTO SERDES (SERDE_ID) VALUES (?)", 3));
  /* In some databases that has spoiled the transaction. */
  db_release(db);
  g_assert_true(db_begin(db, NULL));
  insert_rows(db, 4, 5);
  insert_rows(db, 3, 3);
  insert_rows(db, 6, 7);
  g_autoptr(GError) error = NULL;
  g_assert_false(db_commit(db, &error));
  g_assert_error(error, ICELATCH_ERROR, ERROR_RETRY);
  g_assert_cmpstr(error->message, ==, alone->message);
  g_assert_false(db_in_transaction(db));
  g_assert_cmpint(row_count(db), ==, 3);
}

static void test_an_ignored_failure_is_never_committed(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(1);
  insert_rows(db, 2, 3);
  insert_rows(db, 1, 1);
  g_assert_false(db_is_answering(db, NULL));
  g_assert_false(rename_row(db, 1, "n", NULL));
  g_autoptr(GError) error = NULL;
  g_assert_false(db_commit(db, &error));
  g_assert_error(error, ICELATCH_ERROR, ERROR_RETRY);
  g_assert_cmpint(row_count(db), ==, 1);
}

/* PostgreSQL rolls back the one that has waited longer. */
static gpointer want_first_row(gpointer rival) {
  g_usleep(300 * G_TIME_SPAN_MILLISECOND);
  g_assert_true(rename_row(rival, 1, "rival", NULL));
  g_assert_true(db_commit(rival, NULL));
  return NULL;
}

static void test_nothing_behind_a_deadlock_is_written(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(2);
  g_autoptr(Db) rival = db_new(pool);
  g_assert_true(db_begin(rival, NULL));
  /* InnoDB rolls back the lighter of the two, whichever of them waited first. */
  insert_rows(rival, 101, 300);
  g_assert_true(rename_row(rival, 2, "rival", NULL) && db_flush(rival, NULL));
  g_assert_true(rename_row(db, 1, "victim", NULL) && db_flush(db, NULL));

  insert_rows(db, 3, 3);
  g_assert_true(rename_row(db, 2, "victim", NULL));
  insert_rows(db, 4, 5);
  GThread *thread = g_thread_new(NULL, want_first_row, rival);
  g_autoptr(GError) error = NULL;
  g_assert_false(db_commit(db, &error));
  g_thread_join(thread);
  g_assert_error(error, ICELATCH_ERROR, ERROR_RETRY);
  g_assert_nonnull(strstr(error->message, "eadlock"));
  g_assert_cmpint(row_count(db), ==, 202);
  g_assert_cmpint(number(db, "SELECT COUNT(*) FROM SERDES WHERE NAME = 'rival'"), ==, 2);
}

static const char counting[] = "SELECT COUNT(*) FROM SERDES WHERE SERDE_ID >= ?";

/* Has the count from id 1 sent behind another query. */
static void foresee_count(Db *db) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add(sql, counting, 1);
  db_foresee(db, sql, DB_FEW_ROWS);
  g_assert_true(db_is_answering(db, NULL));
}

static void assert_count(Db *db, gint64 from, gint64 expected, guint64 statements) {
  const guint64 before = counter_value(COUNTER_STATEMENTS);
  gint64 found = 0;
  g_assert_true(db_take_integer(db_query(db, NULL, counting, from), &found));
  g_assert_cmpint(found, ==, expected);
  g_assert_cmpuint(counter_value(COUNTER_STATEMENTS) - before, ==, statements);
}

static void test_a_foreseen_answer_is_given_once_and_for_its_values(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(2);
  insert_rows(db, 3, 3);
  foresee_count(db);
  assert_count(db, 2, 2, 1);
  assert_count(db, 1, 3, 0);
  assert_count(db, 1, 3, 1);
}

static void test_a_foreseen_answer_is_never_stale(void) {
  if (skip_without_queue())
    return;
  g_autoptr(Db) db = begin_with_rows(1);
  g_autoptr(Db) other = db_new(pool);
  foresee_count(db);
  insert_rows(db, 2, 2);
  assert_count(db, 1, 2, 2);

  foresee_count(db);
  insert_rows(other, 3, 3);
  g_autoptr(Sql) first = sql_new("SERDE_ID = 1");
  db_rows_free(
      db_hold(db, &(DbHold){.table = "SERDES", .columns = "NAME", .condition = first}, NULL));
  assert_count(db, 1, 3, 1);

  foresee_count(db);
  g_assert_true(db_commit(db, NULL));
  insert_rows(other, 4, 4);
  assert_count(db, 1, 4, 1);
}

/* Runs of any length, with gaps of any length between them. */
static void test_a_cover_has_every_id_and_few_others(void) {
  enum { ROWS = 1000 };
  g_autoptr(Db) db = begin_with_rows(0);
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  insert_rows(db, 1, ROWS);
  for (guint round = 0; round < 100; round++) {
    const int longest_run = 1 << g_rand_int_range(random, 1, 9);
    const int longest_gap = 1 << g_rand_int_range(random, 1, 11);
    g_autoptr(GArray) ids = id_list_new();
    for (gint64 id = 1; id <= ROWS; id += g_rand_int_range(random, 0, longest_gap))
      for (int left = g_rand_int_range(random, 1, longest_run); left > 0 && id <= ROWS;
           left--, id++)
        g_array_append_val(ids, id);
    g_autoptr(Sql) sql = sql_new("SELECT SERDE_ID FROM SERDES WHERE ");
    sql_cover_ids(sql, "SERDE_ID", ids);
    g_autoptr(GArray) found = id_list_sort(db_take_ids(sql_query(sql, db, NULL)));
    g_assert_cmpuint(found->len, <, 2 * ids->len);
    for (guint index = 0; index < ids->len; index++)
      g_assert_true(id_list_contains(found, g_array_index(ids, gint64, index)));
  }
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_autofree char *folder = g_dir_make_tmp("icelatch-XXXXXX", NULL);
  g_autofree char *embedded = g_strconcat("sqlite:", folder, "/store.db", NULL);
  g_autoptr(GError) error = NULL;
  pool = db_pool_open(text_or(g_getenv("ICELATCH_TEST_STORE"), embedded), TRUE, &error);
  g_assert_no_error(error);
  g_assert_true(founding_init(pool, "4.0", NULL));

  g_test_add_func("/queue/reads", test_reads_and_counts_see_earlier_writes);
  g_test_add_func("/queue/waiting", test_writes_wait_and_are_counted_once);
  g_test_add_func("/queue/release", test_release_drops_the_queue);
  g_test_add_func("/queue/order", test_order_and_values_are_kept);
  g_test_add_func("/queue/duplicate", test_a_duplicate_key_fails_the_commit);
  g_test_add_func("/queue/ignored-failure", test_an_ignored_failure_is_never_committed);
  g_test_add_func("/queue/deadlock", test_nothing_behind_a_deadlock_is_written);
  g_test_add_func("/foresight/once", test_a_foreseen_answer_is_given_once_and_for_its_values);
  g_test_add_func("/foresight/fresh", test_a_foreseen_answer_is_never_stale);
  g_test_add_func("/ids/cover", test_a_cover_has_every_id_and_few_others);
  int status = g_test_run();
  db_pool_free(pool);
  g_remove(embedded + strlen("sqlite:"));
  g_rmdir(folder);
  return status;
}
