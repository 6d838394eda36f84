#include "cli/options.h"

#include "base/error.h"
#include "base/text.h"
#include "config/layers.h"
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
  GStrv definitions;
} given;

/* As file names, which GLib passes on as they are whatever the locale. */
#define OPTION(name, variable, help, placeholder)                                                  \
  { name, 0, 0, G_OPTION_ARG_FILENAME, &given.variable, help, placeholder }

static const GOptionEntry store_entries[] = {
    OPTION("config", config, "Read settings from this INI file", "FILE"),
    OPTION("hive-site", hive_site, "Read a stock server's site files: hive-site.xml, or its folder",
           "PATH"),
    {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.definitions,
     "Set a variable or key of those files, as java -D does; may be repeated", "NAME=VALUE"},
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

/* Java's habit is -DNAME=VALUE, which GLib would take for a row of short options. */
static GStrv split_definitions(char **arguments) {
  GPtrArray *words = g_ptr_array_new();
  for (char **word = arguments; *word != NULL; word++) {
    const gboolean is_joined = g_str_has_prefix(*word, "-D") && strlen(*word) > strlen("-D");
    if (is_joined)
      g_ptr_array_add(words, g_strdup("-D"));
    g_ptr_array_add(words, g_strdup(*word + (is_joined ? strlen("-D") : 0)));
  }
  g_ptr_array_add(words, NULL);
  return (GStrv)g_ptr_array_free(words, FALSE);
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

  g_auto(GStrv) rest =
      entries == store_entries ? split_definitions(arguments) : g_strdupv(arguments);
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
  for (char **each = given.definitions; each != NULL && *each != NULL; each++)
    if (**each == '=' || strchr(*each, '=') == NULL)
      return fail(error, ERROR_USAGE, "-D takes NAME=VALUE");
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

static void note_as_it_stands(Settings *chosen, const char *name) {
  g_autofree char *value = settings_get(chosen, name);
  origins_note(chosen, name, value, origins_get(chosen, name));
}

static void fill_in_defaults(Settings *chosen) {
  if (chosen->store_url == NULL && chosen->hive_site == NULL)
    chosen->store_url =
        g_strconcat("sqlite:", g_get_user_data_dir(), "/icelatch/metastore.db", NULL);
  if (chosen->warehouse_root == NULL)
    chosen->warehouse_root = g_build_filename(g_get_user_data_dir(), "icelatch", "warehouse", NULL);
  qualify_root(&chosen->warehouse_root);
  qualify_root(&chosen->warehouse_external_root);
  note_as_it_stands(chosen, "store.url");
  note_as_it_stands(chosen, "warehouse.root");
  note_as_it_stands(chosen, "warehouse.external-root");
}

Settings *options_load_settings(Purpose purpose, GError **error) {
  g_autoptr(Settings) chosen = settings_new();
  if (!apply_flags(chosen, error) ||
      !layers_apply(chosen, given.config, given.definitions, purpose, error))
    return NULL;
  fill_in_defaults(chosen);
  return g_steal_pointer(&chosen);
}
