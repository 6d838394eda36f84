/* Reads the language that filter.h describes. */
#include "hive/filter.h"

#include "base/error.h"
#include "base/text.h"
#include "hive/filter_brackets.h"
#include "hive/filter_token.h"

/* A statement can bind only so many. */
enum { MOST_VALUES = 15000 };

typedef struct {
  FilterToken token;
  guint value_count;
  /* How far the characters have been counted, so that positions cost linear time. */
  const char *counted;
  glong position;
} Parser;

static void advance(Parser *parser) {
  parser->token = filter_token_after(parser->token);
  for (; parser->counted < parser->token.start; parser->counted++)
    parser->position += (*parser->counted & 0xc0) != 0x80;
}

static gboolean accept(Parser *parser, const char *word) {
  gboolean found = filter_token_is(parser->token, word);
  if (found)
    advance(parser);
  return found;
}

static gboolean fail_expecting(const Parser *parser, const char *wanted, GError **error) {
  const Filter here = {.position = parser->position};
  if (parser->token.kind == UNCLOSED)
    return filter_fail(&here, error, "this quote is never closed");
  g_autofree char *found = g_strndup(parser->token.start, parser->token.end - parser->token.start);
  return filter_fail(&here, error, "expected %s, found %s", wanted,
                     parser->token.kind == END ? "the end" : found);
}

static gboolean expect(Parser *parser, const char *word, GError **error) {
  return accept(parser, word) || fail_expecting(parser, word, error);
}

/* As in Hive, every backslash stays in the text. */
static char *take_text(Parser *parser) {
  FilterToken token = parser->token;
  gssize quoted = strchr("'\"`", *token.start) != NULL;
  advance(parser);
  return g_strndup(token.start + quoted, token.end - token.start - 2 * quoted);
}

static gboolean at_typed_value(const Parser *parser) {
  return (filter_token_is(parser->token, "date") || filter_token_is(parser->token, "timestamp")) &&
         filter_token_after(parser->token).kind == VALUE;
}

static gboolean count_value(Parser *parser, GError **error) {
  return ++parser->value_count <= MOST_VALUES ||
         fail(error, ERROR_LIMIT, "A filter may have at most %d values", MOST_VALUES);
}

static gboolean parse_value(Parser *parser, GPtrArray *values, GError **error) {
  if (at_typed_value(parser))
    advance(parser);
  if (parser->token.kind != VALUE)
    return fail_expecting(parser, "a quoted string, a number or a date", error);
  g_ptr_array_add(values, take_text(parser));
  return count_value(parser, error);
}

static gboolean parse_key(Parser *parser, GPtrArray *keys, GError **error) {
  if (parser->token.kind != WORD && parser->token.kind != QUOTED_KEY)
    return fail_expecting(parser, "a key", error);
  g_ptr_array_add(keys, take_text(parser));
  return TRUE;
}

static gboolean parse_list(Parser *parser, gboolean (*parse_item)(Parser *, GPtrArray *, GError **),
                           GPtrArray *items, GError **error) {
  if (!expect(parser, "(", error))
    return FALSE;
  do {
    if (!parse_item(parser, items, error))
      return FALSE;
  } while (accept(parser, ","));
  return expect(parser, ")", error);
}

static gboolean parse_operator(Parser *parser, gboolean mirrored, FilterKind *kind,
                               GError **error) {
  static const struct {
    const char *word;
    FilterKind kinds[2];
  } operators[] = {
      {"=", {FILTER_EQUAL, FILTER_EQUAL}},          {"==", {FILTER_EQUAL, FILTER_EQUAL}},
      {"!=", {FILTER_NOT_EQUAL, FILTER_NOT_EQUAL}}, {"<>", {FILTER_NOT_EQUAL, FILTER_NOT_EQUAL}},
      {"<", {FILTER_LESS, FILTER_GREATER}},         {"<=", {FILTER_AT_MOST, FILTER_AT_LEAST}},
      {">", {FILTER_GREATER, FILTER_LESS}},         {">=", {FILTER_AT_LEAST, FILTER_AT_MOST}}};
  *kind = FILTER_LIKE;
  if (!mirrored && accept(parser, "like"))
    return TRUE;
  for (guint index = 0; index < G_N_ELEMENTS(operators); index++)
    if (accept(parser, operators[index].word)) {
      *kind = operators[index].kinds[mirrored];
      return TRUE;
    }
  return fail_expecting(parser, "a comparison", error);
}

static Filter *parse_between(Parser *parser, const Filter *test, gboolean negated, GError **error) {
  g_autoptr(GPtrArray) bounds = text_list_new();
  if (!parse_value(parser, bounds, error) || !expect(parser, "AND", error) ||
      !parse_value(parser, bounds, error))
    return NULL;
  Filter *group = filter_group_new(negated ? FILTER_OR : FILTER_AND);
  g_ptr_array_add(group->operands, filter_test_new(negated ? FILTER_LESS : FILTER_AT_LEAST,
                                                   test->key, bounds->pdata[0], test->position));
  g_ptr_array_add(group->operands, filter_test_new(negated ? FILTER_GREATER : FILTER_AT_MOST,
                                                   test->key, bounds->pdata[1], test->position));
  return group;
}

/* Hive escapes with a backslash, and Spark sends one as it is. Engines filter again, so a pattern
 * that may be either matches as both. */
static Filter *with_both_readings(Filter *like) {
  const char *pattern = like->values->pdata[0];
  if (strchr(pattern, '\\') == NULL)
    return like;
  g_autoptr(GString) literal = g_string_new(pattern);
  g_string_replace(literal, "\\", "\\\\", 0);
  Filter *either = filter_group_new(FILTER_OR);
  g_ptr_array_add(either->operands, like);
  g_ptr_array_add(either->operands,
                  filter_test_new(FILTER_LIKE, like->key, literal->str, like->position));
  return either;
}

static Filter *parse_test(Parser *parser, gboolean bracketed, GError **error) {
  g_autoptr(GPtrArray) keys = text_list_new();
  glong position = parser->position;
  if (bracketed ? !parse_list(parser, parse_key, keys, error) : !parse_key(parser, keys, error))
    return NULL;
  g_autoptr(Filter) test = filter_test_new(FILTER_IN, keys->pdata[0], NULL, position);
  gboolean negated = accept(parser, "not");
  if (accept(parser, "between"))
    return parse_between(parser, test, negated, error);
  if (negated || filter_token_is(parser->token, "in")) {
    test->kind = negated ? FILTER_NOT_IN : FILTER_IN;
    if (!expect(parser, "IN", error) || !parse_list(parser, parse_value, test->values, error))
      return NULL;
  } else if (!parse_operator(parser, FALSE, &test->kind, error) ||
             !parse_value(parser, test->values, error)) {
    return NULL;
  }
  if (test->kind == FILTER_LIKE)
    return with_both_readings(g_steal_pointer(&test));
  return g_steal_pointer(&test);
}

static Filter *parse_mirrored_test(Parser *parser, GError **error) {
  g_autoptr(GPtrArray) parts = text_list_new();
  glong position = parser->position;
  FilterKind kind = FILTER_EQUAL;
  if (!parse_value(parser, parts, error) || !parse_operator(parser, TRUE, &kind, error) ||
      !parse_key(parser, parts, error))
    return NULL;
  return filter_test_new(kind, parts->pdata[1], parts->pdata[0], position);
}

static Filter *parse_tuple(Parser *parser, const GPtrArray *keys, gboolean negated,
                           GError **error) {
  g_autoptr(GPtrArray) values = text_list_new();
  const Filter here = {.position = parser->position};
  if (!expect(parser, "CONST", error) || !expect(parser, "STRUCT", error) ||
      !parse_list(parser, parse_value, values, error) ||
      (values->len != keys->len && !filter_fail(&here, error, "expected %u values", keys->len)))
    return NULL;
  Filter *tuple = filter_group_new(negated ? FILTER_OR : FILTER_AND);
  for (guint index = 0; index < keys->len; index++)
    g_ptr_array_add(tuple->operands,
                    filter_test_new(negated ? FILTER_NOT_EQUAL : FILTER_EQUAL, keys->pdata[index],
                                    values->pdata[index], here.position));
  return tuple;
}

static Filter *parse_tuples(Parser *parser, GError **error) {
  g_autoptr(GPtrArray) keys = text_list_new();
  if (!expect(parser, "(", error) || !expect(parser, "STRUCT", error) ||
      !parse_list(parser, parse_key, keys, error) || !expect(parser, ")", error))
    return NULL;
  gboolean negated = accept(parser, "not");
  g_autoptr(Filter) tuples = filter_group_new(negated ? FILTER_AND : FILTER_OR);
  if (!expect(parser, "IN", error) || !expect(parser, "(", error))
    return NULL;
  do {
    Filter *tuple = parse_tuple(parser, keys, negated, error);
    if (tuple == NULL)
      return NULL;
    g_ptr_array_add(tuples->operands, tuple);
  } while (accept(parser, ","));
  return expect(parser, ")", error) ? g_steal_pointer(&tuples) : NULL;
}

static gboolean is_constant(FilterToken token) {
  return filter_token_is(token, "true") || filter_token_is(token, "false");
}

static gboolean at_tuples(const Parser *parser) {
  const FilterToken first = filter_token_after(parser->token);
  return filter_token_is(first, "struct") && filter_token_is(filter_token_after(first), "(");
}

/* A bracket may also begin a term. */
static gboolean at_group(const Parser *parser) {
  if (!filter_token_is(parser->token, "(") || at_tuples(parser))
    return FALSE;
  const FilterToken first = filter_token_after(parser->token);
  return !filter_token_is(filter_token_after(first), ")") || is_constant(first) ||
         first.kind == SYMBOL;
}

static Filter *parse_term(Parser *parser, GError **error) {
  if (is_constant(parser->token)) {
    FilterKind kind = filter_token_is(parser->token, "true") ? FILTER_AND : FILTER_OR;
    advance(parser);
    return count_value(parser, error) ? filter_group_new(kind) : NULL;
  }
  if (parser->token.kind == VALUE || at_typed_value(parser))
    return parse_mirrored_test(parser, error);
  if (!filter_token_is(parser->token, "("))
    return parse_test(parser, FALSE, error);
  return at_tuples(parser) ? parse_tuples(parser, error) : parse_test(parser, TRUE, error);
}

/* A term, with the brackets that open before it and close after it. */
static gboolean parse_operand(Parser *parser, Brackets *brackets, GError **error) {
  for (; at_group(parser); advance(parser))
    if (!brackets_open(brackets, error))
      return FALSE;
  Filter *term = parse_term(parser, error);
  if (term == NULL || !brackets_add_term(brackets, term, error))
    return FALSE;
  while (brackets_are_open(brackets) && accept(parser, ")"))
    if (!brackets_close(brackets, error))
      return FALSE;
  return TRUE;
}

static Filter *parse(const char *text, gboolean has_escapes, GError **error) {
  Parser parser = {.token = {END, text, text, has_escapes}, .counted = text, .position = 1};
  advance(&parser);
  if (parser.token.kind == END)
    return filter_group_new(FILTER_AND);
  g_autoptr(Brackets) brackets = brackets_new();
  while (parse_operand(&parser, brackets, error)) {
    if (accept(&parser, "or")) {
      if (!brackets_add_or(brackets, error))
        return NULL;
    } else if (!accept(&parser, "and")) {
      const gboolean is_open = brackets_are_open(brackets);
      if (!is_open && parser.token.kind == END)
        return brackets_finish(brackets, error);
      fail_expecting(&parser, is_open ? ")" : "AND or OR", error);
      return NULL;
    }
  }
  return NULL;
}

/* Spark escapes nothing, so its value may end in a backslash. */
Filter *filter_parse_exactly(const char *text, GError **error) {
  g_autoptr(GError) failure = NULL;
  Filter *filter = parse(text_or(text, ""), TRUE, &failure);
  if (error_is(failure, ERROR_META) && strchr(text, '\\') != NULL)
    filter = parse(text, FALSE, NULL);
  if (filter == NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  return filter;
}

/* A quote or a backslash in a value may be escaped. */
static void add_unescaped_values(Filter *test) {
  for (guint index = 0, count = test->values->len; index < count; index++) {
    const char *value = test->values->pdata[index];
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = value; *at != '\0'; at++) {
      at += at[0] == '\\' && at[1] != '\0' && strchr("\\'\"", at[1]) != NULL;
      g_string_append_c(plain, *at);
    }
    if (!text_equal(plain->str, value)) {
      g_ptr_array_add(test->values, g_strdup(plain->str));
      test->kind = FILTER_IN;
    }
  }
}

static void widen(Filter *filter) {
  for (guint index = 0; filter->operands != NULL && index < filter->operands->len; index++)
    widen(filter->operands->pdata[index]);
  if (filter->kind == FILTER_EQUAL || filter->kind == FILTER_IN)
    add_unescaped_values(filter);
}

Filter *filter_parse(const char *text, GError **error) {
  Filter *filter = filter_parse_exactly(text, error);
  if (filter != NULL)
    widen(filter);
  return filter;
}
