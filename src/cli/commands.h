/* The subcommands. Each gets the arguments from its own last word on. */
#pragma once

#include <glib.h>

gboolean command_serve(char **arguments, GError **error);
gboolean command_schema_init(char **arguments, GError **error);
gboolean command_schema_check(char **arguments, GError **error);
gboolean command_schema_utf8(char **arguments, GError **error);
