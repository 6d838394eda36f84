/* Each database's form of JDBC URL, and what they share. For jdbc_url.c. */
#pragma once

#include <glib.h>

gboolean jdbc_mysql_apply(GHashTable *into, const char *url, GPtrArray *warnings,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean jdbc_postgres_apply(GHashTable *into, const char *url, GPtrArray *warnings,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* By lower-case name. */
GHashTable *jdbc_parse_options(const char *query, const char *separators);
gboolean jdbc_fail_form(GError **error);
