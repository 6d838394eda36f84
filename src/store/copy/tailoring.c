#include "store/copy/tailoring.h"

#include "base/error.h"
#include "base/text.h"

enum { LONGEST_VARCHAR = 4000, SHORT_TEXT = 65535 };

static gboolean mentions(const char *text, const char *before, const char *name) {
  g_autofree char *pattern = g_strdup_printf("%s\\b%s\\b", before, name);
  return g_regex_match_simple(pattern, text, 0, 0);
}

static void remove_mentions(GPtrArray *list, const char *before, const char *name) {
  for (guint index = list->len; index > 0; index--)
    if (mentions(list->pdata[index - 1], before, name))
      g_ptr_array_remove_index(list, index - 1);
}

/* What comes before a column's name in a key or an index of its own table. */
#define AS_KEY_COLUMN "^[^(]*\\((?:(?!REFERENCES).)*"

static gboolean is_in_primary_key(const TablePlan *plan, const char *column) {
  for (guint index = 0; index < plan->parts->len; index++)
    if (g_str_has_prefix(plan->parts->pdata[index], "PRIMARY KEY") &&
        mentions(plan->parts->pdata[index], AS_KEY_COLUMN, column))
      return TRUE;
  return FALSE;
}

/* MySQL limits the size of a key, so those that have the column keep to so many of its characters.
 */
static void limit_in_keys(GPtrArray *list, const char *column, gint64 characters) {
  g_autofree char *pattern = g_strdup_printf(AS_KEY_COLUMN "\\b%s\\b\\K(?! KEY_PREFIX)", column);
  g_autofree char *limit = g_strdup_printf(" KEY_PREFIX(%d)", (int)characters);
  g_autoptr(GRegex) place = g_regex_new(pattern, 0, 0, NULL);
  for (guint index = 0; index < list->len; index++) {
    g_autofree char *before = list->pdata[index];
    list->pdata[index] = g_regex_replace_literal(place, before, -1, 0, limit, 0, NULL);
  }
}

static char *type_for(const DbColumn *column) {
  static const char *const types[] = {
      [COLUMN_OF_TEXT] = "TEXT_16M",   [COLUMN_OF_INTEGERS] = "BIGINT",
      [COLUMN_OF_REALS] = "LONG_REAL", [COLUMN_OF_FLAGS] = "FLAG",
      [COLUMN_OF_BYTES] = "BYTES_4G",  [COLUMN_OF_TIMES] = "TIMESTAMP NULL"};
  return column->kind == COLUMN_OF_TEXT && column->most_characters <= LONGEST_VARCHAR
             ? g_strdup_printf("VARCHAR(%d)", (int)column->most_characters)
             : g_strdup(types[column->kind]);
}

/* In characters or bytes. A type that is never widened holds any number. */
static gint64 capacity_of(const char *type) {
  if (g_str_has_prefix(type, "VARCHAR(") || g_str_has_prefix(type, "BYTES("))
    return g_ascii_strtoll(strchr(type, '(') + 1, NULL, 10);
  return text_equal(type, "TEXT") || text_equal(type, "BYTES_64K") ? SHORT_TEXT : G_MAXINT64;
}

/* MySQL gives a long text no default, and takes no part of a column for a foreign key. */
static gboolean can_be_widened(const char *part, const DbColumn *column) {
  static const char *const tied[] = {"CTLGS.NAME", "DATACONNECTORS.NAME",
                                     "DATACONNECTOR_PARAMS.NAME", "DC_PRIVS.NAME", NULL};
  return strstr(part, " DEFAULT ") == NULL && !g_strv_contains(tied, column->name);
}

static char *fit_column(TablePlan *plan, const char *part, const DbColumn *source) {
  const char *name = db_column_short_name(source);
  g_auto(GStrv) words = g_strsplit(part, " ", 3);
  const gboolean widens =
      MIN(source->most_characters, source->most_bytes) > capacity_of(words[1]) &&
      can_be_widened(part, source);
  g_autofree char *type = widens ? type_for(source) : g_strdup(words[1]);
  GString *fitted = g_string_new(NULL);
  g_string_printf(fitted, "%s %s %s", words[0], type, text_or(words[2], ""));
  g_string_replace(fitted, "ROUNDED_REAL", "LONG_REAL", 1);
  if (source->is_nullable && !is_in_primary_key(plan, name))
    g_string_replace(fitted, " NOT NULL", "", 1);
  if (widens) {
    limit_in_keys(plan->parts, name, capacity_of(words[1]));
    limit_in_keys(plan->indexes, name, capacity_of(words[1]));
  }
  return g_strchomp(g_string_free(fitted, FALSE));
}

/* A column that the source lacks stays, unless every row would need a value for it. */
static void fit_known_columns(TablePlan *plan, const DbLayout *source) {
  g_autoptr(GPtrArray) unwanted = text_list_new();
  for (guint index = 0; index < plan->parts->len; index++) {
    g_autofree char *part = g_strdup(plan->parts->pdata[index]);
    g_autofree char *column = table_plan_column_of(part);
    g_autofree char *name = g_strjoin(".", plan->name, column, NULL);
    const DbColumn *found = db_layout_column(source, name);
    if (found != NULL) {
      char *fitted = fit_column(plan, part, found);
      g_free(plan->parts->pdata[index]);
      plan->parts->pdata[index] = fitted;
    } else if (column != NULL && g_str_has_suffix(part, " NOT NULL")) {
      g_ptr_array_add(unwanted, g_steal_pointer(&column));
    }
  }
  for (guint index = 0; index < unwanted->len; index++) {
    remove_mentions(plan->parts, "(^\"?|" AS_KEY_COLUMN ")", unwanted->pdata[index]);
    remove_mentions(plan->indexes, AS_KEY_COLUMN, unwanted->pdata[index]);
  }
}

/* A column that another layout defines keeps its default. */
static char *define_extra(TablePlan *plan, const DbColumn *column) {
  const char *name = db_column_short_name(column);
  for (const char *const *layout = blueprint_layouts; *layout != NULL; layout++) {
    g_autoptr(Blueprint) tables = blueprint_of_hive(*layout);
    const TablePlan *other = blueprint_find(tables, plan->name);
    const char *part = other != NULL ? table_plan_find(other, name) : NULL;
    if (part != NULL)
      return fit_column(plan, part, column);
  }
  g_autofree char *type = type_for(column);
  return g_strdup_printf("\"%s\" %s", name, type);
}

/* SQLite wants every column before the first key. */
static gint place_of_keys(const TablePlan *plan) {
  for (guint index = 0; index < plan->parts->len; index++) {
    g_autofree char *column = table_plan_column_of(plan->parts->pdata[index]);
    if (column == NULL)
      return (gint)index;
  }
  return -1;
}

static gboolean add_extra_columns(TablePlan *plan, const DbLayout *source, GError **error) {
  g_autoptr(GPtrArray) columns = db_layout_columns_of(source, plan->name);
  for (guint index = 0; index < columns->len; index++) {
    const DbColumn *column = columns->pdata[index];
    if (table_plan_find(plan, db_column_short_name(column)) != NULL)
      continue;
    if (!g_regex_match_simple("^[A-Z][A-Z0-9_]+\\z", db_column_short_name(column), G_REGEX_RAW, 0))
      return fail(error, ERROR_STORE,
                  "the column %s is not Hive's, and can be copied only if its name is a letter and "
                  "then letters, digits or _",
                  column->name);
    g_ptr_array_insert(plan->parts, place_of_keys(plan), define_extra(plan, column));
  }
  return TRUE;
}

static void remove_table(Blueprint *tables, const char *name) {
  g_ptr_array_remove(tables, blueprint_find(tables, name));
  for (guint index = 0; index < tables->len; index++)
    remove_mentions(((TablePlan *)tables->pdata[index])->parts, "REFERENCES ", name);
}

Blueprint *tailor_to(const DbLayout *source, GError **error) {
  g_autoptr(Blueprint) tables = blueprint_of_any_store(blueprint_layout_for(source));
  g_autoptr(GPtrArray) missing = blueprint_missing_from(tables, source);
  for (guint index = 0; index < missing->len; index++)
    if (!g_str_has_prefix(missing->pdata[index], "ICELATCH_"))
      remove_table(tables, missing->pdata[index]);
  for (guint index = 0; index < tables->len; index++) {
    TablePlan *plan = tables->pdata[index];
    if (!db_layout_has_table(source, plan->name))
      continue;
    g_ptr_array_set_size(plan->first_rows, 0);
    fit_known_columns(plan, source);
    if (!add_extra_columns(plan, source, error))
      return NULL;
  }
  return g_steal_pointer(&tables);
}
