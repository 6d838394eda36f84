#pragma once

#include <glib.h>

/* Puts the store's settings from a JDBC URL in the map, by name. Adds to `warnings` what it leaves
 * out. Neither they nor errors quote the URL, which may hold a password. */
gboolean jdbc_url_apply(GHashTable *into, const char *url, GPtrArray *warnings,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
