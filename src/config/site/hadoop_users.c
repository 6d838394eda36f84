#include "config/site/hadoop_users.h"

#include "base/text.h"

#define PROXY_KEY "hadoop.proxyuser."
#define RULES_KEY "hadoop.security.auth_to_local"

static gboolean allows_all(const Site *site, const char *user, const char *aspect) {
  g_autofree char *key = g_strconcat(PROXY_KEY, user, ".", aspect, NULL);
  return text_equal(properties_value(site->properties, key), "*");
}

static gboolean has_no_limits(const Site *site, const char *user) {
  return allows_all(site, user, "hosts") &&
         (allows_all(site, user, "groups") || allows_all(site, user, "users"));
}

/* A variable with no value stays in its list, where it matches nothing. */
static gboolean apply_limit(const Site *site, const char *user, const Property *limit,
                            GError **error) {
  g_autofree char *setting =
      g_strconcat("tokens.proxy-user.", limit->name + strlen(PROXY_KEY), NULL);
  if (!origins_set(site->into, setting, limit->value, site_origin(limit), error))
    return FALSE;
  ((ProxyLimits *)g_hash_table_lookup(site->into->proxy_limits, user))->is_from_site = TRUE;
  return TRUE;
}

/* Those with no limits are the default of tokens.proxy-users, so that setting it replaces them. */
gboolean hadoop_proxy_users_apply(const Site *site, GError **error) {
  g_autoptr(GString) unlimited = g_string_new(NULL);
  const Property *last_unlimited = NULL;
  g_autoptr(GPtrArray) keys =
      properties_unread(site->properties, "^hadoop\\.proxyuser\\.[^,]+\\.(hosts|users|groups)\\z");
  for (guint index = 0; index < keys->len; index++) {
    const Property *limit = properties_find(site->properties, keys->pdata[index]);
    if (limit == NULL)
      continue;
    const char *rest = limit->name + strlen(PROXY_KEY);
    g_autofree char *user = g_strndup(rest, strrchr(rest, '.') - rest);
    if (!has_no_limits(site, user)) {
      if (!apply_limit(site, user, limit, error))
        return FALSE;
    } else if (g_str_has_suffix(rest, ".hosts")) {
      g_string_append_printf(unlimited, "%s%s", unlimited->len > 0 ? "," : "", user);
      last_unlimited = limit;
    }
  }
  return site_derive(site, "tokens.proxy-users", unlimited->str, last_unlimited, error);
}

/* Without Kerberos the rules are hardly used, so a variable in them stops nothing. */
static gboolean copy(const Site *site, const char *setting, const char *key, GError **error) {
  const Property *found = properties_find(site->properties, key);
  return (found != NULL && found->unset_variable != NULL &&
          site->into->kerberos_principal == NULL) ||
         site_copy(site, setting, found, error);
}

gboolean hadoop_name_rules_apply(const Site *site, GError **error) {
  return copy(site, "kerberos.auth-to-local", RULES_KEY, error) &&
         copy(site, "kerberos.auth-to-local-mechanism", RULES_KEY ".mechanism", error);
}
