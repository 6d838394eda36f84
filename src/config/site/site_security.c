/* The protection that a site asks for. What icelatch would not give stops the start. */
#include "config/site/parts.h"

#include "base/text.h"
#include "config/site/hadoop_users.h"

#define OVERRIDE_ADVICE "-D %s=, or use a copy of the file that lacks that key"

enum { NAMES_OF_A_KEY = 2 };

/* A key's properties that ask for something, the older name first. Each may be NULL. */
typedef struct {
  const Property *each[NAMES_OF_A_KEY];
} Demands;

static const Property *if_demanded(const Site *site, const Property *property) {
  if (property == NULL ||
      g_regex_match_simple("^(false|nosasl|none)$", property->value, G_REGEX_CASELESS, 0))
    return NULL;
  if (property->unset_variable != NULL)
    site_warn_of_variable(site, property, "is taken as set");
  return property;
}

/* Hive 2 knows only the older name, so either is enough to ask for protection, unless a later file
 * takes that back under the newer. */
static Demands find_demands(const Site *site, const char *key) {
  g_autofree char *name = g_strconcat("hive.metastore.", key, NULL);
  const Property *older = properties_find(site->properties, name);
  const Property *newer = properties_find(site->properties, name + strlen("hive."));
  const gboolean is_replaced = older != NULL && newer != NULL && newer->rank > older->rank;
  return (Demands){{is_replaced ? NULL : if_demanded(site, older), if_demanded(site, newer)}};
}

static const Property *demand_of(const Site *site, const char *key) {
  const Demands demands = find_demands(site, key);
  return demands.each[1] != NULL ? demands.each[1] : demands.each[0];
}

static gboolean refuse(const Site *site, const Property *demand, const char *subject,
                       GError **error) {
  return demand == NULL ||
         site_refuse(site, demand, error,
                     "asks for %s, which icelatch would not provide. To serve without it, "
                     "give " OVERRIDE_ADVICE,
                     subject, demand->name);
}

/* The value is "true", or a list of classes. Hive's, Ranger's and Sentry's authorizers say in their
 * names what they are. */
static void warn_of_replacement(const Site *site, const Property *demand) {
  g_auto(GStrv) classes = g_strsplit(demand->value, ",", -1);
  for (char **each = classes; *each != NULL; each++) {
    const char *class = text_strip(*each);
    if (text_is_true(class) || g_regex_match_simple("Auth(oriz|z)[^.]*$", class, G_REGEX_RAW, 0))
      site_warn(site, demand,
                "(%s): access.policy takes the place of the Java authorizer, whose own rules and "
                "grants are not read",
                class);
    else if (*class != '\0')
      site_warn(
          site, demand,
          "is not honoured for %s: it is not run, and access.policy replaces only authorizers",
          class);
  }
}

static gboolean replace_authorizer(const Site *site, const char *key, const char *subject,
                                   GError **error) {
  const Demands demands = find_demands(site, key);
  for (guint index = 0; index < NAMES_OF_A_KEY; index++) {
    const Property *demand = demands.each[index];
    if (demand != NULL && site->into->access_policy != NULL)
      warn_of_replacement(site, demand);
    else if (demand != NULL &&
             !site_refuse(site, demand, error,
                          "asks for %s. icelatch runs no Java: set access.policy to say who may do "
                          "what. To serve without, give " OVERRIDE_ADVICE,
                          subject, demand->name))
      return FALSE;
  }
  return TRUE;
}

/* Hadoop lists all that it accepts, and the weakest of those is our least. */
static gboolean apply_protection(const Site *site, GError **error) {
  const Property *listed = properties_find(site->properties, "hadoop.rpc.protection");
  if (listed == NULL)
    return TRUE;
  g_autofree char *folded = text_fold(listed->value);
  return site_derive(site, "kerberos.protection",
                     strstr(folded, "authentication") != NULL ? "auth"
                     : strstr(folded, "integrity") != NULL    ? "auth-int"
                     : strstr(folded, "privacy") != NULL      ? "auth-conf"
                                                              : listed->value,
                     listed, error);
}

/* Here a bare number is milliseconds. */
static gboolean apply_token_time(const Site *site, const char *key, GError **error) {
  g_autofree char *setting = g_strconcat("tokens.", key, NULL);
  g_autofree char *older = g_strconcat("hive.cluster.delegation.token.", key, NULL);
  const Property *time = site_find(site, older + strlen("hive."), older);
  if (time == NULL)
    return TRUE;
  site_warn_of_days(site, setting, time, "milliseconds");
  g_autofree char *value = g_strconcat(
      time->value, g_ascii_isdigit(time->value[strlen(time->value) - 1]) ? "ms" : "", NULL);
  return site_derive(site, setting, value, time, error);
}

static gboolean apply_principal(const Site *site, const char *setting, GError **error) {
  const Property *principal = site_find(site, "kerberos.principal", NULL);
  return principal != NULL ? site_copy(site, setting, principal, error)
                           : site_default(site, setting, "hive-metastore/_HOST@EXAMPLE.COM",
                                          "hive.metastore.kerberos.principal", error);
}

static gboolean apply_hdfs_sign_in(const Site *site, GError **error) {
  const Property *kind = properties_find(site->properties, "hadoop.security.authentication");
  return kind == NULL ||
         site_derive(site, "hdfs.kerberos",
                     text_equal_caseless(kind->value, "kerberos") ? "true" : "false", kind, error);
}

static gboolean apply_kerberos(const Site *site, GError **error) {
  return apply_principal(site, "kerberos.principal", error) &&
         (site->into->upstream_url == NULL || apply_principal(site, "upstream.principal", error)) &&
         site_copy(site, "kerberos.keytab", site_find(site, "kerberos.keytab.file", NULL), error) &&
         apply_hdfs_sign_in(site, error) && apply_protection(site, error) &&
         hadoop_proxy_users_apply(site, error) && apply_token_time(site, "renew-interval", error) &&
         apply_token_time(site, "max-lifetime", error);
}

static gboolean apply_authentication(const Site *site, GError **error) {
  const Demands kinds = find_demands(site, "authentication");
  const Property *demand = demand_of(site, "sasl.enabled");
  for (guint index = 0; index < NAMES_OF_A_KEY; index++) {
    const Property *kind = kinds.each[index];
    if (kind != NULL && text_equal_caseless(kind->value, "KERBEROS"))
      demand = demand != NULL ? demand : kind;
    else if (!refuse(site, kind, "a kind of authentication", error))
      return FALSE;
  }
  if (demand == NULL)
    return TRUE;
  site->into->kerberos_demand = g_intern_string(demand->name);
  return apply_kerberos(site, error);
}

static gboolean apply_tls(const Site *site, GError **error) {
  const Property *demand = demand_of(site, "use.SSL");
  if (demand == NULL)
    return TRUE;
  site->into->tls_demand = g_intern_string(demand->name);
  return origins_set(site->into, "upstream.tls", "true", site_origin(demand), error);
}

gboolean site_apply_security(const Site *site, GError **error) {
  return replace_authorizer(site, "pre.event.listeners",
                            "Java listeners, which usually authorize calls", error) &&
         replace_authorizer(site, "server.filter.enabled", "results filtered by a Java authorizer",
                            error) &&
         refuse(site, demand_of(site, "thrift.compact.protocol.enabled"),
                "Thrift's compact protocol", error) &&
         apply_authentication(site, error) && apply_tls(site, error) &&
         hadoop_name_rules_apply(site, error);
}
