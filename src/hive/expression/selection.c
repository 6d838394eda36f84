#include "hive/expression/selection.h"

#include "base/error.h"
#include "base/text.h"

/* A few scans are quicker than making an index. Tests are counted as if none ended early. */
enum { SCANS_BEFORE_INDEXING = 8 };
#define MOST_TESTS G_GUINT64_CONSTANT(2000000000)

struct Selection {
  Partitions partitions;
  GArray *types;
  guint count;
  guint8 *matches;
  guint scans;
  guint64 tests;
};

Selection *selection_new(const GPtrArray *key_names, const GPtrArray *key_types,
                         const GPtrArray *partition_names) {
  GArray *types = g_array_new(FALSE, FALSE, sizeof(ValueType));
  for (guint index = 0; index < key_types->len; index++) {
    const ValueType type = value_type_parse(text_or(key_types->pdata[index], ""));
    g_array_append_val(types, type);
  }
  const Selection self = {
      .partitions = {key_names, types, partition_values_new(partition_names, types)},
      .types = types,
      .count = partition_names->len,
      .matches = g_new0(guint8, partition_names->len)};
  return g_memdup2(&self, sizeof self);
}

void selection_free(Selection *self) {
  partition_values_free(self->partitions.values);
  g_array_unref(self->types);
  g_free(self->matches);
  g_free(self);
}

Match selection_match(const Selection *self, guint place) {
  return self->matches[place];
}

/* The only partitions that can pass an equality: those with its value, and those that are unsure.
 */
typedef struct {
  const GArray *lists[2];
  guint count;
} Candidates;

static void narrow(Selection *self, const Condition *condition, Candidates *best) {
  for (guint index = 0; condition->kind == FILTER_AND && index < condition->operands->len; index++)
    narrow(self, condition->operands->pdata[index], best);
  if (condition->kind != FILTER_EQUAL)
    return;
  PartitionValues *values = self->partitions.values;
  Candidates found = {
      .lists = {partition_values_find(values, condition->keys, condition->constants->pdata[0]),
                partition_values_find(values, condition->keys, NULL)}};
  for (guint list = 0; list < G_N_ELEMENTS(found.lists); list++)
    found.count += found.lists[list] != NULL ? found.lists[list]->len : 0;
  if (found.count < best->count)
    *best = found;
}

static void try_partition(Selection *self, const Condition *condition, guint place, Match *best) {
  const Match match = condition_match(condition, place);
  self->matches[place] = MAX(self->matches[place], match);
  *best = MAX(*best, match);
}

/* MSCK sends an alternative for each partition, so each must not cost a pass over them all. */
static gboolean add_matches(Selection *self, const Condition *condition, Match *best,
                            GError **error) {
  for (guint index = 0; condition->kind == FILTER_OR && index < condition->operands->len; index++)
    if (!add_matches(self, condition->operands->pdata[index], best, error))
      return FALSE;
  if (condition->kind == FILTER_OR)
    return TRUE;
  Candidates candidates = {.count = self->count};
  if (++self->scans > SCANS_BEFORE_INDEXING)
    narrow(self, condition, &candidates);
  self->tests += candidates.count * condition->weight;
  if (self->tests > MOST_TESTS)
    return expression_fail(error, "it has too many tests for so many partitions");
  for (guint place = 0; candidates.count == self->count && place < self->count; place++)
    try_partition(self, condition, place, best);
  for (guint list = 0; list < G_N_ELEMENTS(candidates.lists); list++)
    for (guint at = 0; candidates.lists[list] != NULL && at < candidates.lists[list]->len; at++)
      try_partition(self, condition, g_array_index(candidates.lists[list], guint, at), best);
  return TRUE;
}

gboolean selection_add(Selection *self, const Expression *expression, Match *best, GError **error) {
  g_autoptr(Condition) condition = condition_new(&self->partitions, expression, error);
  *best = MATCH_NO;
  return condition != NULL && add_matches(self, condition, best, error);
}

gboolean selection_add_filter(Selection *self, const Filter *filter, GError **error) {
  g_autoptr(Condition) condition = condition_new_from_text(&self->partitions, filter, error);
  Match best = MATCH_NO;
  return condition != NULL && add_matches(self, condition, &best, error);
}

typedef struct {
  const char *const *keys;
  int direction;
} OrderTerm;

/* NULL, and what is not of its key's type, is less than the rest, as on MySQL. */
static int compare_places(gconstpointer left, gconstpointer right, gpointer terms) {
  for (const OrderTerm *term = terms; term->direction != 0; term++) {
    const int order =
        g_strcmp0(term->keys[*(const guint *)left], term->keys[*(const guint *)right]);
    if (order != 0)
      return term->direction * order;
  }
  return 0;
}

gboolean selection_sort(Selection *self, GArray *places, const char *order, GError **error) {
  enum { MOST_TERMS = 1000 };
  g_autofree char *list = g_strndup(order, strcspn(order, ":"));
  const char *signs = order + strlen(list) + (order[strlen(list)] == ':');
  g_auto(GStrv) positions = g_strsplit(list, ",", MOST_TERMS);
  const guint count = g_strv_length(positions);
  g_autofree OrderTerm *terms = g_new0(OrderTerm, count + 1);
  for (guint index = 0; index < count; index++) {
    guint64 key = 0;
    if (strlen(signs) != count || strspn(signs, "+-") != count ||
        !g_ascii_string_to_unsigned(positions[index], 10, 0, G_MAXINT, &key, NULL) ||
        key >= self->types->len)
      return fail(error, ERROR_META, "'%.100s' is not an order of this table's partition keys",
                  order);
    PartitionValues *values = self->partitions.values;
    const ValueKind kind = g_array_index(self->types, ValueType, key).kind;
    terms[index] = (OrderTerm){partition_values_keys(values, key, VALUE_UNTYPED, kind),
                               signs[index] == '+' ? 1 : -1};
  }
  g_array_sort_with_data(places, compare_places, terms);
  return TRUE;
}
