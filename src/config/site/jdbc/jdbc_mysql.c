#include "config/site/jdbc/jdbc_forms.h"

#include "base/error.h"
#include "base/text.h"

static gboolean option_is(GHashTable *options, const char *name, const char *value) {
  return text_equal_caseless(text_map_get(options, name), value);
}

static const char *tls_mode_named(const char *mode) {
  static const char *const modes[][2] = {{"disabled", "off"},        {"disable", "off"},
                                         {"preferred", "preferred"}, {"required", "required"},
                                         {"trust", "required"},      {"verify_ca", "verify-ca"},
                                         {"verify-ca", "verify-ca"}};
  for (guint index = 0; index < G_N_ELEMENTS(modes); index++)
    if (text_equal_caseless(mode, modes[index][0]))
      return modes[index][1];
  return "verify-identity";
}

/* MySQL's driver uses TLS unless it is told not to. */
static const char *unasked_mode(GHashTable *options) {
  return option_is(options, "verifyservercertificate", "true") ? "verify-ca" : "preferred";
}

/* The two drivers differ: with useSSL alone, MariaDB's verifies the server and MySQL's does not. */
static const char *tls_mode(GHashTable *options, gboolean is_mariadb) {
  if (text_map_get(options, "sslmode") != NULL)
    return tls_mode_named(text_map_get(options, "sslmode"));
  if (!option_is(options, "usessl", "true") && !option_is(options, "requiressl", "true"))
    return is_mariadb || option_is(options, "usessl", "false") ? "off" : unasked_mode(options);
  if (option_is(options, "trustservercertificate", "true") ||
      option_is(options, "verifyservercertificate", "false"))
    return "required";
  if (is_mariadb && !option_is(options, "disablesslhostnameverification", "true"))
    return "verify-identity";
  return is_mariadb || option_is(options, "verifyservercertificate", "true") ? "verify-ca"
                                                                             : "required";
}

static void apply_options(GHashTable *into, GHashTable *options, gboolean is_mariadb,
                          GPtrArray *warnings) {
  static const char *const key_stores[] = {"trustCertificateKeyStoreUrl", "trustStore",
                                           "clientCertificateKeyStoreUrl", "keyStore"};
  for (guint index = 0; index < G_N_ELEMENTS(key_stores); index++) {
    g_autofree char *name = g_ascii_strdown(key_stores[index], -1);
    if (g_hash_table_contains(options, name))
      g_ptr_array_add(warnings,
                      g_strdup_printf("the JDBC URL's %s is a Java key store, which is not "
                                      "read; give PEM files in store.tls-%s",
                                      key_stores[index],
                                      index < 2 ? "ca" : "certificate and store.tls-key"));
  }
  text_map_set(into, "store.tls", tls_mode(options, is_mariadb));
  text_map_set(into, "store.tls-ca", text_map_get(options, "serversslcert"));
  text_map_set(into, "store.user", text_map_get(options, "user"));
  text_map_set(into, "store.password", text_map_get(options, "password"));
}

gboolean jdbc_mysql_apply(GHashTable *into, const char *url, GPtrArray *warnings, GError **error) {
  enum { DRIVER = 1, HOST, MORE_HOSTS, DATABASE, QUERY };
  g_autoptr(GRegex) form =
      g_regex_new("^jdbc:(mysql|mariadb)(?::[a-z]+)?://([^/,?@()]*)(,[^/?]*)?/([^?;]+)[?;]?(.*)$",
                  G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(form, url, 0, &match))
    return jdbc_fail_form(error);
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  if (*parts[MORE_HOSTS] != '\0')
    g_ptr_array_add(warnings, g_strdup("only the first host of the JDBC URL is used"));
  g_autofree char *store =
      g_strdup_printf("mysql://%s/%s", *parts[HOST] != '\0' ? parts[HOST] : "localhost",
                      g_strstrip(parts[DATABASE]));
  g_autoptr(GHashTable) options = jdbc_parse_options(parts[QUERY], "&;");
  text_map_set(into, "store.url", store);
  apply_options(into, options, text_equal_caseless(parts[DRIVER], "mariadb"), warnings);
  return TRUE;
}
