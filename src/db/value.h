/* A value that is bound to a statement, or read from a row. Text and bytes are borrowed. */
#pragma once

#include <glib.h>

typedef enum { DB_NULL, DB_INTEGER, DB_REAL, DB_TEXT, DB_BYTES } DbType;

typedef struct {
  DbType type;
  guint32 length;
  union {
    gint64 integer;
    double real;
    const char *text;
  };
} DbValue;

static inline DbValue db_null(void) {
  return (DbValue){.type = DB_NULL};
}

static inline DbValue db_from_integer(gint64 integer) {
  return (DbValue){.type = DB_INTEGER, .integer = integer};
}

static inline DbValue db_from_real(double real) {
  return (DbValue){.type = DB_REAL, .real = real};
}

static inline DbValue db_from_text(const char *text) {
  return text != NULL ? (DbValue){.type = DB_TEXT, .length = strlen(text), .text = text}
                      : db_null();
}

static inline DbValue db_from_bytes(const GByteArray *bytes) {
  if (bytes == NULL || bytes->len == 0)
    return db_null();
  return (DbValue){.type = DB_BYTES, .length = bytes->len, .text = (const char *)bytes->data};
}

static inline DbValue db_from_value(DbValue value) {
  return value;
}

/* Binds any C value by its type. */
#define DB_VALUE(value)                                                                            \
  _Generic((value), char *: db_from_text, const char *: db_from_text, void *: db_from_text,        \
           double: db_from_real, GByteArray *: db_from_bytes, DbValue: db_from_value,              \
           default: db_from_integer)(value)

#define DB_VALUE_IF(present, value) ((present) ? DB_VALUE(value) : db_null())

typedef struct {
  const DbValue *items;
  guint count;
} DbValues;

/* DB_VALUES(a, b, ...) applies DB_VALUE to each of up to 40 arguments, or to none. */
#define DB_VALUES(...)                                                                             \
  ((DbValues){DB_ARRAY(__VA_ARGS__), sizeof(DB_ARRAY(__VA_ARGS__)) / sizeof(DbValue) - 1})
#define DB_ARRAY(...) ((const DbValue[]){__VA_OPT__(DB_SCAN_27(DB_EACH(__VA_ARGS__))){0}})
#define DB_EACH(first, ...) DB_VALUE(first), __VA_OPT__(DB_EACH_LATER DB_CALL(__VA_ARGS__))
#define DB_EACH_LATER() DB_EACH
#define DB_CALL ()
#define DB_SCAN_27(...) DB_SCAN_9(DB_SCAN_9(DB_SCAN_9(__VA_ARGS__)))
#define DB_SCAN_9(...) DB_SCAN_3(DB_SCAN_3(DB_SCAN_3(__VA_ARGS__)))
#define DB_SCAN_3(...) DB_SCAN_1(DB_SCAN_1(DB_SCAN_1(__VA_ARGS__)))
#define DB_SCAN_1(...) __VA_ARGS__
