#include "config/hive_keys.h"

#include "base/text.h"
#include "config/settings.h"

const HiveKey hive_keys[] = {
    {"lock.timeout", "txn.timeout", "hive.txn.timeout"},
    {"hive.check-column-types", "disallow.incompatible.col.type.changes", NULL},
    {"hive.unchecked-serdes", "allow.incompatible.col.type.changes.serdes", NULL},
    {"hive.return-bit-vectors", "stats.fetch.bitvector", "hive.stats.fetch.bitvector"},
    {"hive.return-histograms", "stats.fetch.kll", "hive.stats.fetch.kll"},
    {"notifications.max-age", "event.db.listener.timetolive", NULL},
    {"hive.users-in-admin-role", "users.in.admin.role", "hive.users.in.admin.role"},
    {"upstream.framed", "thrift.framed.transport.enabled", NULL},
    {"limits.message-size", "server.max.message.size", NULL},
    {"limits.partitions", "limit.partition.request", NULL},
    {0}};

/* A site's file gives these in other forms, so they are only reported. */
static const HiveKey reported_keys[] = {
    {"warehouse.root", "warehouse.dir", NULL},
    {"warehouse.external-root", "warehouse.external.dir", NULL},
    {"tokens.renew-interval", "cluster.delegation.token.renew-interval",
     "hive.cluster.delegation.token.renew-interval"},
    {"tokens.max-lifetime", "cluster.delegation.token.max-lifetime",
     "hive.cluster.delegation.token.max-lifetime"},
    {NULL, "default.partition.name", "hive.exec.default.partition.name"},
    {0}};

static const HiveKey *find(const char *key, const char *older_name) {
  const HiveKey *const lists[] = {hive_keys, reported_keys};
  for (guint list = 0; list < G_N_ELEMENTS(lists); list++)
    for (const HiveKey *known = lists[list]; known->key != NULL; known++)
      if (text_equal(known->key, key) ||
          (older_name != NULL && text_equal(known->older_name, older_name)))
        return known;
  return NULL;
}

const char *hive_key_of(const char *name) {
  const HiveKey *known = find(NULL, name);
  if (known != NULL)
    return known->key;
  if (name != NULL && g_str_has_prefix(name, "hive."))
    name += strlen("hive.");
  return name != NULL && g_str_has_prefix(name, "metastore.") ? name + strlen("metastore.") : NULL;
}

static const char *fixed_value(const char *key) {
  if (text_equal(key, "sasl.enabled"))
    return settings()->kerberos_principal != NULL ? "true" : "false";
  if (text_equal(key, "use.SSL"))
    return settings()->tls_certificate != NULL ? "true" : "false";
  if (text_equal(key, "catalog.default"))
    return "hive";
  return text_equal(key, "default.partition.name") ? "__HIVE_DEFAULT_PARTITION__" : NULL;
}

char *hive_key_value(const char *key) {
  const HiveKey *known = find(key, NULL);
  return known != NULL && known->setting != NULL ? settings_get(settings(), known->setting)
                                                 : g_strdup(fixed_value(key));
}
