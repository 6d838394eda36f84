#include "iceberg/update/default_values.h"

#include <float.h>
#include <math.h>

#define DIGITS "0123456789"

enum { MICROSECOND_DIGITS = 6, NANOSECOND_DIGITS = 9, HIGHEST_SCALE = 38 };
/* The whole years that 64 bits of nanoseconds reach. */
enum { FIRST_NANOSECOND_YEAR = 1678, LAST_NANOSECOND_YEAR = 2261 };

/* Each of these reads at the cursor, moves it on, and appends what it read to the spelling. */
static gboolean take_sign(const char **cursor, char sign, GString *spelling) {
  if (**cursor != sign)
    return FALSE;
  g_string_append_c(spelling, *(*cursor)++);
  return TRUE;
}

/* Gives -1 if the digits are not there, or say more than the highest. */
static int take_number(const char **cursor, int digits, int highest, GString *spelling) {
  int number = 0;
  for (int count = 0; count < digits; count++) {
    if (!g_ascii_isdigit(**cursor))
      return -1;
    number = number * 10 + (**cursor - '0');
    g_string_append_c(spelling, *(*cursor)++);
  }
  return number <= highest ? number : -1;
}

static gboolean take_date(const char **cursor, int first_year, int last_year, GString *spelling) {
  const int year = take_number(cursor, 4, last_year, spelling);
  const int month = take_sign(cursor, '-', spelling) ? take_number(cursor, 2, 12, spelling) : -1;
  const int day = take_sign(cursor, '-', spelling) ? take_number(cursor, 2, 31, spelling) : -1;
  return year >= first_year && month > 0 && day > 0 && g_date_valid_dmy(day, month, year);
}

static gboolean take_fraction(const char **cursor, gsize digits_kept, GString *spelling) {
  if (**cursor != '.')
    return TRUE;
  const char *point = *cursor;
  const gsize count = strspn(point + 1, DIGITS);
  gsize kept = MIN(count, digits_kept);
  while (kept > 0 && point[kept] == '0')
    kept--;
  if (kept > 0)
    g_string_append_len(spelling, point, (gssize)kept + 1);
  *cursor += count + 1;
  return count > 0 && count <= NANOSECOND_DIGITS;
}

static gboolean take_time(const char **cursor, gsize digits_kept, GString *spelling) {
  if (take_number(cursor, 2, 23, spelling) < 0 || !take_sign(cursor, ':', spelling) ||
      take_number(cursor, 2, 59, spelling) < 0)
    return FALSE;
  if (take_sign(cursor, ':', spelling))
    return take_number(cursor, 2, 59, spelling) >= 0 &&
           take_fraction(cursor, digits_kept, spelling);
  g_string_append(spelling, ":00");
  return TRUE;
}

static gboolean spell_timestamp(TypeKind kind, const char *text, GString *spelling) {
  const gboolean is_fine = kind == TYPE_TIMESTAMP_NS || kind == TYPE_TIMESTAMPTZ_NS;
  if (!take_date(&text, is_fine ? FIRST_NANOSECOND_YEAR : 1, is_fine ? LAST_NANOSECOND_YEAR : 9999,
                 spelling) ||
      !take_sign(&text, 'T', spelling) ||
      !take_time(&text, is_fine ? NANOSECOND_DIGITS : MICROSECOND_DIGITS, spelling))
    return FALSE;
  if (kind == TYPE_TIMESTAMP || kind == TYPE_TIMESTAMP_NS)
    return *text == '\0';
  g_string_append(spelling, "+00:00");
  return g_str_equal(text, "+00:00") || g_str_equal(text, "Z");
}

/* Python writes small decimals with an exponent, such as 0E-8. */
static gboolean read_decimal(const char *text, GString *digits, gint64 *scale) {
  const gsize whole = strspn(text, DIGITS);
  const char *fraction = text + whole + (text[whole] == '.');
  const gsize places = strspn(fraction, DIGITS);
  const char *rest = fraction + places;
  gint64 exponent = 0;
  if (*rest != '\0' &&
      (g_ascii_toupper(*rest) != 'E' ||
       !g_ascii_string_to_signed(rest + 1, 10, G_MININT32, G_MAXINT32, &exponent, NULL)))
    return FALSE;
  g_string_append_len(digits, text, (gssize)whole);
  g_string_append_len(digits, fraction, (gssize)places);
  g_string_erase(digits, 0, (gssize)strspn(digits->str, "0"));
  *scale = (gint64)places - exponent;
  return whole + places > 0;
}

static gboolean spell_decimal(Type type, const char *text, GString *spelling) {
  gint64 scale = 0;
  if (!read_decimal(text + (*text == '-' || *text == '+'), spelling, &scale) ||
      scale != type.scale || scale > HIGHEST_SCALE || (gint64)spelling->len > type.size)
    return FALSE;
  const gboolean is_negative = *text == '-' && spelling->len > 0;
  while ((gint64)spelling->len <= scale)
    g_string_prepend_c(spelling, '0');
  if (scale > 0)
    g_string_insert_c(spelling, (gssize)spelling->len - scale, '.');
  if (is_negative)
    g_string_prepend_c(spelling, '-');
  return TRUE;
}

static gboolean spell_bytes(Type type, const char *text, GString *spelling) {
  g_string_ascii_up(g_string_append(spelling, text));
  return strspn(spelling->str, DIGITS "ABCDEF") == spelling->len && spelling->len % 2 == 0 &&
         (type.kind == TYPE_BINARY || (gint64)spelling->len == type.size * 2);
}

static gboolean spell(Type type, const char *text, GString *spelling) {
  switch (type.kind) {
  case TYPE_DATE:
    return take_date(&text, 1, 9999, spelling) && *text == '\0';
  case TYPE_TIME:
    return take_time(&text, MICROSECOND_DIGITS, spelling) && *text == '\0';
  case TYPE_TIMESTAMP:
  case TYPE_TIMESTAMPTZ:
  case TYPE_TIMESTAMP_NS:
  case TYPE_TIMESTAMPTZ_NS:
    return spell_timestamp(type.kind, text, spelling);
  case TYPE_DECIMAL:
    return spell_decimal(type, text, spelling);
  case TYPE_FIXED:
  case TYPE_BINARY:
    return spell_bytes(type, text, spelling);
  case TYPE_UUID:
    return g_uuid_string_is_valid(g_string_ascii_down(g_string_append(spelling, text))->str);
  default:
    return FALSE;
  }
}

static json_t *respell(Type type, const json_t *value) {
  g_autoptr(GString) spelling = g_string_new(NULL);
  return json_is_string(value) && spell(type, json_string_value(value), spelling)
             ? json_string(spelling->str)
             : NULL;
}

json_t *default_value_normalise(Type type, json_t *value) {
  const double number = json_number_value(value);
  switch (type.kind) {
  case TYPE_BOOLEAN:
    return json_is_boolean(value) ? json_incref(value) : NULL;
  case TYPE_INT:
    return json_is_integer(value) && number >= G_MININT32 && number <= G_MAXINT32
               ? json_incref(value)
               : NULL;
  case TYPE_LONG:
    return json_is_integer(value) ? json_incref(value) : NULL;
  /* Go and JavaScript write 1.0 as 1, which Java refuses. */
  case TYPE_FLOAT:
    return json_is_number(value) && fabs(number) < FLT_MAX * (1 + 0x1p-25) ? json_real(number)
                                                                           : NULL;
  case TYPE_DOUBLE:
    return json_is_number(value) ? json_real(number) : NULL;
  case TYPE_STRING:
    return json_is_string(value) ? json_incref(value) : NULL;
  default:
    return respell(type, value);
  }
}
