#include "cli/options.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/config_file.h"
#include "config/environment.h"
#include "config/hive_site.h"
#include "config/origins.h"
#include "config/secrets.h"
#include "warehouse/location.h"

static struct {
  char *config;
  char *hive_site;
  char *upstream;
  char *store;
  char *listen;
  char *http;
  char *rest;
  char *warehouse;
  GStrv assignments;
} given;

/* As file names, which GLib passes on as they are whatever the locale. */
#define OPTION(name, variable, help, placeholder)                                                  \
  { name, 0, 0, G_OPTION_ARG_FILENAME, &given.variable, help, placeholder }

static const GOptionEntry store_entries[] = {
    OPTION("config", config, "Read settings from this INI file", "FILE"),
    OPTION("hive-site", hive_site, "Read settings from a stock server's hive-site.xml", "FILE"),
    OPTION("store", store, "sqlite:PATH, or mysql:// or postgresql://USER@HOST:PORT/DB", "URL"),
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.assignments,
     "Change one setting; may be repeated", "SECTION.KEY=VALUE"},
    {0}};

static const GOptionEntry server_entries[] = {
    OPTION("listen", listen, "Serve Thrift here (default 127.0.0.1:9083)", "HOST:PORT"),
    OPTION("rest", rest, "Serve the Iceberg REST catalog here", "HOST:PORT"),
    OPTION("http", http, "Serve the console and /metrics here", "HOST:PORT"),
    OPTION("warehouse", warehouse, "Where new databases go by default", "URL"),
    OPTION("upstream", upstream, "A stock metastore, for the calls that are not served",
           "thrift://HOST:PORT"),
    {0}};

const GOptionEntry *options_for_store(void) {
  return store_entries;
}

const GOptionEntry *options_for_server(void) {
  return server_entries;
}

GOptionEntry option_for_warehouse(void) {
  return (GOptionEntry)OPTION("warehouse", warehouse, "Where the tables' files are", "URL");
}

GStrv options_parse(const Usage *usage, const GOptionEntry *entries,
                    const GOptionEntry *more_entries, char **arguments, GError **error) {
  g_autofree char *program = g_strconcat("icelatch ", usage->command, NULL);
  g_set_prgname(program);
  g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
  g_option_context_set_summary(context, usage->summary);
  g_option_context_set_description(context, usage->examples);
  if (entries != NULL)
    g_option_context_add_main_entries(context, entries, NULL);
  if (more_entries != NULL)
    g_option_context_add_main_entries(context, more_entries, NULL);

  g_auto(GStrv) rest = g_strdupv(arguments);
  g_autoptr(GError) failure = NULL;
  if (!g_option_context_parse_strv(context, &rest, &failure))
    /* The value of a mistyped --store=URL holds a password. */
    return fail_null(error, ERROR_USAGE, "%.*s; see `%s --help`",
                     (int)strcspn(failure->message, "="), failure->message, program);
  guint count = g_strv_length(rest) - 1;
  if (count < usage->fewest_operands || count > usage->most_operands)
    return fail_null(error, ERROR_USAGE, "usage: %s %s; see `%s --help`", program,
                     text_or(usage->operands, "[OPTION...]"), program);
  return g_strdupv(rest + 1);
}

static gboolean apply_flag(Settings *chosen, const char *flag, const char *name, const char *value,
                           GError **error) {
  return value == NULL || origins_set(chosen, name, value, (Origin){FROM_FLAG, flag, NULL}, error);
}

static gboolean apply_assignment(Settings *chosen, const char *assignment, GError **error) {
  g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
  if (g_strv_length(parts) != 2)
    return fail(error, ERROR_USAGE, "--set takes SECTION.KEY=VALUE, such as lock.hold=3s");
  return apply_flag(chosen, "--set", g_strstrip(parts[0]), g_strstrip(parts[1]), error);
}

static gboolean apply_flags(Settings *chosen, GError **error) {
  const char *const flags[][3] = {{"--store", "store.url", given.store},
                                  {"--listen", "server.listen", given.listen},
                                  {"--http", "http.listen", given.http},
                                  {"--rest", "rest.listen", given.rest},
                                  {"--warehouse", "warehouse.root", given.warehouse},
                                  {"--upstream", "upstream.url", given.upstream},
                                  {"--hive-site", "hive.site", given.hive_site}};
  for (guint index = 0; index < G_N_ELEMENTS(flags); index++)
    if (!apply_flag(chosen, flags[index][0], flags[index][1], flags[index][2], error))
      return FALSE;
  for (char **assignment = given.assignments; assignment != NULL && *assignment != NULL;
       assignment++)
    if (!apply_assignment(chosen, *assignment, error))
      return FALSE;
  return TRUE;
}

/* A plain path is a local folder. */
static void qualify_root(char **root) {
  if (*root == NULL)
    return;
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *base = g_strconcat("file:", folder, NULL);
  g_autofree char *given_root = *root;
  gboolean is_relative_file =
      g_str_has_prefix(given_root, "file:") && given_root[strlen("file:")] != '/';
  *root = location_qualify(given_root + (is_relative_file ? strlen("file:") : 0), base);
}

static void fill_in_defaults(Settings *chosen) {
  if (chosen->store_url == NULL)
    chosen->store_url =
        g_strconcat("sqlite:", g_get_user_data_dir(), "/icelatch/metastore.db", NULL);
  if (chosen->warehouse_root == NULL)
    chosen->warehouse_root = g_build_filename(g_get_user_data_dir(), "icelatch", "warehouse", NULL);
  qualify_root(&chosen->warehouse_root);
  qualify_root(&chosen->warehouse_external_root);
}

static gboolean apply_own_settings(Settings *chosen, GError **error) {
  return (given.config == NULL || config_load(chosen, given.config, error)) &&
         apply_flags(chosen, error) && environment_apply(chosen, error) &&
         environment_apply_named(chosen, error);
}

/* hive-site.xml comes first, so that everything else overrides it. */
static gboolean apply_hive_site(Settings *chosen, gboolean is_for_serving, GError **error) {
  g_autoptr(Settings) own = settings_new();
  g_autoptr(GPtrArray) warnings = text_list_new();
  if (!apply_own_settings(own, error) ||
      !hive_site_load(
          chosen, given.hive_site,
          (HiveSiteUse){own->store_url != NULL, is_for_serving, own->access_policy != NULL},
          warnings, error))
    return FALSE;
  for (guint index = 0; index < warnings->len; index++)
    log_warning("%s: %s", given.hive_site, (char *)warnings->pdata[index]);
  return TRUE;
}

Settings *options_load_settings(gboolean is_for_serving, GError **error) {
  g_autoptr(Settings) chosen = settings_new();
  if ((given.hive_site != NULL && !apply_hive_site(chosen, is_for_serving, error)) ||
      !apply_own_settings(chosen, error) || !secrets_read_file(chosen, "store.password", error) ||
      (is_for_serving && !secrets_read_file(chosen, "admin.token", error)))
    return NULL;
  fill_in_defaults(chosen);
  return g_steal_pointer(&chosen);
}
