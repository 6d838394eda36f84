#include "config/site/jdbc/jdbc_url.h"

#include "base/error.h"
#include "base/text.h"
#include "config/site/jdbc/jdbc_forms.h"

/* Values are %-escaped, but often are not, so a bad escape stands as it is. */
GHashTable *jdbc_parse_options(const char *query, const char *separators) {
  GHashTable *options = text_map_new();
  g_auto(GStrv) pairs = g_strsplit_set(query, separators, -1);
  for (char **pair = pairs; *pair != NULL; pair++) {
    g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
    if (g_strv_length(parts) < 2)
      continue;
    char *value = g_uri_unescape_string(g_strstrip(parts[1]), NULL);
    g_hash_table_insert(options, g_ascii_strdown(g_strstrip(parts[0]), -1),
                        value != NULL ? value : g_strdup(parts[1]));
  }
  return options;
}

gboolean jdbc_fail_form(GError **error) {
  return fail(error, ERROR_USAGE,
              "javax.jdo.option.ConnectionURL is not of the form jdbc:KIND://HOST:PORT/DATABASE, "
              "where KIND is mysql, mariadb or postgresql; give --store to use another database");
}

gboolean jdbc_url_apply(GHashTable *into, const char *url, GPtrArray *warnings, GError **error) {
  return (g_str_has_prefix(url, "jdbc:postgresql:") ? jdbc_postgres_apply
                                                    : jdbc_mysql_apply)(into, url, warnings, error);
}
