/* The values of partition keys, which are stored as text, and how each type of them compares. */
#pragma once

#include <glib.h>

typedef enum {
  /* Of a literal in a filter's text, which has its key's type; or of a type that is not compared.
   */
  VALUE_UNTYPED,
  VALUE_STRING,
  VALUE_CHAR,
  VALUE_BOOLEAN,
  /* Numbers are in the order in which they widen. */
  VALUE_INTEGER,
  VALUE_DECIMAL,
  VALUE_FLOAT,
  VALUE_DOUBLE,
  VALUE_DATE,
  VALUE_TIMESTAMP,
  VALUE_KINDS,
} ValueKind;

typedef struct {
  ValueKind kind;
  /* An integer's bits, a decimal's digits or a text's characters; and the digits after the point. A
   * size of 0 sets no bounds. */
  guint size;
  guint scale;
} ValueType;

ValueType value_type_parse(const char *type);

/* The kind that Hive compares two kinds as, or VALUE_UNTYPED if icelatch does not. */
ValueKind value_common_kind(ValueKind left, ValueKind right);

/* A text that sorts by its bytes as the value sorts among others of the kind `as`. NULL if it is
 * not plainly a value of both, so that Hive might round it, cut it or take it for NULL. */
char *value_sort_key(const char *text, ValueType type, ValueKind as);

/* The same as the key's own kind, for a value as loosely as writers have stored them: ` 007`,
 * `7.0`, `2024-1-5`, `2024/01/05 00:00:00.0`, `2024-01-05T10:00Z`. NULL if it is no such value. */
char *value_loose_sort_key(const char *text, ValueKind kind);
