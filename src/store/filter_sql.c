#include "store/filter_sql.h"

#include "base/text.h"

static const char *const comparisons[] = {
    [FILTER_EQUAL] = "=",    [FILTER_NOT_EQUAL] = "<>", [FILTER_LESS] = "<",
    [FILTER_AT_MOST] = "<=", [FILTER_GREATER] = ">",    [FILTER_AT_LEAST] = ">=",
    [FILTER_LIKE] = "LIKE",  [FILTER_IN] = "IN",        [FILTER_NOT_IN] = "NOT IN"};

typedef struct {
  Sql *sql;
  Db *db;
  FilterTestFunc add_test;
  gpointer data;
} Builder;

static gboolean is_list_of_one_key(const Filter *filter, guint start, guint end) {
  const Filter *first = filter->operands->pdata[start];
  for (guint index = start; index < end; index++) {
    const Filter *test = filter->operands->pdata[index];
    if (test->kind != FILTER_EQUAL || !text_equal(test->key, first->key))
      return FALSE;
  }
  return filter->kind == FILTER_OR;
}

static gboolean add_as_list(const Builder *builder, const Filter *filter, guint start, guint end,
                            GError **error) {
  const Filter *first = filter->operands->pdata[start];
  g_autoptr(Filter) list = filter_test_new(FILTER_IN, first->key, NULL, first->position);
  for (guint index = start; index < end; index++)
    g_ptr_array_add(list->values,
                    g_strdup(((Filter *)filter->operands->pdata[index])->values->pdata[0]));
  return builder->add_test(builder->sql, builder->db, list, builder->data, error);
}

/* Long chains are nested in halves, because databases limit the depth of an expression. */
static gboolean add_operands(const Builder *builder, const Filter *filter, guint start, guint end,
                             GError **error) {
  if (end - start == 1)
    return filter_add_sql(builder->sql, builder->db, filter->operands->pdata[start],
                          builder->add_test, builder->data, error);
  if (is_list_of_one_key(filter, start, end))
    return add_as_list(builder, filter, start, end, error);
  guint middle = (start + end) / 2;
  sql_add(builder->sql, "(");
  if (!add_operands(builder, filter, start, middle, error))
    return FALSE;
  sql_add(builder->sql, filter->kind == FILTER_AND ? " AND " : " OR ");
  if (!add_operands(builder, filter, middle, end, error))
    return FALSE;
  sql_add(builder->sql, ")");
  return TRUE;
}

gboolean filter_add_sql(Sql *sql, Db *db, const Filter *filter, FilterTestFunc add_test,
                        gpointer data, GError **error) {
  if (filter->kind != FILTER_AND && filter->kind != FILTER_OR)
    return add_test(sql, db, filter, data, error);
  if (filter->operands->len > 0)
    return add_operands(&(Builder){sql, db, add_test, data}, filter, 0, filter->operands->len,
                        error);
  sql_add(sql, filter->kind == FILTER_AND ? "1 = 1" : "1 = 0");
  return TRUE;
}

static gboolean takes_list(const Filter *test) {
  return test->kind == FILTER_IN || test->kind == FILTER_NOT_IN;
}

static const char *before_value(const Filter *test, guint index) {
  return index > 0 ? ", " : takes_list(test) ? " (" : " ";
}

static void add_operand(Sql *sql, const char *operand, TextComparison comparison) {
  if (comparison == TEXT_CASELESS)
    sql_add_names(sql, "LOWER(%s)", operand);
  else
    sql_add(sql, operand);
}

void filter_add_text_test(Sql *sql, const char *column, TextComparison comparison,
                          const Filter *test) {
  sql_add(sql, test->kind == FILTER_LIKE ? "ANY_LANGUAGE(" : "EXACT(");
  add_operand(sql, column, comparison);
  sql_add_names(sql, ") %s", comparisons[test->kind]);
  for (guint index = 0; index < test->values->len; index++) {
    const char *value = test->values->pdata[index];
    g_autofree char *like = test->kind == FILTER_LIKE ? filter_like_to_sql(value) : NULL;
    sql_add(sql, before_value(test, index), sql_keep(sql, text_or(like, value)));
    add_operand(sql, "?", comparison);
  }
  sql_add(sql, test->kind == FILTER_LIKE ? " ESCAPE '!'" : takes_list(test) ? ")" : "");
}

gboolean filter_add_integer_test(Sql *sql, const char *expression, const Filter *test,
                                 GError **error) {
  if (test->kind == FILTER_LIKE)
    return filter_fail(test, error, "LIKE needs a string key, and %s is a number", test->key);
  sql_add_names(sql, "%s %s", expression, comparisons[test->kind]);
  for (guint index = 0; index < test->values->len; index++) {
    const char *value = test->values->pdata[index];
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, G_MININT64, G_MAXINT64, &number, NULL))
      return filter_fail(test, error, "%s is a whole number, and '%s' is not", test->key, value);
    sql_add(sql, before_value(test, index));
    sql_add(sql, "?", number);
  }
  sql_add(sql, takes_list(test) ? ")" : "");
  return TRUE;
}

void sql_narrow_to_pattern(Sql *sql, const char *column, const Pattern *pattern) {
  const GPtrArray *likes = pattern_as_likes(pattern);
  if (likes == NULL)
    return;
  for (guint index = 0; index < likes->len; index++) {
    sql_add_names(sql, "%s%s", index == 0 ? " AND (" : " OR ", column);
    sql_add(sql, " LIKE ? ESCAPE '!'", likes->pdata[index]);
  }
  sql_add(sql, ")");
}
