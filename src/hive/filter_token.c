#include "hive/filter_token.h"

static const char *end_of_quoted(const char *start, gboolean has_escapes) {
  for (const char *at = start + 1; *at != '\0'; at++)
    if (has_escapes && *at == '\\' && at[1] != '\0')
      at++;
    else if (*at == *start)
      return at + 1;
  return NULL;
}

static const char *end_of_word(const char *at) {
  while (g_ascii_isalnum(*at) || (guchar)*at >= 0x80 || (*at != '\0' && strchr("_.-", *at) != NULL))
    at++;
  return at;
}

/* A bare timestamp has a space in it. */
static const char *end_of_number(const char *start) {
  const char *end = start + 1 + strspn(start + 1, "0123456789-");
  if (end - start == 10 && end[0] == ' ' && g_ascii_isdigit(end[1]))
    end += 1 + strspn(end + 1, "0123456789:.");
  return end;
}

static FilterTokenKind scan(const char *at, gboolean has_escapes, const char **end) {
  *end = at;
  if (*at == '\0')
    return END;
  if (strchr("'\"`", *at) != NULL) {
    const char *closed = end_of_quoted(at, has_escapes);
    *end = closed != NULL ? closed : at;
    return closed == NULL ? UNCLOSED : *at == '`' ? QUOTED_KEY : VALUE;
  }
  *end = end_of_word(at);
  if (g_ascii_isdigit(at[*at == '-']) && end_of_number(at) >= *end) {
    *end = end_of_number(at);
    return VALUE;
  }
  if (*end > at)
    return WORD;
  *end = at + MAX(strspn(at, "<>=!"), 1);
  return SYMBOL;
}

FilterToken filter_token_after(FilterToken token) {
  token.start = token.end + strspn(token.end, " \t\r\n");
  token.kind = scan(token.start, token.has_escapes, &token.end);
  return token;
}

gboolean filter_token_is(FilterToken token, const char *word) {
  return (token.kind == WORD || token.kind == SYMBOL) &&
         (size_t)(token.end - token.start) == strlen(word) &&
         g_ascii_strncasecmp(token.start, word, strlen(word)) == 0;
}
