#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/options.h"
#include "db/schema.h"

#include <stdio.h>

static Store *open_store(gboolean may_create, GError **error) {
  Settings *chosen = options_load_settings(error);
  if (chosen == NULL)
    return NULL;
  settings_install(chosen);
  return store_open(chosen->store_url, may_create, error);
}

gboolean command_schema_init(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "schema init",
      .summary = "Create Hive's tables in an empty database, in a character set for any language.",
      .examples =
          "Example:\n  icelatch schema init --store mysql://hive@db.example.com/metastore\n"};
  g_autofree char *chosen_layout = NULL;
  const GOptionEntry entries[] = {{"layout", 0, 0, G_OPTION_ARG_STRING, &chosen_layout,
                                   "Hive's version (default 4.0)", "2.3|3.1|4.0"},
                                  {0}};
  g_auto(GStrv) operands = options_parse(&usage, options_for_store(), entries, arguments, error);
  if (operands == NULL)
    return FALSE;
  const char *layout = text_or(chosen_layout, "4.0");
  if (!schema_is_known_layout(layout))
    return fail(error, ERROR_USAGE, "--layout is '%s', but must be 2.3, 3.1 or 4.0", layout);
  g_autoptr(Store) store = open_store(TRUE, error);
  if (store == NULL || !schema_init(store, layout, error))
    return FALSE;
  printf("Created Hive's %s layout in %s\n", layout, store_description(store));
  return TRUE;
}
