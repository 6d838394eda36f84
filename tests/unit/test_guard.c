#include "iceberg/guard.h"

#define CONFLICT_WORDS                                                                             \
  "The table has been modified. The parameter value for key 'metadata_location' is"
#define AT_2 .stored = "m/2", .stored_previous = "m/1", .actual_value = "m/2"
#define EXPECTS(pointer) .expected_key = POINTER_KEY, .expected_value = pointer

static void test_lines(void) {
  static const struct {
    GuardVerdict line;
    GuardFacts facts;
  } cases[] = {
      {1, {AT_2, .undoes_conversion = TRUE, EXPECTS("m/0")}},
      {2, {AT_2, .requested = "m/2", EXPECTS("m/1")}},
      {3, {AT_2, .requested = "m/1", EXPECTS("m/0"), .digest_is_in_history = TRUE}},
      {4, {AT_2, .requested = "m/3", .requested_previous = "m/2", EXPECTS("m/1")}},
      {4, {AT_2, .requested = "m/2", .expected_key = "owner", .expected_value = "x"}},
      {5, {AT_2}},
      {5, {AT_2, .requested = ""}},
      {6, {AT_2, .requested = "m//2", .renames = TRUE}},
      {6, {AT_2, .requested = "m/2", EXPECTS("m/2")}},
      {7, {AT_2, .requested = "m/3", .requested_previous = "m//2"}},
      {7, {AT_2, .requested = "m/3", .requested_previous = "m/0", EXPECTS("m/2")}},
      {7, {AT_2, .requested = "m/1", .requested_previous = "m/2", .digest_is_in_history = TRUE}},
      {8, {AT_2, .requested = "m/1", .renames = TRUE, .is_manual = TRUE}},
      {8, {AT_2, .requested = "m/0", .renames = TRUE, .requested_is_in_history = TRUE}},
      {9, {AT_2, .requested = "m/1", .is_manual = TRUE}},
      {9, {AT_2, .requested = "m/9", .is_untyped_view = TRUE}},
      {10, {AT_2, .requested = "m/1", .is_untyped_view = TRUE}},
      {10, {AT_2, .requested = "m/9", .requested_previous = "m/1", .is_untyped_view = TRUE}},
      {10, {AT_2, .requested = "m/9", .renames = TRUE}},
      {10, {AT_2, .requested = "m/3", .requested_previous = "m/1"}},
  };
  for (guint index = 0; index < G_N_ELEMENTS(cases); index++)
    g_assert_cmpint(guard_decide(&cases[index].facts), ==, cases[index].line);
}

static void test_coverage(void) {
  g_assert_true(guard_covers("EXTERNAL_TABLE", "iceberg", TRUE));
  g_assert_true(guard_covers("MANAGED_TABLE", "Iceberg-View", TRUE));
  g_assert_true(guard_covers("VIRTUAL_VIEW", NULL, TRUE));
  g_assert_false(guard_covers("EXTERNAL_TABLE", "ICEBERG", FALSE));
  g_assert_false(guard_covers("EXTERNAL_TABLE", "PAIMON", TRUE));
}

static void test_spelling(void) {
  g_assert_true(pointers_equal("s3://b/m//1.json", "s3://b/m/1.json"));
  g_assert_false(pointers_equal("s3://b//m/1.json", "s3://b/m/1.json"));
  g_assert_false(pointers_equal(NULL, NULL));
}

static const char *any_pointer(GRand *random) {
  static const char *const pointers[] = {NULL, "m/0", "m/1", "m/2", "m//2", "m/3"};
  return pointers[g_rand_int_range(random, 0, G_N_ELEMENTS(pointers))];
}

static void check_promises(const GuardFacts *facts) {
  GuardVerdict verdict = guard_decide(facts);
  const char *base =
      facts->expected_value != NULL ? facts->expected_value : facts->requested_previous;
  if (verdict == GUARD_COMMIT)
    g_assert_true(pointers_equal(base, facts->stored));
  if (verdict == GUARD_DELIBERATE)
    g_assert_true(facts->is_manual || facts->is_untyped_view);
  if (verdict != GUARD_STALE && verdict != GUARD_CONDITION_FAILED)
    return;
  /* On these words, a client deletes the file that it sent. */
  g_autofree char *message = guard_refusal(facts, "db.t");
  gboolean is_in_use = facts->requested_is_in_history || g_strcmp0(facts->requested, "m/1") == 0;
  g_assert_cmpint(g_str_has_prefix(message, CONFLICT_WORDS), ==, !is_in_use);
}

static void test_properties(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 20000; round++) {
    GuardFacts facts = {AT_2,
                        .requested = any_pointer(random),
                        .requested_previous = any_pointer(random),
                        EXPECTS(any_pointer(random)),
                        .renames = g_rand_boolean(random),
                        .is_manual = g_rand_boolean(random),
                        .is_untyped_view = g_rand_boolean(random)};
    gboolean needs_history = guard_needs_history(&facts);
    GuardVerdict without_history = guard_decide(&facts);
    facts.requested_is_in_history = facts.requested != NULL && g_rand_boolean(random);
    facts.digest_is_in_history = facts.requested_is_in_history && g_rand_boolean(random);
    g_assert_true(needs_history || guard_decide(&facts) == without_history);
    check_promises(&facts);
  }
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/guard/lines", test_lines);
  g_test_add_func("/guard/coverage", test_coverage);
  g_test_add_func("/guard/spelling", test_spelling);
  g_test_add_func("/guard/properties", test_properties);
  return g_test_run();
}
