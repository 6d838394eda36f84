/* Binds a filter that came as text, as from Spark and Trino. */
#include "hive/expression/condition.h"

#include "base/text.h"
#include "hive/partition_name.h"

static const char *const kind_names[VALUE_KINDS] = {[VALUE_STRING] = "string",
                                                    [VALUE_CHAR] = "string",
                                                    [VALUE_INTEGER] = "whole number",
                                                    [VALUE_DATE] = "date",
                                                    [VALUE_TIMESTAMP] = "timestamp"};

static Condition *group_new(FilterKind kind) {
  Condition *self = g_new(Condition, 1);
  *self = (Condition){kind, g_ptr_array_new_with_free_func((GDestroyNotify)condition_free),
                      .weight = 1};
  return self;
}

static Condition *test_new(FilterKind kind, const char *const *stored, const char *const *keys) {
  Condition *self = g_new(Condition, 1);
  *self = (Condition){
      .kind = kind, .stored = stored, .keys = keys, .constants = text_list_new(), .weight = 1};
  return self;
}

static gboolean is_membership(FilterKind kind) {
  return kind == FILTER_EQUAL || kind == FILTER_IN;
}

static gboolean is_exclusion(FilterKind kind) {
  return kind == FILTER_NOT_EQUAL || kind == FILTER_NOT_IN;
}

/* Many tests of one key become one search in a list. */
static void add_operand(Condition *group, Condition *operand) {
  GPtrArray *operands = group->operands;
  Condition *last = operands->len > 0 ? operands->pdata[operands->len - 1] : NULL;
  gboolean (*merges)(FilterKind) = group->kind == FILTER_OR ? is_membership : is_exclusion;
  if (last != NULL && merges(last->kind) && merges(operand->kind) && last->keys == operand->keys) {
    last->kind = group->kind == FILTER_OR ? FILTER_IN : FILTER_NOT_IN;
    g_ptr_array_extend_and_steal(last->constants, g_steal_pointer(&operand->constants));
    condition_free(operand);
    return;
  }
  group->weight += operand->weight;
  g_ptr_array_add(operands, operand);
}

/* A filter's own value may be loosely written too, but loses no fraction. It loses its time of day
 * only where it names a date, as a stored value does. */
static char *constant_of(const char *text, ValueKind kind, FilterKind test) {
  if (kind == VALUE_INTEGER &&
      !g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, NULL, NULL))
    return NULL;
  return value_loose_sort_key(text,
                              kind == VALUE_DATE && !is_membership(test) ? VALUE_TIMESTAMP : kind);
}

static Condition *bind_like(const char *const *stored, ValueKind kind, const Filter *test,
                            GError **error) {
  if (kind == VALUE_INTEGER) {
    filter_fail(test, error, "LIKE needs a string key, and %s is a number", test->key);
    return NULL;
  }
  Condition *self = test_new(FILTER_SQL_LIKE, stored, stored);
  self->null_name = kind == VALUE_STRING || kind == VALUE_CHAR ? NULL : DEFAULT_PARTITION;
  g_ptr_array_add(self->constants, filter_like_to_sql(test->values->pdata[0]));
  return self;
}

/* On a key that is no string, the default partition has no sort key. It is found only by name.
 * Part of a timestamp, such as `2024-01`, compares as text too. */
static Condition *bind_comparison(const Partitions *partitions, int key, ValueKind kind,
                                  const Filter *test, GError **error) {
  const char *const *stored = partition_values_stored(partitions->values, key);
  const char *const *keys = partition_values_loose_keys(partitions->values, key);
  const gboolean may_name = is_membership(test->kind) || is_exclusion(test->kind);
  g_autoptr(Condition) by_value = test_new(test->kind, stored, keys);
  g_autoptr(Condition) by_name = test_new(test->kind, stored, stored);
  by_name->null_name = may_name ? NULL : DEFAULT_PARTITION;
  for (guint index = 0; index < test->values->len; index++) {
    const char *value = test->values->pdata[index];
    char *constant = constant_of(value, kind, test->kind);
    if (constant == NULL && kind != VALUE_TIMESTAMP &&
        !(may_name && text_equal(value, DEFAULT_PARTITION))) {
      filter_fail(test, error, "%s is a %s, and '%s' is not", test->key, kind_names[kind], value);
      return NULL;
    }
    g_ptr_array_add((constant != NULL ? by_value : by_name)->constants,
                    constant != NULL ? constant : g_strdup(value));
  }
  if (by_name->constants->len == 0)
    return g_steal_pointer(&by_value);
  if (by_value->constants->len == 0)
    return g_steal_pointer(&by_name);
  Condition *both = group_new(is_membership(test->kind) ? FILTER_OR : FILTER_AND);
  add_operand(both, g_steal_pointer(&by_value));
  add_operand(both, g_steal_pointer(&by_name));
  return both;
}

static Condition *bind_test(const Partitions *partitions, const Filter *test, GError **error) {
  const int key = partitions_find_key(partitions, test->key);
  if (key < 0) {
    filter_fail(test, error, "%s is not a partitioning key for the table", test->key);
    return NULL;
  }
  const ValueKind kind = g_array_index(partitions->key_types, ValueType, key).kind;
  const gboolean names_default = (is_membership(test->kind) || is_exclusion(test->kind)) &&
                                 test->values->len == 1 &&
                                 text_equal(test->values->pdata[0], DEFAULT_PARTITION);
  if (kind_names[kind] == NULL && !names_default) {
    filter_fail(test, error,
                "Filtering is supported only on partition keys of string, integer, date and "
                "timestamp types, and %s is none of those",
                test->key);
    return NULL;
  }
  if (test->kind == FILTER_LIKE)
    return bind_like(partition_values_stored(partitions->values, key), kind, test, error);
  return bind_comparison(partitions, key, kind_names[kind] != NULL ? kind : VALUE_INTEGER, test,
                         error);
}

static Condition *bind_filter(const Partitions *partitions, const Filter *filter, GError **error) {
  if (filter->operands == NULL)
    return bind_test(partitions, filter, error);
  g_autoptr(Condition) self = group_new(filter->kind);
  for (guint index = 0; index < filter->operands->len; index++) {
    Condition *operand = bind_filter(partitions, filter->operands->pdata[index], error);
    if (operand == NULL)
      return NULL;
    add_operand(self, operand);
  }
  return g_steal_pointer(&self);
}

static void sort_constants(Condition *self) {
  for (guint index = 0; self->operands != NULL && index < self->operands->len; index++)
    sort_constants(self->operands->pdata[index]);
  if (self->constants != NULL)
    g_ptr_array_sort(self->constants, text_compare_indirect);
}

Condition *condition_new_from_text(const Partitions *partitions, const Filter *filter,
                                   GError **error) {
  Condition *self = bind_filter(partitions, filter, error);
  if (self != NULL)
    sort_constants(self);
  return self;
}
