#pragma once

#include <glib.h>

/* Serves with the settings in force until SIGTERM or SIGINT, then finishes the calls in progress.
 */
gboolean server_run(GError **error);
