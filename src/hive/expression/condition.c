#include "hive/expression/condition.h"

#include "base/text.h"
#include "hive/partition_name.h"

#include <stdlib.h>

enum { LONGEST_PATTERN = 1000 };

typedef struct {
  const Partitions *partitions;
  const Expression *expression;
  gboolean runs_as_sql;
} Binder;

static gboolean is_group(FilterKind kind) {
  return kind == FILTER_AND || kind == FILTER_OR;
}

static gboolean is_like(FilterKind kind) {
  return kind == FILTER_SQL_LIKE || kind == FILTER_NOT_SQL_LIKE;
}

int partitions_find_key(const Partitions *partitions, const char *name) {
  for (guint index = 0; index < partitions->key_names->len; index++)
    if (text_equal_caseless(partitions->key_names->pdata[index], name))
      return (int)index;
  return -1;
}

static ValueKind kind_of_key(const Partitions *partitions, int key) {
  return key >= 0 ? g_array_index(partitions->key_types, ValueType, key).kind : VALUE_UNTYPED;
}

/* Whether a stock server's SQL could compare each key with its values. */
static gboolean suits_sql(const Binder *self, const Filter *filter) {
  for (guint index = 0; is_group(filter->kind) && index < filter->operands->len; index++)
    if (!suits_sql(self, filter->operands->pdata[index]))
      return FALSE;
  if (is_group(filter->kind))
    return TRUE;
  const int key = partitions_find_key(self->partitions, filter->key);
  const ValueKind kind = kind_of_key(self->partitions, key);
  const gboolean is_new = self->expression->is_from_hive_4;
  const ValueKind wanted = kind == VALUE_INTEGER ? VALUE_DECIMAL : kind;
  const gboolean is_text =
      (kind == VALUE_STRING || kind == VALUE_CHAR) &&
      (is_new || g_array_index(self->partitions->key_types, ValueType, key).size == 0);
  const gboolean is_time = kind == VALUE_DATE || (is_new && kind == VALUE_TIMESTAMP);
  return (filter->value_kind == VALUE_UNTYPED || filter->value_kind == wanted ||
          (is_time && filter->value_kind == VALUE_STRING)) &&
         (is_text || kind == VALUE_INTEGER || is_time);
}

/* A cast is understood if it only widens, or reads a string as what it would be compared as. */
static ValueKind compared_as(ValueKind key, const Filter *test) {
  const gboolean cuts_time = test->cast == VALUE_DATE && key == VALUE_TIMESTAMP;
  if (test->cast != VALUE_UNTYPED && value_common_kind(key, test->cast) != test->cast && !cuts_time)
    return VALUE_UNTYPED;
  const ValueKind own = test->cast != VALUE_UNTYPED ? test->cast : key;
  const ValueKind as =
      test->value_kind == VALUE_UNTYPED ? own : value_common_kind(own, test->value_kind);
  return test->kind == FILTER_LIKE || (is_like(test->kind) && as != VALUE_STRING) ? VALUE_UNTYPED
                                                                                  : as;
}

/* In an expression, a backslash escapes only the two wildcards. */
static char *respell_pattern(char *pattern) {
  GString *like = g_string_new(pattern);
  g_free(pattern);
  g_string_replace(like, "!", "!!", 0);
  g_string_replace(like, "\\%", "!%", 0);
  g_string_replace(like, "\\_", "!_", 0);
  return g_string_free(like, FALSE);
}

static gboolean bind_constants(Condition *self, const Filter *test, ValueKind key, ValueKind as,
                               GError **error) {
  const ValueType type = {.kind = test->value_kind != VALUE_UNTYPED ? test->value_kind : key};
  for (guint index = 0; index < test->values->len; index++) {
    char *constant = value_sort_key(test->values->pdata[index], type, as);
    if (constant == NULL)
      return expression_fail(error, "%s is compared with '%.100s'", test->key,
                             (char *)test->values->pdata[index]);
    const gboolean is_too_long = is_like(test->kind) && strlen(constant) > LONGEST_PATTERN;
    g_ptr_array_add(self->constants,
                    is_like(test->kind) && !is_too_long ? respell_pattern(constant) : constant);
    if (is_too_long)
      return expression_fail(error, "a pattern is too long");
  }
  g_ptr_array_sort(self->constants, text_compare_indirect);
  return TRUE;
}

/* Hive takes a comparison with the default partition's name for a test of NULL. */
static FilterKind kind_meant(const Filter *test, const char *default_name) {
  if ((test->kind != FILTER_EQUAL && test->kind != FILTER_NOT_EQUAL) ||
      !text_equal(test->values->pdata[0], default_name))
    return test->kind;
  return test->kind == FILTER_EQUAL ? FILTER_IS_NULL : FILTER_IS_NOT_NULL;
}

static gboolean bind_test(const Binder *binder, Condition *self, const Filter *test,
                          GError **error) {
  const int key = partitions_find_key(binder->partitions, test->key);
  if (key < 0)
    return expression_fail(error, "%.100s is not a partition key", test->key);
  const ValueKind kind = kind_of_key(binder->partitions, key);
  self->kind = kind_meant(test, binder->expression->default_name);
  self->stored = partition_values_stored(binder->partitions->values, key);
  /* Only MSCK sends a value with no type, and it is exactly as a folder's name has it. */
  if (test->value_kind == VALUE_UNTYPED && self->kind == FILTER_EQUAL) {
    self->keys = self->stored;
    g_ptr_array_add(self->constants, partition_name_unescape(test->values->pdata[0]));
    return TRUE;
  }
  const gboolean tests_null = self->kind == FILTER_IS_NULL || self->kind == FILTER_IS_NOT_NULL;
  const gboolean is_text = kind == VALUE_STRING || kind == VALUE_CHAR;
  self->null_name = binder->expression->default_name;
  self->null_is_text = binder->runs_as_sql && is_text && !tests_null;
  const ValueKind as = tests_null && test->cast == VALUE_UNTYPED ? kind : compared_as(kind, test);
  if (as == VALUE_UNTYPED && (!tests_null || test->cast != VALUE_UNTYPED))
    return expression_fail(error, "%.100s is compared as another type", test->key);
  self->keys = partition_values_keys(binder->partitions->values, key, test->cast, as);
  return tests_null || bind_constants(self, test, kind, as, error);
}

static Condition *bind_filter(const Binder *binder, const Filter *filter, GError **error) {
  g_autoptr(Condition) self = g_new(Condition, 1);
  *self = (Condition){.kind = filter->kind, .weight = 1};
  if (!is_group(filter->kind)) {
    self->constants = text_list_new();
    return bind_test(binder, self, filter, error) ? g_steal_pointer(&self) : NULL;
  }
  self->operands = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
  for (guint index = 0; index < filter->operands->len; index++) {
    Condition *operand = bind_filter(binder, filter->operands->pdata[index], error);
    if (operand == NULL)
      return NULL;
    self->weight += operand->weight;
    g_ptr_array_add(self->operands, operand);
  }
  return g_steal_pointer(&self);
}

Condition *condition_new(const Partitions *partitions, const Expression *expression,
                         GError **error) {
  Binder binder = {partitions, expression, FALSE};
  binder.runs_as_sql = expression->runs_as_sql && suits_sql(&binder, expression->filter);
  return bind_filter(&binder, expression->filter, error);
}

void condition_free(Condition *self) {
  g_clear_pointer(&self->operands, g_ptr_array_unref);
  g_clear_pointer(&self->constants, g_ptr_array_unref);
  g_free(self);
}

/* On a mismatch the last "%" takes one more character. */
static gboolean matches_pattern(const char *text, const char *pattern) {
  const char *after_run = NULL;
  const char *run_end = NULL;
  while (*text != '\0') {
    const gboolean is_escaped = *pattern == '!';
    if (*pattern == '%') {
      after_run = ++pattern;
      run_end = text;
    } else if (*pattern == '_' || g_utf8_get_char(pattern + is_escaped) == g_utf8_get_char(text)) {
      pattern = g_utf8_next_char(pattern + is_escaped);
      text = g_utf8_next_char(text);
    } else if (after_run != NULL) {
      pattern = after_run;
      text = run_end = g_utf8_next_char(run_end);
    } else {
      return FALSE;
    }
  }
  return pattern[strspn(pattern, "%")] == '\0';
}

static gboolean passes(const Condition *self, const char *key) {
  const GPtrArray *constants = self->constants;
  if (self->kind == FILTER_IS_NULL || self->kind == FILTER_IS_NOT_NULL)
    return self->kind == FILTER_IS_NOT_NULL;
  if (self->kind == FILTER_IN || self->kind == FILTER_NOT_IN)
    return (bsearch(&key, constants->pdata, constants->len, sizeof key, text_compare_indirect) !=
            NULL) == (self->kind == FILTER_IN);
  if (is_like(self->kind))
    return g_utf8_validate(key, -1, NULL) &&
           matches_pattern(key, constants->pdata[0]) == (self->kind == FILTER_SQL_LIKE);
  const int order = strcmp(key, constants->pdata[0]);
  const gboolean outcomes[] = {
      [FILTER_EQUAL] = order == 0,
      [FILTER_NOT_EQUAL] = order != 0,
      [FILTER_LESS] = order<0, [FILTER_AT_MOST] = order <= 0, [FILTER_GREATER] = order> 0,
      [FILTER_AT_LEAST] = order >= 0};
  return outcomes[self->kind];
}

static Match match_test(const Condition *self, guint place) {
  if (text_equal(self->stored[place], self->null_name))
    return (self->null_is_text ? passes(self, self->null_name) : self->kind == FILTER_IS_NULL)
               ? MATCH_YES
               : MATCH_NO;
  if (self->keys[place] == NULL)
    return MATCH_UNSURE;
  return passes(self, self->keys[place]) ? MATCH_YES : MATCH_NO;
}

Match condition_match(const Condition *self, guint place) {
  if (!is_group(self->kind))
    return match_test(self, place);
  const gboolean is_all = self->kind == FILTER_AND;
  const Match decisive = is_all ? MATCH_NO : MATCH_YES;
  Match match = is_all ? MATCH_YES : MATCH_NO;
  for (guint index = 0; index < self->operands->len && match != decisive; index++) {
    const Match next = condition_match(self->operands->pdata[index], place);
    match = is_all ? MIN(match, next) : MAX(match, next);
  }
  return match;
}
