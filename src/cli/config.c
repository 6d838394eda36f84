/* `icelatch config show`. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/display.h"
#include "cli/options.h"
#include "config/declarations.h"
#include "config/environment.h"
#include "config/origins.h"
#include "config/secrets.h"

/* Each setting in the sample's order, and then those of buckets and proxy users. */
static GPtrArray *names_in(const Settings *chosen) {
  GPtrArray *names = g_ptr_array_new();
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    g_ptr_array_add(names, (gpointer)setting->name);
  g_autoptr(GList) given =
      g_list_sort(g_hash_table_get_keys(chosen->origins), (GCompareFunc)g_strcmp0);
  for (const GList *link = given; link != NULL; link = link->next)
    if (declaration_of(link->data) == NULL)
      g_ptr_array_add(names, link->data);
  return names;
}

/* NULL if it is not set. */
static char *shown_value(const Settings *chosen, const char *name) {
  const GivenValue *given = g_hash_table_lookup(chosen->origins, name);
  const Declaration *setting = declaration_of(name);
  const char *value = given != NULL && !text_is_empty(given->value) ? given->value
                      : setting != NULL                             ? setting->initial
                                                                    : NULL;
  return text_is_empty(value) ? NULL : secrets_hide(name, value);
}

static json_t *text_or_null(const char *text) {
  g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
  return valid != NULL ? json_string(valid) : json_null();
}

static json_t *setting_as_json(const char *name, const char *value, Origin origin) {
  static const char *const sources[] = {"default", "site", "config", "environment", "flag"};
  return json_pack("{s:o, s:o, s:s, s:o, s:o}", "name", text_or_null(name), "value",
                   text_or_null(value), "source", sources[origin.source], "from",
                   text_or_null(origin.place), "key", text_or_null(origin.key));
}

static char *describe(Origin origin) {
  if (origin.key == NULL)
    return g_strdup_printf("%s%s", text_or(origin.place, "default"),
                           origin.source == FROM_ENVIRONMENT ? " in the environment" : "");
  return origin.place != NULL ? g_strdup_printf("%s: %s", origin.place, origin.key)
                              : g_strdup_printf("Hive's default for %s", origin.key);
}

/* Not in columns, since one long value would push them all out. */
static void print_setting(const char *name, const char *value, Origin origin) {
  g_autofree char *assignment = g_strdup_printf("%s = %s", name, text_or(value, ""));
  g_autofree char *source = describe(origin);
  print_line("%-50s # %s", assignment, source);
}

static void show(const Settings *chosen, gboolean only_changed, gboolean wants_json) {
  g_autoptr(GPtrArray) names = names_in(chosen);
  json_t *list = wants_json ? json_array() : NULL;
  for (guint index = 0; index < names->len; index++) {
    const char *name = names->pdata[index];
    const Origin origin = origins_get(chosen, name);
    if (only_changed && origin.place == NULL && origin.key == NULL)
      continue;
    g_autofree char *value = shown_value(chosen, name);
    if (wants_json)
      json_array_append_new(list, setting_as_json(name, value, origin));
    else
      print_setting(name, value, origin);
  }
  if (wants_json)
    print_json(json_pack("{s:o}", "settings", list));
}

gboolean command_config_show(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "config show",
      .summary = "Print the settings that `icelatch serve` would have with the same options and\n"
                 "environment, and where each came from. Secrets are hidden.",
      .examples = "Examples:\n"
                  "  icelatch config show --config /etc/icelatch.conf\n"
                  "  icelatch config show --hive-site /etc/hive/conf --changed --json\n"};
  gboolean only_changed = FALSE;
  gboolean wants_json = FALSE;
  const GOptionEntry own_entries[] = {
      {"changed", 0, 0, G_OPTION_ARG_NONE, &only_changed, "Leave out icelatch's defaults", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL}};
  g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
  for (const GOptionEntry *entry = options_for_server(); entry->long_name != NULL; entry++)
    g_array_append_vals(entries, entry, 1);
  g_array_append_vals(entries, own_entries, G_N_ELEMENTS(own_entries));
  g_auto(GStrv) operands = options_parse(
      &usage, options_for_store(), &g_array_index(entries, GOptionEntry, 0), arguments, error);
  g_autoptr(Settings) chosen = operands != NULL ? options_load_settings(FOR_SHOWING, error) : NULL;
  if (chosen == NULL)
    return FALSE;
  g_autoptr(GPtrArray) misspelled = environment_misspellings();
  for (guint index = 0; index < misspelled->len; index++)
    log_warning("%s is no setting's variable, and is ignored", (char *)misspelled->pdata[index]);
  show(chosen, only_changed, wants_json);
  return TRUE;
}
