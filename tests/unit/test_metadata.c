/* Properties of the JSON splitter, on random documents. GLib prints the seed of a failed run. */
#include "base/error.h"
#include "iceberg/json_pieces.h"

enum { ROUNDS = 300, FLAGS = JSON_ALLOW_NUL };

static const JsonLimits roomy = {1 << 20, 1 << 20, 1 << 20, G_MAXUINT64};

static gsize below(gsize bound) {
  return (gsize)g_test_rand_int_range(0, (gint32)bound);
}

static char *random_text(void) {
  static const char *const parts[] = {"a", "\"", "\\", "{",  "}", "[", "]",
                                      ",", ":",  " ",  "\n", "é", "😀"};
  GString *text = g_string_new(NULL);
  for (gsize left = below(6); left > 0; left--)
    g_string_append(text, parts[below(G_N_ELEMENTS(parts))]);
  return g_string_free(text, FALSE);
}

static json_t *random_value(guint depth);

static json_t *random_container(gboolean is_object, guint depth) {
  json_t *container = is_object ? json_object() : json_array();
  for (gsize left = below(5); left > 0; left--) {
    g_autofree char *key = random_text();
    if (is_object)
      json_object_set_new(container, key, random_value(depth + 1));
    else
      json_array_append_new(container, random_value(depth + 1));
  }
  return container;
}

static json_t *random_value(guint depth) {
  g_autofree char *text = random_text();
  switch (below(depth < 4 ? 9 : 5)) {
  case 0:
    return json_null();
  case 1:
    return json_boolean(g_test_rand_bit());
  case 2:
    return json_integer(g_test_rand_int());
  case 3:
    return json_real(g_test_rand_double_range(-1e30, 1e30));
  case 4:
    return json_string(text);
  default:
    return random_container(g_test_rand_bit(), depth);
  }
}

static GString *random_document(void) {
  g_autoptr(json_t) document = random_container(TRUE, 0);
  const gsize style = JSON_INDENT(below(3)) | (g_test_rand_bit() ? JSON_ENSURE_ASCII : 0);
  char *text = json_dumps(document, style | (g_test_rand_bit() ? JSON_COMPACT : 0));
  GString *copy = g_string_new(text);
  free(text);
  return copy;
}

/* Gathers each container's pieces under its key. A skipped piece becomes "skipped". */
static void gather(const char *key, json_t *piece, gpointer data) {
  if (json_object_get(data, key) == NULL)
    json_object_set_new(data, key, json_array());
  json_array_append_new(json_object_get(data, key),
                        piece != NULL ? json_incref(piece) : json_string("skipped"));
}

static json_t *split(const char *text, gsize size, const JsonLimits *limits, json_t *gathered) {
  g_autoptr(JsonPieces) pieces = json_pieces_new(limits, gather, gathered);
  g_autoptr(GError) error = NULL;
  const gsize longest = g_test_rand_bit() ? 3 : size + 1;
  for (gsize done = 0; done < size && error == NULL;) {
    const gsize wanted = below(longest + 1), step = MIN(wanted, size - done);
    g_autofree guint8 *exact = g_memdup2(text + done, step);
    const gboolean is_fed = json_pieces_feed(pieces, exact, step, &error);
    g_assert_true(is_fed == (error == NULL));
    done += step;
  }
  json_t *skeleton = error == NULL ? json_pieces_finish(pieces, &error) : NULL;
  g_assert_true(skeleton != NULL ? error == NULL : error_is(error, ERROR_DAMAGED));
  return skeleton;
}

/* Splits the text and puts it together again. NULL if it is refused. */
static json_t *reassemble(const char *text, gsize size, const JsonLimits *limits) {
  g_autoptr(json_t) gathered = json_object();
  json_t *skeleton = split(text, size, limits, gathered), *pieces;
  const char *key;
  json_object_foreach (gathered, key, pieces) {
    json_t *container = json_object_get(skeleton, key);
    for (gsize index = 0; index < json_array_size(pieces); index++) {
      if (json_is_array(container))
        json_array_append(container, json_array_get(pieces, index));
      else
        json_object_update(container, json_array_get(pieces, index));
    }
  }
  return skeleton;
}

static void assert_gives(const char *text, const JsonLimits *limits, const char *expected) {
  g_autoptr(json_t) actual = reassemble(text, strlen(text), limits);
  g_autoptr(json_t) wanted = expected != NULL ? json_loads(expected, FLAGS, NULL) : NULL;
  if (expected != NULL ? !json_equal(actual, wanted) : actual != NULL)
    g_error("wrong result for %s", text);
}

static void test_any_split_gives_the_document(void) {
  for (guint round = 0; round < ROUNDS; round++) {
    g_autoptr(GString) text = random_document();
    assert_gives(text->str, &roomy, text->str);
  }
}

static void test_any_truncation_is_refused(void) {
  for (guint round = 0; round < ROUNDS / 10; round++) {
    g_autoptr(GString) text = random_document();
    const JsonLimits limits = {below(20), below(50), below(10), below(text->len)};
    g_autoptr(json_t) whole = reassemble(text->str, text->len, &limits);
    g_assert_nonnull(whole);
    for (gsize size = 0; size < text->len; size++)
      g_assert_null(reassemble(text->str, size, g_test_rand_bit() ? &roomy : &limits));
  }
}

static void mutate(GString *text) {
  static const char bytes[] = "{}[]\",:\\ \n0-.etx\xff\x01";
  const gssize at = (gssize)below(text->len);
  const gsize kind = below(3);
  if (kind != 0)
    g_string_erase(text, at, 1);
  if (kind != 1)
    g_string_insert_c(text, at, bytes[below(sizeof bytes - 1)]);
}

static void test_agrees_with_jansson_on_mutants(void) {
  for (guint round = 0; round < ROUNDS * 20; round++) {
    g_autoptr(GString) text = random_document();
    mutate(text);
    json_error_t fault;
    g_autoptr(json_t) parsed = json_loads(text->str, FLAGS | JSON_REJECT_DUPLICATES, &fault);
    if (parsed != NULL)
      assert_gives(text->str, &roomy, json_is_object(parsed) ? text->str : NULL);
    else if (json_error_code(&fault) != json_error_duplicate_key &&
             json_error_code(&fault) != json_error_numeric_overflow &&
             !g_str_has_prefix(fault.text, "invalid Unicode"))
      assert_gives(text->str, &roomy, NULL);
  }
}

static void test_faults_between_pieces(void) {
  static const char *const texts[] = {"",
                                      " ",
                                      "[]",
                                      "{}{}",
                                      "{} x",
                                      "{[]}",
                                      "{\"a\":[,]}",
                                      "{\"a\":[1,]}",
                                      "{\"a\":[,1]}",
                                      "{\"a\":[1 2]}",
                                      "{\"a\":{1}}",
                                      "{\"a\":[}]",
                                      "{\"a\":[][]}"};
  for (gsize index = 0; index < G_N_ELEMENTS(texts); index++)
    assert_gives(texts[index], &roomy, NULL);
}

static void test_limits(void) {
  assert_gives("{\"a\":\"1234\",\"b\":[\"123\",\"12\\n\"]}", &(JsonLimits){3, 99, 99, 99},
               "{\"a\":\"\",\"b\":[\"123\",\"\"]}");
  assert_gives("{\"a\":[12345,1234,\"1234\"]}", &(JsonLimits){99, 4, 99, 99},
               "{\"a\":[\"skipped\",1234,\"skipped\"]}");
  assert_gives("{\"a\":[[1,2,3],[1,2]]}", &(JsonLimits){99, 99, 3, 99},
               "{\"a\":[\"skipped\",[1,2]]}");
  assert_gives("{\"a\":[1,2,wrong],\"b\":3}", &(JsonLimits){99, 99, 99, 9}, "{\"a\":[1],\"b\":3}");
}

static void test_valid_json_beyond_jansson_is_skipped(void) {
  assert_gives("{\"a\":[99999999999999999999,\"\\ud800\",{\"\\u0000\":1}]}", &roomy,
               "{\"a\":[\"skipped\",\"skipped\",\"skipped\"]}");
}

static void test_depth_and_top_level_are_bounded(void) {
  g_autofree char *openers = g_strnfill(5000, '['), *closers = g_strnfill(5000, ']');
  g_autofree char *deep = g_strconcat("{\"a\":", openers, closers, "}", NULL);
  assert_gives(deep, &roomy, NULL);
  g_autoptr(GString) wide = g_string_new("{\"a\":1");
  for (guint index = 0; index < 5000; index++)
    g_string_append_printf(wide, ",\"%u\":1", index);
  assert_gives(g_string_append_c(wide, '}')->str, &roomy, NULL);
}

static void test_peek_gives_complete_members(void) {
  static const char text[] = "{\"a\":\"x\",\"b\":[1,2],\"c\":\"unfinis";
  g_autoptr(JsonPieces) pieces = json_pieces_new(&roomy, NULL, NULL);
  g_assert_null(json_pieces_peek(pieces));
  g_assert_true(json_pieces_feed(pieces, (const guint8 *)text, strlen(text), NULL));
  g_autoptr(json_t) seen = json_pieces_peek(pieces);
  g_autoptr(json_t) expected = json_pack("{s:s, s:[]}", "a", "x", "b");
  g_assert_true(json_equal(seen, expected));
  g_assert_null(json_pieces_peek(pieces));
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/pieces/any-split", test_any_split_gives_the_document);
  g_test_add_func("/pieces/any-truncation", test_any_truncation_is_refused);
  g_test_add_func("/pieces/mutants", test_agrees_with_jansson_on_mutants);
  g_test_add_func("/pieces/faults-between-pieces", test_faults_between_pieces);
  g_test_add_func("/pieces/limits", test_limits);
  g_test_add_func("/pieces/beyond-jansson", test_valid_json_beyond_jansson_is_skipped);
  g_test_add_func("/pieces/bounds", test_depth_and_top_level_are_bounded);
  g_test_add_func("/pieces/peek", test_peek_gives_complete_members);
  return g_test_run();
}
