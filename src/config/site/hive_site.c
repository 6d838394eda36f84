#include "config/site/hive_site.h"

#include "base/error.h"
#include "base/text.h"
#include "config/hive_keys.h"
#include "config/site/parts.h"

static gboolean apply_address(const Site *site, GError **error) {
  const Property *host = site_find(site, "thrift.bind.host", NULL);
  const Property *port = site_find(site, "thrift.port", "hive.metastore.port");
  if (site_is_overridden(site, "server.listen"))
    return TRUE;
  if (!site_check(port, error))
    return FALSE;
  if (port != NULL && !g_ascii_string_to_unsigned(port->value, 10, 0, G_MAXUINT16, NULL, NULL))
    return fail(error, ERROR_USAGE, "%s: %s is '%s', which is not a port", port->place, port->name,
                port->value);
  const char *name = host != NULL ? host->value : "127.0.0.1";
  const gboolean needs_brackets = strchr(name, ':') != NULL && *name != '[';
  g_autofree char *address =
      g_strconcat(needs_brackets ? "[" : "", name, needs_brackets ? "]:" : ":",
                  port != NULL ? port->value : "9083", NULL);
  return site_derive(site, "server.listen", address, host != NULL ? host : port, error);
}

/* icelatch does the work of one of Hive's listeners, and can run no other. */
static gboolean apply_listeners(const Site *site, const char *key, GError **error) {
  const Property *listeners = site_find(site, key, NULL);
  if (!site_is_overridden(site, "notifications.write") && !site_check(listeners, error))
    return FALSE;
  g_auto(GStrv) classes = g_strsplit(listeners != NULL ? listeners->value : "", ",", -1);
  for (char **each = classes; *each != NULL; each++) {
    const char *class = text_strip(*each);
    if (g_str_has_suffix(class, ".DbNotificationListener")) {
      if (!site_derive(site, "notifications.write", "true", listeners, error))
        return FALSE;
    } else if (*class != '\0') {
      site_warn(site, listeners, "is not honoured for %s", class);
    }
  }
  return TRUE;
}

static gboolean is_used(const Site *site, const char *setting) {
  if (purpose_is_offline(site->purpose))
    return FALSE;
  if (g_str_has_prefix(setting, "upstream."))
    return site->into->upstream_url != NULL;
  return !g_str_has_prefix(setting, "notifications.") || site->into->writes_events;
}

/* One that plays no part is still taken if it can be, since it may be reported. */
static gboolean copy(const Site *site, const char *setting, const Property *property,
                     GError **error) {
  const gboolean is_needed = is_used(site, setting);
  if (is_needed && text_equal(setting, "notifications.max-age"))
    site_warn_of_days(site, setting, property, "seconds");
  return site_copy(site, setting, property, is_needed ? error : NULL) || !is_needed;
}

static gboolean apply_plain_settings(const Site *site, GError **error) {
  const Property *timeout = properties_find(site->properties, "hive.metastore.txn.timeout");
  for (const HiveKey *plain = hive_keys; plain->key != NULL; plain++) {
    const Property *found = site_find(site, plain->key, plain->older_name);
    if (found == NULL && text_equal(plain->key, "txn.timeout"))
      found = timeout;
    if (!copy(site, plain->setting, found, error))
      return FALSE;
  }
  return TRUE;
}

/* The files also configure HiveServer2 and clients, whose settings are no concern of ours. */
static void warn_of_the_rest(const Site *site) {
  g_autoptr(GPtrArray) names = properties_unread(
      site->properties,
      "^((hive\\.)?metastore\\.(?!uris$|thrift\\.uris$|client\\.)|"
      "javax\\.jdo\\.(?!.*(DriverName|ConnectionUserName|ConnectionPassword)$)|"
      "datanucleus\\.|hive\\.(compactor|txn|security\\.metastore|cluster\\.delegation)\\.)");
  for (guint index = 0; index < names->len; index++) {
    const Property *property = properties_find(site->properties, names->pdata[index]);
    if (property != NULL)
      site_warn(site, property, "is not honoured");
  }
}

/* The usual warnings are about writing files, which an inspection does not do. */
static void try_storage(const Site *site) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(GPtrArray) unsaid = text_list_new();
  if (!site_apply_storage(&(Site){site->into, site->properties, site->purpose, unsaid}, &failure))
    site_warn(site, NULL, "%s", failure->message);
}

gboolean hive_site_apply(const Site *site, GError **error) {
  if (!site_apply_store(site, error))
    return FALSE;
  if (site->purpose == FOR_INSPECTING)
    try_storage(site);
  if (purpose_is_offline(site->purpose))
    return apply_plain_settings(site, error);
  if (!site_apply_security(site, error) || !apply_address(site, error) ||
      !site_apply_storage(site, error) || !apply_listeners(site, "event.listeners", error) ||
      !apply_listeners(site, "transactional.event.listeners", error) ||
      !apply_plain_settings(site, error))
    return FALSE;
  warn_of_the_rest(site);
  return TRUE;
}
