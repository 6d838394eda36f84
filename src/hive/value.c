#include "hive/value.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DIGITS = 38 };
#define DIGITS "0123456789"

ValueType value_type_parse(const char *type) {
  static const struct {
    const char *name;
    ValueType type;
  } known[] = {{"string", {VALUE_STRING, 0, 0}},   {"varchar", {VALUE_STRING, 0, 0}},
               {"char", {VALUE_CHAR, 0, 0}},       {"boolean", {VALUE_BOOLEAN, 0, 0}},
               {"tinyint", {VALUE_INTEGER, 8, 0}}, {"smallint", {VALUE_INTEGER, 16, 0}},
               {"int", {VALUE_INTEGER, 32, 0}},    {"integer", {VALUE_INTEGER, 32, 0}},
               {"bigint", {VALUE_INTEGER, 64, 0}}, {"decimal", {VALUE_DECIMAL, 10, 0}},
               {"float", {VALUE_FLOAT, 0, 0}},     {"double", {VALUE_DOUBLE, 0, 0}},
               {"date", {VALUE_DATE, 0, 0}},       {"timestamp", {VALUE_TIMESTAMP, 0, 0}}};
  g_auto(GStrv) parts = g_strsplit_set(type, "(,", 3);
  for (guint index = 0; parts[0] != NULL && index < G_N_ELEMENTS(known); index++) {
    ValueType found = known[index].type;
    if (!text_equal_caseless(known[index].name, g_strstrip(parts[0])))
      continue;
    if (parts[1] != NULL && found.kind != VALUE_INTEGER)
      found.size = (guint)g_ascii_strtoull(parts[1], NULL, 10);
    if (parts[1] != NULL && parts[2] != NULL)
      found.scale = (guint)g_ascii_strtoull(parts[2], NULL, 10);
    return found;
  }
  return (ValueType){0};
}

static gboolean is_number(ValueKind kind) {
  return kind >= VALUE_INTEGER && kind <= VALUE_DOUBLE;
}

ValueKind value_common_kind(ValueKind left, ValueKind right) {
  const ValueKind low = MIN(left, right);
  const ValueKind high = MAX(left, right);
  if (low == high || low >= VALUE_DATE || (is_number(low) && is_number(high)))
    return high;
  if (low != VALUE_STRING || high == VALUE_BOOLEAN)
    return VALUE_UNTYPED;
  return is_number(high) ? VALUE_DOUBLE : high == VALUE_CHAR ? VALUE_STRING : high;
}

/* With no leading or trailing zeros. */
typedef struct {
  gboolean is_negative;
  const char *whole;
  int whole_length;
  const char *fraction;
  int fraction_length;
} Digits;

static gboolean read_digits(const char *text, Digits *self) {
  const char *start = text + (*text == '-' || *text == '+');
  const char *point = start + strspn(start, DIGITS);
  const char *fraction = point + (*point == '.');
  const char *whole = start + strspn(start, "0");
  size_t length = strspn(fraction, DIGITS);
  if (fraction[length] != '\0' || (point == start && length == 0))
    return FALSE;
  while (length > 0 && fraction[length - 1] == '0')
    length--;
  *self = (Digits){*text == '-' && (point > whole || length > 0), whole, (int)(point - whole),
                   fraction, (int)length};
  return self->whole_length <= MOST_DIGITS && self->fraction_length <= MOST_DIGITS;
}

/* The sign, the count of whole digits, and the digits. A negative number has all those inverted,
 * and an end that sorts after any digit. */
static char *exact_key(const char *text) {
  Digits digits;
  if (!read_digits(text, &digits))
    return NULL;
  char *key = g_strdup_printf("%d%02d%.*s%.*s%s", !digits.is_negative, digits.whole_length,
                              digits.whole_length, digits.whole, digits.fraction_length,
                              digits.fraction, digits.is_negative ? "~" : "");
  for (char *at = key + 1; digits.is_negative && *at != '~'; at++)
    *at = (char)('0' + '9' - *at);
  return key;
}

/* Java reads no hexadecimal here, and NaN has no place in the order. */
static gboolean read_real(const char *text, ValueKind kind, double *value) {
  char *end = NULL;
  *value = g_ascii_strtod(text, &end);
  if (kind == VALUE_FLOAT)
    *value = strtof(text, NULL);
  return end > text && text[strspn(text, DIGITS "+-.eE")] == '\0' && *end == '\0' &&
         isfinite(*value);
}

static char *real_key(const char *text, ValueKind kind, ValueKind as) {
  union {
    double value;
    guint64 bits;
  } real;
  if (!read_real(text, kind == VALUE_FLOAT ? kind : as, &real.value))
    return NULL;
  real.value = real.value == 0 ? 0 : real.value;
  return g_strdup_printf("%016" G_GINT64_MODIFIER "x",
                         real.value < 0 ? ~real.bits : real.bits | G_GUINT64_CONSTANT(1) << 63);
}

/* Takes from `fewest` to `most` digits, and then one of `after` or the end. */
static gboolean take_part(const char **at, size_t fewest, size_t most, const char *after,
                          int *part) {
  const size_t length = strspn(*at, DIGITS);
  if (length < fewest || length > most || strchr(after, (*at)[length]) == NULL)
    return FALSE;
  *part = (int)g_ascii_strtoll(*at, NULL, 10);
  *at += length + ((*at)[length] != '\0');
  return TRUE;
}

static char *time_key(const char *at, gboolean is_date) {
  int year, month, day, hour = 0, minute = 0, second = 0;
  if (!take_part(&at, 4, 4, "-", &year) || !take_part(&at, 1, 2, "-", &month) ||
      !take_part(&at, 1, 2, " T", &day) || !g_date_valid_dmy(day, month, year))
    return NULL;
  if (*at != '\0' && !(take_part(&at, 1, 2, ":", &hour) && take_part(&at, 1, 2, ":", &minute) &&
                       take_part(&at, 1, 2, ".", &second)))
    return NULL;
  const int length = (int)strspn(at, DIGITS);
  if (hour > 23 || minute > 59 || second > 59 || length > 9 || at[length] != '\0')
    return NULL;
  if (is_date)
    return g_strdup_printf("%04d%02d%02d%015d", year, month, day, 0);
  return g_strdup_printf("%04d%02d%02d%02d%02d%02d%s%.*s", year, month, day, hour, minute, second,
                         at, 9 - length, "000000000");
}

static gboolean is_within_bounds(const char *text, ValueType type) {
  Digits digits;
  if (type.size == 0)
    return TRUE;
  if (type.kind == VALUE_INTEGER) {
    const gint64 most = G_MAXINT64 >> (64 - type.size);
    return g_ascii_string_to_signed(text, 10, -most - 1, most, NULL, NULL);
  }
  if (type.kind == VALUE_DECIMAL)
    return read_digits(text, &digits) && (guint)digits.fraction_length <= type.scale &&
           (gint64)digits.whole_length + type.scale <= type.size;
  return (type.kind != VALUE_STRING && type.kind != VALUE_CHAR) ||
         g_utf8_strlen(text, -1) <= type.size;
}

/* Padding is no part of a char's value. */
static char *without_padding(const char *text) {
  size_t length = strlen(text);
  while (length > 0 && text[length - 1] == ' ')
    length--;
  return g_strndup(text, length);
}

char *value_sort_key(const char *text, ValueType type, ValueKind as) {
  g_autofree char *value = type.kind == VALUE_CHAR ? without_padding(text) : g_strdup(text);
  if (!is_within_bounds(value, type))
    return NULL;
  switch (as) {
  case VALUE_BOOLEAN:
    return text_equal_caseless(value, "true") || text_equal_caseless(value, "false")
               ? g_ascii_strdown(value, -1)
               : NULL;
  case VALUE_INTEGER:
  case VALUE_DECIMAL:
    return exact_key(value);
  case VALUE_FLOAT:
  case VALUE_DOUBLE:
    return real_key(value, type.kind, as);
  case VALUE_DATE:
  case VALUE_TIMESTAMP:
    return time_key(value, as == VALUE_DATE || type.kind == VALUE_DATE);
  default:
    return g_steal_pointer(&value);
  }
}

/* The rest of a date key's value is a time of day, which does not count. */
static char *loose_time_key(const char *text, ValueKind kind) {
  static GRegex *shape;
  if (g_once_init_enter(&shape))
    g_once_init_leave(&shape,
                      g_regex_new("^(?|(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)|(\\d{4})(\\d\\d)(\\d\\d))"
                                  "(?:[ T]+(\\d\\d?):(\\d\\d?)(?::([\\d.]+))?)?"
                                  "(?: ?(?:Z|UTC|\\+00(?::?00)?))?$",
                                  G_REGEX_RAW, 0, NULL));
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(shape, text, 0, &match))
    return NULL;
  const int count = g_match_info_get_match_count(match);
  g_autofree char *plain = g_match_info_expand_references(match,
                                                          count > 6   ? "\\1-\\2-\\3 \\4:\\5:\\6"
                                                          : count > 4 ? "\\1-\\2-\\3 \\4:\\5:0"
                                                                      : "\\1-\\2-\\3",
                                                          NULL);
  return time_key(plain, kind == VALUE_DATE);
}

char *value_loose_sort_key(const char *text, ValueKind kind) {
  if (kind != VALUE_INTEGER && kind != VALUE_DATE && kind != VALUE_TIMESTAMP)
    return value_sort_key(text, (ValueType){.kind = kind}, kind);
  g_autofree char *value = g_strstrip(g_strdup(text));
  if (kind != VALUE_INTEGER) {
    char *key = time_key(value, kind == VALUE_DATE);
    return key != NULL ? key : loose_time_key(value, kind);
  }
  /* Engines cut the fraction off. */
  Digits digits;
  if (read_digits(value, &digits))
    value[strcspn(value, ".")] = '\0';
  return exact_key(value);
}
