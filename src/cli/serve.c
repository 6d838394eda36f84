#include "cli/commands.h"

#include "base/log.h"
#include "cli/options.h"
#include "server/server.h"

static Settings *load_settings(GError **error) {
  return options_load_settings(FOR_SERVING, error);
}

gboolean command_serve(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "serve",
      .summary = "Serve the Hive Metastore protocol. With no options, the store is SQLite and the\n"
                 "warehouse a folder, both under your data directory.",
      .examples =
          "Examples:\n"
          "  icelatch serve\n"
          "  icelatch serve --store mysql://hive@db.example.com/metastore --listen 0.0.0.0:9083\n"
          "  icelatch serve --hive-site hive-site.xml --upstream thrift://hms.example.com:9083\n"
          "  icelatch serve --config /etc/icelatch.conf --set lock.commit-lease=off\n"};
  g_auto(GStrv) operands =
      options_parse(&usage, options_for_store(), options_for_server(), arguments, error);
  if (operands == NULL)
    return FALSE;
  log_never_block();
  Settings *chosen = load_settings(error);
  if (chosen == NULL)
    return FALSE;
  settings_install(chosen);
  return server_run(load_settings, error);
}
