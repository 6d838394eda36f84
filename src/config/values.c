#include "config/values.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "config/umask.h"

typedef struct {
  const char *names;
  gint64 factor;
} Unit;

static const Unit time_units[] = {{"ms, msec, millis, milliseconds", 1},
                                  {"s, sec, secs, second, seconds", 1000},
                                  {"m, min, mins, minute, minutes", 60000},
                                  {"h, hour, hours", 3600000},
                                  {"d, day, days", 86400000},
                                  {0}};
static const Unit size_units[] = {
    {"b", 1}, {"k, kb, kib", 1 << 10}, {"m, mb, mib", 1 << 20}, {"g, gb, gib", 1 << 30}, {0}};
static const Unit no_units[] = {{0}};

/* Large enough for any use, and small enough that sums of microseconds cannot overflow. */
static const double largest_quantity = 1e14;

static gint64 choice_index(const char *choices, const char *word) {
  g_auto(GStrv) words = g_strsplit(choices, ", ", -1);
  for (gint64 index = 0; words[index] != NULL; index++)
    if (text_equal_caseless(words[index], word))
      return index;
  return -1;
}

static gboolean parse_quantity(const char *text, const Unit *units, gint64 bare_unit,
                               gint64 *quantity) {
  char *rest = NULL;
  double number = g_ascii_strtod(text, &rest);
  if (!g_ascii_isdigit(*text) || rest != text + strspn(text, "0123456789."))
    return FALSE;
  rest += strspn(rest, " ");
  gint64 factor = *rest == '\0' ? bare_unit : 0;
  for (const Unit *unit = units; unit->names != NULL; unit++)
    if (choice_index(unit->names, rest) >= 0)
      factor = unit->factor;
  if (factor == 0 || number * (double)factor > largest_quantity)
    return FALSE;
  *quantity = (gint64)(number * (double)factor + 0.5);
  return factor > 1 || (double)*quantity == number;
}

gboolean settings_parse_duration(const char *text, gint64 bare_unit, gint64 *milliseconds) {
  return parse_quantity(text, time_units, bare_unit, milliseconds);
}

/* Returns NULL on success, and otherwise what the value should have been. */
static const char *parse_number(const Declaration *setting, const char *text, gint64 *number) {
  switch (setting->kind) {
  case DURATION_OR_OFF:
    *number = 0;
    return text_equal_caseless(text, "off") || settings_parse_duration(text, 1000, number)
               ? NULL
               : "a duration such as 250ms, 15s or 5m, or off";
  case DURATION:
    return settings_parse_duration(text, 1000, number) && *number > 0
               ? NULL
               : "a duration such as 250ms, 15s or 5m";
  case COUNT:
    return parse_quantity(text, no_units, 1, number) && *number > 0 && *number <= G_MAXINT32
               ? NULL
               : "a whole number from 1";
  case LIMIT:
    *number = NO_LIMIT;
    return choice_index("off, -1", text) >= 0 ||
                   (parse_quantity(text, no_units, 1, number) && *number <= G_MAXINT32)
               ? NULL
               : "a whole number, or off";
  case SIZE:
    return parse_quantity(text, size_units, 1, number) && *number > 0 ? NULL
                                                                      : "a size such as 100MB";
  case SWITCH:
    *number = choice_index("true, yes, on, 1", text) >= 0;
    return *number || choice_index("false, no, off, 0", text) >= 0 ? NULL : "true or false";
  case UMASK:
    *number = UMASK_UNSET;
    return text_is_empty(text) || umask_parse(text, number) ? NULL
                                                            : "a mask such as 027 or u=rwx,g=rx,o=";
  default:
    *number = choice_index(setting->choices, text);
    return *number >= 0 ? NULL : setting->choices;
  }
}

gboolean value_store(gpointer fields, const Declaration *setting, const char *value,
                     GError **error) {
  if (setting->kind == TEXT) {
    char **field = G_STRUCT_MEMBER_P(fields, setting->offset);
    g_free(*field);
    *field = g_strdup(text_is_empty(value) ? setting->initial : value);
    return TRUE;
  }
  gint64 number = 0;
  const char *wanted = parse_number(setting, value, &number);
  if (wanted != NULL)
    return fail(error, ERROR_USAGE, "%s is '%s', but must be %s%s", setting->name, value,
                setting->kind == CHOICE ? "one of " : "", wanted);
  G_STRUCT_MEMBER(gint64, fields, setting->offset) = number;
  return TRUE;
}

char *value_as_text(gconstpointer fields, const Declaration *setting) {
  if (setting->kind == TEXT)
    return g_strdup(G_STRUCT_MEMBER(char *, fields, setting->offset));
  const gint64 number = G_STRUCT_MEMBER(gint64, fields, setting->offset);
  if (setting->kind == SWITCH)
    return g_strdup(number ? "true" : "false");
  if (setting->kind != DURATION && setting->kind != DURATION_OR_OFF)
    return g_strdup_printf("%" G_GINT64_FORMAT, number);
  return number % 1000 == 0 ? g_strdup_printf("%" G_GINT64_FORMAT "s", number / 1000)
                            : g_strdup_printf("%" G_GINT64_FORMAT "ms", number);
}
