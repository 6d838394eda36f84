#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/inspection.h"
#include "cli/display.h"
#include "cli/offline.h"
#include "cli/options.h"
#include "db/definitions.h"
#include "store/schema/founding.h"
#include "store/schema/schema.h"
#include "store/schema/schema_survey.h"

#include <stdio.h>

static DbPool *open_store(Purpose purpose, DbAbsence absence, GError **error) {
  if (!offline_install_settings(purpose, error))
    return NULL;
  if (absence == DB_FAIL_IF_ABSENT)
    return db_pool_open(settings()->store_url, FALSE, error);
  return db_pool_open_at(&(DbAddress){settings()->store_url, .may_create = TRUE}, absence, error);
}

gboolean command_schema_init(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "schema init",
      .summary =
          "Create Hive's tables, in a character set for any language, and the database if it is\nmissing. One that was interrupted can be run again.",
      .examples =
          "Example:\n  icelatch schema init --store mysql://hive@db.example.com/metastore\n"};
  g_autofree char *chosen_layout = NULL;
  gboolean wants_json = FALSE;
  const GOptionEntry entries[] = {
      {"layout", 0, 0, G_OPTION_ARG_STRING, &chosen_layout, "Hive's version (default 4.0)",
       "2.3|3.1|4.0"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, options_for_store(), entries, arguments, error);
  if (operands == NULL)
    return FALSE;
  const char *layout = text_or(chosen_layout, "4.0");
  if (!schema_is_known_layout(layout))
    return fail(error, ERROR_USAGE, "--layout is '%s', but must be 2.3, 3.1 or 4.0", layout);
  g_autoptr(DbPool) pool = open_store(FOR_THE_STORE, DB_CREATE_IF_ABSENT, error);
  if (pool == NULL || !founding_init(pool, layout, error))
    return FALSE;
  g_autofree char *store = text_printable(db_pool_description(pool));
  if (wants_json)
    return print_json(json_pack("{s:s, s:s}", "store", store, "layout", layout));
  printf("Created Hive's %s layout in %s\n", layout, store);
  return TRUE;
}

typedef struct {
  guint problems;
  /* With --json, the findings so far. */
  json_t *findings;
} Verdict;

static void take_finding(Severity severity, const char *topic, const char *text, gpointer verdict) {
  static const char *const labels[] = {"ok", "note", "PROBLEM"};
  static const char *const names[] = {"ok", "note", "problem"};
  Verdict *self = verdict;
  self->problems += severity == FINDING_PROBLEM;
  g_autofree char *printable = text_printable(text);
  if (self->findings != NULL)
    json_array_append_new(self->findings, json_pack("{s:s, s:s, s:s}", "severity", names[severity],
                                                    "topic", topic, "text", printable));
  else
    printf("%-8s %-15s %s\n", labels[severity], topic, printable);
}

gboolean command_schema_check(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "schema check",
      .summary = "Say whether a metastore's database is ready for icelatch. It changes nothing.",
      .examples = "Example:\n  icelatch schema check --hive-site /etc/hive/conf/hive-site.xml\n"};
  gboolean wants_json = FALSE;
  const GOptionEntry entries[] = {
      option_for_warehouse(),
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, options_for_store(), entries, arguments, error);
  g_autoptr(DbPool) pool =
      operands != NULL ? open_store(FOR_INSPECTING, DB_FAIL_IF_ABSENT, error) : NULL;
  if (pool == NULL)
    return FALSE;
  Verdict verdict = {.findings = wants_json ? json_array() : NULL};
  inspect_store(pool, take_finding, &verdict);
  const gboolean is_ready = verdict.problems == 0;
  g_autofree char *store = text_printable(db_pool_description(pool));
  if (wants_json)
    print_json(json_pack("{s:s, s:b, s:o}", "store", store, "ready", is_ready, "findings",
                         verdict.findings));
  else
    printf("\n%s %s\n", store, is_ready ? "is ready." : "is not ready.");
  return is_ready;
}

static gboolean convert(DbPool *pool, gboolean apply, GError **error) {
  g_autoptr(Db) db = db_new(pool);
  gint64 format = 0;
  if (!schema_check(pool, &format, error))
    return FALSE;
  g_autoptr(GPtrArray) narrow = schema_narrow_columns(db);
  g_autoptr(GPtrArray) statements = db_widening_statements(db, narrow, error);
  if (statements == NULL)
    return FALSE;
  for (guint index = 0; index < statements->len; index++) {
    printf("%s;\n", (char *)statements->pdata[index]);
    (void)fflush(stdout);
    if (apply && !db_execute_native(db, statements->pdata[index], error)) {
      g_prefix_error(
          error,
          "the last statement failed; those before it stand, and it is safe to run this again: ");
      return FALSE;
    }
  }
  puts(statements->len == 0 ? "-- Nothing to convert: the columns already hold any language."
       : apply ? "-- Done. Reload each icelatch node (SIGHUP), so that it sees the new columns."
               : "-- Nothing was changed. Back up the database, then add --apply.");
  return TRUE;
}

gboolean command_schema_utf8(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "schema utf8",
      .summary = "Print the statements that let the catalog's columns hold any language.\n"
                 "Each blocks writes to its table while it runs.",
      .examples =
          "Example:\n  icelatch schema utf8 --store mysql://hive@db.example.com/metastore --apply\n"};
  gboolean apply = FALSE;
  const GOptionEntry entries[] = {{"apply", 0, 0, G_OPTION_ARG_NONE, &apply, "Run them too", NULL},
                                  {0}};
  g_auto(GStrv) operands = options_parse(&usage, options_for_store(), entries, arguments, error);
  g_autoptr(DbPool) pool =
      operands != NULL ? open_store(FOR_THE_STORE, DB_FAIL_IF_ABSENT, error) : NULL;
  return pool != NULL && convert(pool, apply, error);
}
