/* Hive's filter language, for tables and partitions:
 *
 *   filter = all { OR all }          all = term { AND term }
 *   term   = ( filter ) | TRUE | FALSE | key operator value | value operator key
 *          | key [NOT] BETWEEN value AND value | key [NOT] IN ( value, ... )
 *          | ( STRUCT ( key, ... ) ) [NOT] IN ( CONST STRUCT ( value, ... ), ... )
 *
 * A key may stand in brackets or backquotes. A value is a quoted string, a whole number, or a date
 * or timestamp with or without its keyword. */
#pragma once

#include "hive/value.h"

typedef enum {
  FILTER_AND,
  FILTER_OR,
  FILTER_EQUAL,
  FILTER_NOT_EQUAL,
  FILTER_LESS,
  FILTER_AT_MOST,
  FILTER_GREATER,
  FILTER_AT_LEAST,
  FILTER_LIKE,
  FILTER_IN,
  FILTER_NOT_IN,
  /* Only an expression has these. Its patterns are SQL's own. */
  FILTER_IS_NULL,
  FILTER_IS_NOT_NULL,
  FILTER_SQL_LIKE,
  FILTER_NOT_SQL_LIKE,
} FilterKind;

typedef struct {
  FilterKind kind;
  /* Of AND and OR. With none, AND is true and OR is false. */
  GPtrArray *operands;
  /* Of a test. Values are text; the key's type says how they compare. */
  char *key;
  GPtrArray *values;
  /* In characters, from 1. */
  glong position;
  /* In an expression: the values' own kind, and the kind that the key is cast to, if any. */
  ValueKind value_kind;
  ValueKind cast;
} Filter;

Filter *filter_group_new(FilterKind kind);
/* `value` may be NULL. */
Filter *filter_test_new(FilterKind kind, const char *key, const char *value, glong position);

/* A NULL or blank text is true of everything. */
Filter *filter_parse(const char *text, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a filter that may choose what to drop: a value has only one reading. */
Filter *filter_parse_exactly(const char *text, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void filter_free(Filter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_free)

/* Reports a fault in a test, with its position. Returns FALSE. */
gboolean filter_fail(const Filter *test, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Hive's LIKE takes ".*" and "." from Spark, and "%" and "_" from Hive 4. A backslash escapes
 * punctuation. The result escapes with "!". */
char *filter_like_to_sql(const char *pattern);
