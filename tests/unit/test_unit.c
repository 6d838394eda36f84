/* The unit of work over several tables. Runs on SQLite, or on the empty database that
 * ICELATCH_TEST_STORE names. Nothing here runs a unit again, so a deadlock fails the test. */
#include "base/error.h"
#include "base/text.h"
#include "catalog/databases.h"
#include "catalog/table/table_reads.h"
#include "catalog/table/table_rules.h"
#include "catalog/table/tables.h"
#include "config/settings.h"
#include "iceberg/guard.h"
#include "store/schema/founding.h"
#include "store/schema/schema.h"

#include <ftw.h>
#include <stdio.h>

static DbPool *pool;
static char *folder;

static char *write_file(const char *text) {
  g_autofree char *name = g_uuid_string_random();
  char *path = g_strdup_printf("%s/%s.metadata.json", folder, name);
  g_assert_true(g_file_set_contents_full(path, text, -1, 0, 0600, NULL));
  return path;
}

static char *good_file(void) {
  return write_file(
      "{\"format-version\": 2, \"table-uuid\": \"9c12d441-03fe-4693-9a96-a0705ddf69c1\","
      " \"location\": \"/t\", \"last-sequence-number\": 0, \"last-updated-ms\": 1,"
      " \"last-column-id\": 1, \"current-schema-id\": 0, \"default-spec-id\": 0,"
      " \"schemas\": [{\"type\": \"struct\", \"schema-id\": 0, \"fields\": []}],"
      " \"partition-specs\": [{\"spec-id\": 0, \"fields\": []}]}");
}

static HmsTable *table_at(const Name *name, const char *pointer, const char *previous) {
  HmsTable *table = HMS_NEW(TABLE);
  HMS_SET_TEXT(table, dbName, name->database);
  HMS_SET_TEXT(table, tableName, name->object);
  HMS_SET(table, sd, HMS_NEW(STORAGE_DESCRIPTOR));
  HMS_SET(table->sd, serdeInfo, HMS_NEW(SER_DE_INFO));
  HMS_MARK(table->sd, cols);
  text_map_set(table->parameters, "EXTERNAL", "TRUE");
  text_map_set(table->parameters, FORMAT_KEY, "ICEBERG");
  text_map_set(table->parameters, POINTER_KEY, pointer);
  text_map_set(table->parameters, PREVIOUS_POINTER_KEY, previous);
  return table;
}

static char *pointer_of(Db *db, const Name *name) {
  g_autoptr(HmsTable) table = table_get(db, name, NULL);
  return table != NULL ? g_strdup(table_parameter(table, POINTER_KEY)) : NULL;
}

static gint64 count_rows(Db *db, const char *query) {
  gint64 count = 0;
  g_assert_true(db_take_integer(db_query(db, NULL, query), &count));
  return count;
}

static gint64 count_events(Db *db) {
  return count_rows(db, "SELECT COUNT(*) FROM NOTIFICATION_LOG");
}

/* Two Iceberg tables, which were created in one unit. */
typedef struct {
  WorkAhead ahead;
  Change change;
  Name *names[2];
  char *pointers[2];
} Fixture;

static void set_up(Fixture *self, gconstpointer unused) {
  static guint tables_made;
  *self = (Fixture){.change = {.db = db_new(pool),
                               .caller = {.peer = "127.0.0.1:1", .user = "ann"},
                               .ahead = &self->ahead}};
  g_autoptr(GPtrArray) tables = hms_list_new();
  Step steps[2];
  for (guint index = 0; index < 2; index++) {
    g_autofree char *name = g_strdup_printf("t%u", tables_made++);
    self->names[index] = name_new(NULL, DEFAULT_DATABASE, name);
    self->pointers[index] = good_file();
    g_ptr_array_add(tables, table_at(self->names[index], self->pointers[index], NULL));
    steps[index] = table_create_step(&self->change, tables->pdata[index], NULL);
  }
  g_autoptr(GError) error = NULL;
  g_assert_true(unit_run(&self->change, steps, 2, &error));
}

static void tear_down(Fixture *self, gconstpointer unused) {
  work_ahead_clear(&self->ahead);
  db_free(self->change.db);
  for (guint index = 0; index < 2; index++) {
    name_free(self->names[index]);
    g_free(self->pointers[index]);
  }
}

static Step commit_step(Fixture *self, guint table, const char *pointer, const char *previous) {
  g_autoptr(HmsTable) wanted = table_at(self->names[table], pointer, previous);
  return table_alter_step(&self->change, self->names[table], wanted);
}

static void assert_pointers(Fixture *self, const char *first, const char *second) {
  const char *const wanted[] = {first, second};
  for (guint index = 0; index < 2; index++) {
    g_autofree char *stored = pointer_of(self->change.db, self->names[index]);
    g_assert_cmpstr(stored, ==, wanted[index]);
  }
}

static void test_both_change(Fixture *self, gconstpointer unused) {
  g_autofree char *first = good_file();
  g_autofree char *second = good_file();
  const gint64 events = count_events(self->change.db);
  const Step steps[] = {commit_step(self, 0, first, self->pointers[0]),
                        commit_step(self, 1, second, self->pointers[1])};
  g_autoptr(GError) error = NULL;
  g_assert_true(unit_run(&self->change, steps, 2, &error));
  assert_pointers(self, first, second);
  g_assert_cmpint(count_events(self->change.db), ==, events + 2);
}

static void test_bad_file_in_second(Fixture *self, gconstpointer unused) {
  static const char count_history[] = "SELECT COUNT(*) FROM ICELATCH_HISTORY";
  g_autofree char *good = good_file();
  g_autofree char *bad = write_file("{\"format-version\": 2, \"table-uu");
  const gint64 events = count_events(self->change.db);
  const gint64 entries = count_rows(self->change.db, count_history);
  const Step steps[] = {commit_step(self, 0, good, self->pointers[0]),
                        commit_step(self, 1, bad, self->pointers[1])};
  g_autoptr(GError) error = NULL;
  g_assert_false(unit_run(&self->change, steps, 2, &error));
  g_assert_error(error, ICELATCH_ERROR, ERROR_META);
  g_assert_nonnull(strstr(error->message, bad));
  assert_pointers(self, self->pointers[0], self->pointers[1]);
  g_assert_cmpint(count_events(self->change.db), ==, events);
  g_assert_cmpint(count_rows(self->change.db, count_history), ==, entries);
}

static void test_step_sees_the_one_before(Fixture *self, gconstpointer unused) {
  g_autofree char *first = good_file();
  g_autofree char *second = good_file();
  const Step steps[] = {commit_step(self, 0, first, self->pointers[0]),
                        table_drop_step(&self->change, self->names[1], FALSE),
                        commit_step(self, 0, second, first)};
  g_autoptr(GError) error = NULL;
  g_assert_true(unit_run(&self->change, steps, 3, &error));
  assert_pointers(self, second, NULL);
}

/* Stands between a unit's two alters, and gives the other unit time to get as far. Were each to
 * hold only its first table by then, they would deadlock every time. */
static gboolean wait_for_other(gpointer arrivals, Unit *unit, GError **error) {
  g_atomic_int_inc((gint *)arrivals);
  for (guint pause = 0; pause < 30 && g_atomic_int_get((gint *)arrivals) < 2; pause++)
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
  return TRUE;
}

typedef struct {
  const Fixture *fixture;
  guint first;
  gint *arrivals;
} Racer;

static gpointer alter_both(gpointer racer) {
  static const StepKind waiting = {.apply = wait_for_other};
  const Racer *self = racer;
  g_autoptr(Db) db = db_new(pool);
  g_auto(WorkAhead) ahead = {0};
  const Change change = {
      .db = db, .caller = {.peer = "127.0.0.1:1", .user = "ann"}, .ahead = &ahead};
  Step steps[] = {[1] = {&waiting, self->arrivals}, [2] = {0}};
  for (guint place = 0; place < 2; place++) {
    const guint table = (self->first + place) % 2;
    g_autoptr(HmsTable) wanted =
        table_at(self->fixture->names[table], self->fixture->pointers[table], NULL);
    text_map_set_number(wanted->parameters, "racer", self->first);
    steps[place * 2] = table_alter_step(&change, self->fixture->names[table], wanted);
  }
  GError *error = NULL;
  return unit_run(&change, steps, 3, &error) ? NULL : error;
}

static void test_opposite_orders(Fixture *self, gconstpointer unused) {
  Db *db = self->change.db;
  const gint64 events = count_events(db);
  gint arrivals = 0;
  Racer racers[] = {{self, 0, &arrivals}, {self, 1, &arrivals}};
  GThread *threads[] = {g_thread_new(NULL, alter_both, &racers[0]),
                        g_thread_new(NULL, alter_both, &racers[1])};
  for (guint index = 0; index < 2; index++) {
    g_autoptr(GError) error = g_thread_join(threads[index]);
    g_assert_no_error(error);
  }
  g_autoptr(HmsTable) first = table_get(db, self->names[0], NULL);
  g_autoptr(HmsTable) second = table_get(db, self->names[1], NULL);
  g_assert_nonnull(table_parameter(first, "racer"));
  g_assert_cmpstr(table_parameter(first, "racer"), ==, table_parameter(second, "racer"));
  g_assert_cmpint(count_events(db), ==, events + 4);
}

static void open_store(void) {
  g_autoptr(GError) error = NULL;
  g_autofree char *root = g_strconcat("file:", folder, NULL);
  g_autofree char *embedded = g_strconcat("sqlite:", folder, "/store.db", NULL);
  Settings *chosen = settings_new();
  g_assert_true(settings_set(chosen, "warehouse.root", root, &error));
  g_assert_true(settings_set(chosen, "notifications.write", "true", &error));
  settings_install(chosen);
  pool = db_pool_open(text_or(g_getenv("ICELATCH_TEST_STORE"), embedded), TRUE, &error);
  g_assert_no_error(error);
  g_assert_true(founding_init(pool, text_or(g_getenv("ICELATCH_TEST_LAYOUT"), "4.0"), &error));
  g_autoptr(Db) db = db_new(pool);
  g_assert_true(database_ensure_default(db, &error));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  return remove(path);
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  folder = g_dir_make_tmp("icelatch-XXXXXX", NULL);
  open_store();
  g_test_add("/unit/both-change", Fixture, NULL, set_up, test_both_change, tear_down);
  g_test_add("/unit/bad-file", Fixture, NULL, set_up, test_bad_file_in_second, tear_down);
  g_test_add("/unit/one-table-twice", Fixture, NULL, set_up, test_step_sees_the_one_before,
             tear_down);
  g_test_add("/unit/opposite-orders", Fixture, NULL, set_up, test_opposite_orders, tear_down);
  int status = g_test_run();
  db_pool_free(pool);
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  g_free(folder);
  return status;
}
