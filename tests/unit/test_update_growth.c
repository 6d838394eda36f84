/* Metadata that grows, by many commits or by very large ones. */
#include "updating.h"

static void add_random_update(GString *text, GRand *random, gint64 now, int *sequence_number) {
  static const char *const names[] = {"main", "main", "main", "other"};
  const int id = g_rand_int_range(random, 1, 12);
  const char *name = names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
  const int time = (int)now + g_rand_int_range(random, -70000, 70000);
  const int choice = g_rand_int_range(random, 0, 10);
  if (choice < 4)
    g_string_append_printf(text, SNAPSHOT(% d, % d, % d, "") "," REF("%s", % d, "branch", ""), id,
                           ++*sequence_number, time, name, id);
  else if (choice < 6)
    g_string_append_printf(text, REF("%s", % d, "branch", ""), name, id);
  else if (choice < 9)
    g_string_append_printf(text, "{'action':'remove-snapshots','snapshot-ids':[%d]}", id);
  else
    g_string_append_printf(text, "{'action':'remove-snapshot-ref','ref-name':'%s'}", name);
}

static void check_log(const json_t *table, const char *name) {
  gint64 previous = 0;
  FOR_EACH (entry, member(table, name)) {
    g_assert_cmpint(member_number(entry, "timestamp-ms"), >=, previous - 60000);
    previous = member_number(entry, "timestamp-ms");
  }
  g_assert_cmpint(member_number(table, "last-updated-ms"), >=, previous - 60000);
}

static void check_history(const json_t *table) {
  check_log(table, "snapshot-log");
  check_log(table, "metadata-log");
  g_autoptr(json_t) ids = json_object();
  FOR_EACH (snapshot, member(table, "snapshots"))
    key_set_add(ids, ID_KEY(member_number(snapshot, "snapshot-id")));
  FOR_EACH (entry, member(table, "snapshot-log"))
    g_assert_true(key_set_has(ids, ID_KEY(member_number(entry, "snapshot-id"))));
  const gint64 current = member_number(table, "current-snapshot-id");
  g_assert_true(current == -1 ||
                current == member_number(last_of(member(table, "snapshot-log")), "snapshot-id"));
}

/* Both the server's clock and the clients' wander, in both directions. */
static void test_random_histories(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint accepted = 0;
  for (int history = 0; history < 60; history++) {
    g_autoptr(json_t) table = new_table(2);
    Occasion when = occasion;
    for (int commit = 0, sequence_number = 0; commit < 40; commit++) {
      g_autoptr(GString) text = g_string_new(NULL);
      when.now += g_rand_int_range(random, -70000, 80000);
      when.now = MAX(when.now, 100000);
      for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        add_random_update(text, random, when.now, &sequence_number);
        g_string_append(text, count > 1 ? "," : "");
      }
      json_t *updated = try_update(table, text->str, &when, NULL);
      if (updated == NULL)
        continue;
      accepted += updated != table;
      json_decref(table);
      table = updated;
      check_history(table);
    }
  }
  g_assert_cmpuint(accepted, >, 400);
}

static json_t *update_with(json_t *base, GString *list) {
  g_autoptr(GError) error = NULL;
  list->str[list->len - 1] = ']';
  g_autoptr(json_t) updates = parse(list->str);
  json_t *updated = metadata_update(TABLE_METADATA, base, updates, &occasion, &error);
  g_assert_no_error(error);
  g_string_assign(list, "[");
  return updated;
}

/* Work that grew with the square of these sizes would take many minutes. */
static void test_many_snapshots(void) {
  enum { COUNT = 30000 };
  g_autoptr(json_t) empty = new_table(2);
  g_autoptr(GString) list = g_string_new("[");
  for (int id = 1; id <= COUNT; id++)
    g_string_append_printf(list, SNAPSHOT(% d, % d, 1, "") "," REF("t%d", % d, "tag", "") ",", id,
                           id, id, id);
  g_autoptr(json_t) full = update_with(empty, list);
  g_assert_true(metadata_complete(TABLE_METADATA, full, NULL));
  for (int id = 1; id < COUNT; id++)
    g_string_append_printf(list, "{'action':'remove-snapshots','snapshot-ids':[%d]},", id);
  g_autoptr(json_t) expired = update_with(full, list);
  expect(expired, "refs", "{'t30000':{'snapshot-id':30000,'type':'tag'}}");
  g_assert_true(json_array_get(member(expired, "snapshots"), 0) ==
                last_of(member(full, "snapshots")));
}

static void test_many_columns_and_specs(void) {
  enum { COLUMNS = 20000, SPECS = 3000 };
  g_autoptr(json_t) empty = new_table(2);
  g_autofree char *long_name = g_strnfill(1 << 20, 'n');
  g_autoptr(GString) fields = g_string_new(FIELD(1, "id", "'long'"));
  for (int id = 3; id <= COLUMNS; id++)
    g_string_append_printf(fields, "," FIELD(% d, "c%d", "'int'"), id, id);
  g_autoptr(GString) list = g_string_new(NULL);
  g_string_printf(list, "[" ADD_SCHEMA(STRUCT(FIELD(2, "%s", STRUCT("%s")))) ",", long_name,
                  fields->str);
  for (int id = 1; id <= SPECS; id++)
    g_string_append_printf(
        list,
        "{'action':'set-current-schema','schema-id':%d}," USE_SPEC(PART(1, "p", "bucket[%d]")) ",",
        id % 2, id);
  g_autoptr(json_t) table = update_with(empty, list);
  expect(table, "last-column-id", "20000");
  expect(table, "default-spec-id", "3000");
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/update/random-histories", test_random_histories);
  g_test_add_func("/update/many-snapshots", test_many_snapshots);
  g_test_add_func("/update/many-columns", test_many_columns_and_specs);
  return g_test_run();
}
