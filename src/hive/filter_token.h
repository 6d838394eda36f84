/* The words of Hive's filter language. For filter_parser.c. */
#pragma once

#include <glib.h>

typedef enum { END, WORD, QUOTED_KEY, VALUE, SYMBOL, UNCLOSED } FilterTokenKind;

typedef struct {
  FilterTokenKind kind;
  const char *start;
  const char *end;
  /* In this text, a backslash keeps a quote from closing a string. */
  gboolean has_escapes;
} FilterToken;

FilterToken filter_token_after(FilterToken token);
/* Whether it is this keyword or symbol, in any case. */
gboolean filter_token_is(FilterToken token, const char *word);
