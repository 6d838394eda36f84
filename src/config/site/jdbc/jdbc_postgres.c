#include "config/site/jdbc/jdbc_forms.h"

#include "base/error.h"
#include "base/text.h"

static const char *tls_mode(GHashTable *options) {
  static const char *const modes[][2] = {{"disable", "off"},
                                         {"allow", "preferred"},
                                         {"prefer", "preferred"},
                                         {"require", "required"},
                                         {"verify-ca", "verify-ca"}};
  const char *ssl = text_map_get(options, "ssl");
  const gboolean asks = text_equal(ssl, "") || text_equal_caseless(ssl, "true");
  const char *mode = text_or(text_map_get(options, "sslmode"), asks ? "verify-full" : "prefer");
  if (g_str_has_prefix(mode, "verify") &&
      g_str_has_suffix(text_or(text_map_get(options, "sslfactory"), ""), "NonValidatingFactory"))
    return "required";
  for (guint index = 0; index < G_N_ELEMENTS(modes); index++)
    if (text_equal_caseless(mode, modes[index][0]))
      return modes[index][1];
  return "verify-identity";
}

static void apply_client_key(GHashTable *into, GHashTable *options, GPtrArray *warnings) {
  const char *key = text_map_get(options, "sslkey");
  if (key == NULL || !g_regex_match_simple("\\.(p12|pfx)$", key, G_REGEX_CASELESS, 0)) {
    text_map_set(into, "store.tls-certificate", text_map_get(options, "sslcert"));
    text_map_set(into, "store.tls-key", key);
    return;
  }
  g_ptr_array_add(warnings,
                  g_strdup("the JDBC URL's sslkey is a Java key store, which is not read; "
                           "give PEM files in store.tls-certificate and store.tls-key"));
}

static void apply_options(GHashTable *into, GHashTable *options, GPtrArray *warnings) {
  const gboolean avoids_names = text_equal(text_map_get(options, "preparethreshold"), "0");
  text_map_set(into, "store.tls", tls_mode(options));
  text_map_set(into, "store.tls-ca", text_map_get(options, "sslrootcert"));
  text_map_set(into, "store.user", text_map_get(options, "user"));
  text_map_set(into, "store.password", text_map_get(options, "password"));
  text_map_set(into, "store.pooled", avoids_names ? "true" : NULL);
  apply_client_key(into, options, warnings);
}

static void pass_options_on(GString *store, GHashTable *options) {
  static const char *const names[][2] = {{"currentschema", "search_path"},
                                         {"options", "options"},
                                         {"connecttimeout", "connect_timeout"}};
  for (guint index = 0, used = 0; index < G_N_ELEMENTS(names); index++) {
    const char *value = text_map_get(options, names[index][0]);
    if (text_is_empty(value))
      continue;
    g_string_append_printf(store, "%c%s=", used++ == 0 ? '?' : '&', names[index][1]);
    g_string_append_uri_escaped(store, value, NULL, FALSE);
  }
}

gboolean jdbc_postgres_apply(GHashTable *into, const char *url, GPtrArray *warnings,
                             GError **error) {
  enum { HOSTS = 1, DATABASE, QUERY };
  g_autoptr(GRegex) form = g_regex_new("^jdbc:postgresql:(?://([^/?@]*)/)?([^?/@]+)(?:\\?|$)(.*)$",
                                       G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  /* After a wrong separator, a password would be shown as part of a name. */
  if (g_regex_match_simple("(;|\\?.*\\?)\\s*password=", url, G_REGEX_CASELESS, 0))
    return fail(error, ERROR_USAGE,
                "the options of a jdbc:postgresql: URL begin with ?, and have & between them");
  if (!g_regex_match(form, url, 0, &match))
    return jdbc_fail_form(error);
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  /* This driver decodes as a web form does, and takes a bare "ssl" for true. */
  g_autoptr(GRegex) bare = g_regex_new("(^|&)\\s*ssl\\s*(?=&|$)", 0, 0, NULL);
  g_autofree char *query =
      g_regex_replace(bare, g_strdelimit(parts[QUERY], "+", ' '), -1, 0, "\\1ssl=", 0, NULL);
  g_autoptr(GHashTable) options = jdbc_parse_options(query, "&");
  g_autoptr(GString) store = g_string_new(NULL);
  g_string_printf(store, "postgresql://%s/%s", *parts[HOSTS] != '\0' ? parts[HOSTS] : "localhost",
                  g_strstrip(parts[DATABASE]));
  pass_options_on(store, options);
  text_map_set(into, "store.url", store->str);
  apply_options(into, options, warnings);
  return TRUE;
}
