/* The database, and the account for it. */
#include "config/site/parts.h"

#include "base/text.h"
#include "config/secrets.h"
#include "config/site/jdbc/jdbc_url.h"

#define URL_KEY "javax.jdo.option.ConnectionURL"
#define USER_KEY "javax.jdo.option.ConnectionUserName"
#define PASSWORD_KEY "javax.jdo.option.ConnectionPassword"

static gboolean derive_all(const Site *site, GHashTable *values, const Property *url,
                           GError **error) {
  g_autoptr(GList) names = g_hash_table_get_keys(values);
  for (const GList *link = names; link != NULL; link = link->next)
    if (!site_derive(site, link->data, text_map_get(values, link->data), url, error))
      return FALSE;
  return TRUE;
}

static gboolean apply_url(const Site *site, const Property *url, GError **error) {
  if (url == NULL)
    return site_refuse(site, NULL, error,
                       "%s has no " URL_KEY ", and Hive's default, Derby, is not served; add that "
                       "key, or give --store",
                       text_or(site->into->hive_site, "the site"));
  if (!site_check(url, error))
    return FALSE;
  g_autoptr(GHashTable) values = text_map_new();
  g_autoptr(GError) failure = NULL;
  if (!jdbc_url_apply(values, url->value, site->warnings, &failure))
    return site_refuse(site, NULL, error, "%s: %s", url->place, failure->message);
  return derive_all(site, values, url, error);
}

static gboolean is_set(const Site *site, const char *setting) {
  return origins_get(site->into, setting).source > FROM_DEFAULT;
}

static gboolean has_password(const Site *site) {
  return is_set(site, "store.password") || site->into->store_password_file != NULL ||
         secrets_url_has_password(site->into->store_url);
}

/* PostgreSQL's own ways to give one. */
static gboolean client_may_find_password(const Site *site) {
  g_autofree char *file = g_build_filename(g_get_home_dir(), ".pgpass", NULL);
  return g_str_has_prefix(site->into->store_url, "postgres") &&
         (!text_is_empty(g_getenv("PGPASSWORD")) ||
          g_file_test(text_or(g_getenv("PGPASSFILE"), file), G_FILE_TEST_EXISTS));
}

/* Cloudera Manager leaves asterisks where it has moved the password to the store. */
static gboolean is_only_in_store(const Site *site, const Property *password) {
  return password == NULL || password->value[strspn(password->value, "*")] == '\0' ||
         text_equal_caseless(
             properties_value(site->properties, "hadoop.security.credential.clear-text-fallback"),
             "false");
}

/* A password may happen to hold "${", and Hadoop then takes it as it stands. */
static gboolean copy_password(const Site *site, const Property *password, GError **error) {
  if (password->unset_variable == NULL ||
      strlen(password->value) == strlen(password->unset_variable) + strlen("${}"))
    return site_copy(site, "store.password", password, error);
  site_warn(site, password, "is taken as written, with a ${variable} that has no value");
  return origins_set(site->into, "store.password", password->value, site_origin(password), error);
}

static gboolean apply_password(const Site *site, gboolean is_sites_database, GError **error) {
  const Property *password = properties_find(site->properties, PASSWORD_KEY);
  const Property *stores = properties_find(site->properties, CREDENTIAL_STORES_KEY);
  if (has_password(site))
    return TRUE;
  if (password != NULL && (stores == NULL || !is_only_in_store(site, password)))
    return copy_password(site, password, error);
  if (client_may_find_password(site))
    return TRUE;
  if (stores != NULL)
    return site_refuse(
        site, stores, error,
        "names a Hadoop credential store (jceks), which is not read, and nothing else "
        "gives " PASSWORD_KEY "; give the database's password in "
        "store.password-file or ICELATCH_STORE_PASSWORD");
  /* Hive's default goes with its default user. Another account is taken to have no password. */
  return !is_sites_database || properties_has_empty(site->properties, PASSWORD_KEY) ||
         properties_find(site->properties, USER_KEY) != NULL ||
         site_default(site, "store.password", "mine", PASSWORD_KEY, error);
}

static gboolean apply_user(const Site *site, gboolean is_sites_database, GError **error) {
  const Property *user = properties_find(site->properties, USER_KEY);
  if (is_set(site, "store.user") || secrets_url_has_user(site->into->store_url))
    return TRUE;
  if (user != NULL)
    return site_copy(site, "store.user", user, error);
  return !is_sites_database || site_default(site, "store.user", "APP", USER_KEY, error);
}

gboolean site_apply_store(const Site *site, GError **error) {
  const Property *url = properties_find(site->properties, URL_KEY);
  const gboolean is_sites_database = !site_is_overridden(site, "store.url");
  if (is_sites_database && !apply_url(site, url, error))
    return FALSE;
  if (site->into->store_url == NULL || g_str_has_prefix(site->into->store_url, "sqlite:"))
    return TRUE;
  return apply_user(site, is_sites_database, error) &&
         apply_password(site, is_sites_database, error);
}
