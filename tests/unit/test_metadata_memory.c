/* What bounds the REST door's memory: the estimate of a tree's size, the shares, and the recent
 * texts. */
#include "base/error.h"
#include "config/settings.h"
#include "iceberg/json_pieces.h"
#include "iceberg/text/dump.h"
#include "iceberg/text/json_size.h"
#include "iceberg/text/metadata_share.h"

/* The shares have what the recent texts leave of the setting. */
enum { MEGABYTE = 1024 * 1024, SETTING = 64 * MEGABYTE, LIMIT = 62 * MEGABYTE };

static gsize allocated;

/* As glibc lays out a block: a word before it, in steps of 16 bytes, and 32 at least. */
static void *counting_malloc(size_t size) {
  gsize *block = g_malloc(size + 2 * sizeof(gsize));
  allocated += *block = MAX((size + 8 + 15) / 16 * 16, 32);
  return block + 2;
}

static void counting_free(void *memory) {
  if (memory == NULL)
    return;
  gsize *block = (gsize *)memory - 2;
  allocated -= *block;
  g_free(block);
}

static json_t *random_text(GRand *random) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int left = g_rand_int_range(random, 0, 12); left > 0; left--)
    g_string_append_c(text, "ab\"\\{}[],: "[g_rand_int_range(random, 0, 11)]);
  return json_string(text->str);
}

static json_t *random_value(GRand *random, gsize level, gsize *depth) {
  const int kind = g_rand_int_range(random, 0, level < 4 ? 5 : 2);
  if (kind < 2)
    return kind == 0 ? json_integer(g_rand_int(random)) : random_text(random);
  json_t *container = kind == 2 ? json_array() : json_object();
  *depth = MAX(*depth, level + 1);
  for (int left = g_rand_int_range(random, 0, 20); left > 0; left--) {
    json_t *value = random_value(random, level + 1, depth);
    g_autofree char *key = g_strdup_printf("\\\"%d", left);
    if (kind == 2)
      json_array_append_new(container, value);
    else
      json_object_set_new(container, key, value);
  }
  return container;
}

static void test_size_is_never_too_low(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 200; round++) {
    gsize depth = 0;
    g_autoptr(json_t) made = json_pack("[o]", random_value(random, 1, &depth));
    char *text = json_dumps(made, round % 2 == 0 ? JSON_COMPACT : JSON_INDENT(1));
    const JsonSize size = json_size_measure(text, strlen(text));
    const gsize before = allocated;
    g_autoptr(json_t) parsed = json_loads(text, 0, NULL);
    g_assert_cmpuint(size.depth, ==, MAX(depth, 1));
    g_assert_cmpuint(size.memory, >=, allocated - before);
    g_assert_cmpuint(size.memory, <=, 2 * (allocated - before));
    counting_free(text);
  }
}

static void test_size_of_cut_text(void) {
  static const char text[] = "]]{\"a\\\\\":[\"\\\"[\",{}]}";
  g_assert_cmpuint(json_size_measure(text, strlen(text)).depth, ==, 3);
  for (gsize length = 0; length < strlen(text); length++) {
    g_autofree char *cut = g_memdup2(text, length);
    g_assert_cmpuint(json_size_measure(cut != NULL ? cut : "", length).depth, <=, 3);
  }
}

static void forget(RecentText *parts) {
  json_decref(parts->tree);
  g_clear_pointer(&parts->json, g_bytes_unref);
  g_clear_pointer(&parts->spans, g_hash_table_unref);
}

/* Each tree shares all but an element or two with the one before. */
static void test_copied_text_is_the_same(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  RecentText last = {.tree = json_pack("{s[]sis[]}", "a\"", "b", 1, "")};
  for (guint round = 0; round < 200; round++) {
    RecentText next = {.tree = json_copy(last.tree)};
    const char *key = round % 3 == 0 ? "" : "a\"";
    json_t *list = json_copy(json_object_get(last.tree, key));
    json_array_remove(list, g_rand_int_range(random, 0, 12));
    json_array_insert_new(list, 0, random_value(random, 2, &(gsize){0}));
    json_object_set_new(next.tree, key, list);
    next.json = dump_metadata(next.tree, round > 0 ? &last : NULL, &next.spans);
    g_autoptr(GBytes) plain = dump_json(next.tree);
    g_assert_true(g_bytes_equal(next.json, plain));
    forget(&last);
    last = next;
  }
  forget(&last);
}

static void use_settings(const char *patience) {
  Settings *chosen = settings_new();
  chosen->rest_metadata_memory = SETTING;
  g_assert_true(settings_set(chosen, "limits.request-time", patience, NULL));
  settings_install(chosen);
}

static gpointer grow_and_let_go(gpointer seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  for (guint call = 0; call < 200; call++) {
    g_auto(MetadataShare) share = {0};
    for (int steps = g_rand_int_range(random, 1, 9); steps > 0; steps--) {
      g_assert_true(metadata_share_grow(&share, g_rand_int_range(random, 1, LIMIT / 16), NULL));
      g_assert_cmpuint(metadata_memory_in_use(), <=, LIMIT);
      g_thread_yield();
    }
    metadata_share_settle(&share, share.held / 2);
  }
  return NULL;
}

/* Each waits while it holds some, and a wait that never ends would fail. */
static void test_growing_shares_never_deadlock(void) {
  GThread *threads[12];
  use_settings("60s");
  for (guint index = 0; index < G_N_ELEMENTS(threads); index++)
    threads[index] = g_thread_new("call", grow_and_let_go, GUINT_TO_POINTER(index));
  for (guint index = 0; index < G_N_ELEMENTS(threads); index++)
    g_thread_join(threads[index]);
  g_assert_cmpuint(metadata_memory_in_use(), ==, 0);
}

static void assert_refused(MetadataShare *share, gsize more, ErrorCode code) {
  g_autoptr(GError) error = NULL;
  g_assert_false(metadata_share_grow(share, more, &error));
  g_assert_error(error, ICELATCH_ERROR, (int)code);
}

static void test_large_shares_leave_room_for_small_ones(void) {
  g_auto(MetadataShare) first = {0}, second = {0}, third = {0};
  use_settings("1ms");
  assert_refused(&first, LIMIT / 2 + 1, ERROR_LIMIT);
  g_assert_true(metadata_share_grow(&first, LIMIT / 2, NULL));
  g_assert_true(metadata_share_grow(&second, LIMIT / 8 * 3, NULL));
  assert_refused(&third, LIMIT / 10, ERROR_BUSY);
  g_assert_true(metadata_share_grow(&third, MEGABYTE / 10, NULL));
}

static gboolean is_kept(const char *location) {
  g_autoptr(RecentText) found = recent_texts_find(location);
  return found != NULL;
}

static void test_recent_texts_keep_to_their_room(void) {
  enum { SIZE = 300 * 1000 };
  use_settings("1ms");
  g_autoptr(GBytes) json = g_bytes_new_take(g_malloc0(SIZE), SIZE);
  for (char **name = (char *[]){"a", "b", "c", "d", NULL}; *name != NULL; name++) {
    recent_texts_add(&(RecentText){*name, .json = json}, NULL);
    g_assert_true(is_kept("a"));
  }
  g_assert_false(is_kept("b"));
  recent_texts_add(&(RecentText){"e", .json = json}, "a");
  g_assert_true(!is_kept("a") && is_kept("c") && is_kept("d") && is_kept("e"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  json_set_alloc_funcs(counting_malloc, counting_free);
  g_test_add_func("/json-size/never-too-low", test_size_is_never_too_low);
  g_test_add_func("/json-size/cut-text", test_size_of_cut_text);
  g_test_add_func("/share/never-deadlocks", test_growing_shares_never_deadlock);
  g_test_add_func("/share/room-for-small-ones", test_large_shares_leave_room_for_small_ones);
  g_test_add_func("/recent/copied-text-is-the-same", test_copied_text_is_the_same);
  g_test_add_func("/recent/room", test_recent_texts_keep_to_their_room);
  return g_test_run();
}
