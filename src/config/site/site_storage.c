/* Where the files are, and how they are made and deleted. */
#include "config/site/parts.h"

#include "base/text.h"
#include "config/site/s3a_site.h"

#define UMASK_KEY "fs.permissions.umask-mode"
#define ROOT_KEY "hive.metastore.warehouse.dir"

/* SCHEME://AUTHORITY. Hadoop takes a bare HOST:PORT for a name node. */
static char *file_system_base(const char *name) {
  if (text_equal(name, "local") || g_str_has_prefix(name, "file:") || *name == '/')
    return g_strdup("file://");
  const char *authority = strstr(name, "://");
  if (authority == NULL)
    return g_strconcat("hdfs://", name, NULL);
  authority += strlen("://");
  return g_strndup(name, authority - name + strcspn(authority, "/"));
}

/* A folder takes what it lacks from fs.defaultFS. A relative one is in the user's home there. */
static char *qualify(const char *folder, const char *base) {
  const char *path = strchr(folder, '/');
  const size_t scheme_length = strcspn(folder, ":/");
  if (folder[scheme_length] == ':')
    return path != NULL && strncmp(folder, base, scheme_length + 1) == 0
               ? g_strconcat(base, path + strspn(path, "/") - 1, NULL)
               : g_strdup(folder);
  if (*folder == '/')
    return g_strconcat(base, folder, NULL);
  return g_str_has_prefix(base, "file:")
             ? g_strdup(folder)
             : g_strconcat(base, "/user/", g_get_user_name(), "/", folder, NULL);
}

static char *locate(const Site *site, const char *key, const char *folder, GError **error) {
  if (g_regex_match_simple("^(file:|[^:/]+://[^/])", folder, G_REGEX_RAW, 0))
    return g_strdup(folder);
  const Property *file_system = properties_find(site->properties, "fs.defaultFS");
  if (!site_check(file_system, error))
    return NULL;
  if (file_system == NULL && folder[strcspn(folder, ":/")] != ':')
    site_warn(site, NULL,
              "%s is %s, and no site file has fs.defaultFS, so it is taken as a local folder; if "
              "core-site.xml is elsewhere, set HADOOP_CONF_DIR, or give --warehouse",
              key, folder);
  g_autofree char *base = file_system_base(file_system != NULL ? file_system->value : "file:");
  return qualify(folder, base);
}

static gboolean apply_folder(const Site *site, const char *setting, const Property *folder,
                             GError **error) {
  if (folder == NULL || site_is_overridden(site, setting))
    return TRUE;
  g_autofree char *location =
      site_check(folder, error) ? locate(site, folder->name, folder->value, error) : NULL;
  return location != NULL && site_derive(site, setting, location, folder, error);
}

static gboolean apply_root(const Site *site, GError **error) {
  const Property *folder = site_find(site, "warehouse.dir", NULL);
  if (folder != NULL || site_is_overridden(site, "warehouse.root"))
    return apply_folder(site, "warehouse.root", folder, error);
  g_autofree char *location =
      locate(site, "Hive's default for " ROOT_KEY, "/user/hive/warehouse", error);
  return location != NULL && site_default(site, "warehouse.root", location, ROOT_KEY, error);
}

static gboolean apply_umask(const Site *site, GError **error) {
  const Property *mask = properties_find(site->properties, UMASK_KEY);
  if (mask != NULL && (mask->unset_variable == NULL || site_is_overridden(site, "warehouse.umask")))
    return site_copy(site, "warehouse.umask", mask, error);
  if (mask != NULL)
    site_warn_of_variable(site, mask, "is not honoured");
  /* On HDFS, none means Hadoop's default. */
  return TRUE;
}

/* A stock server uses the trash on its own setting, which is in minutes, even if the name node has
 * none. */
static gboolean apply_trash(const Site *site, GError **error) {
  const Property *minutes = properties_find(site->properties, "fs.trash.interval");
  if (minutes == NULL)
    return TRUE;
  g_autofree char *interval = g_strconcat(minutes->value, "m", NULL);
  return site_derive(site, "warehouse.trash-interval", *interval == '-' ? "off" : interval, minutes,
                     error);
}

static gboolean has_s3_keys(const Site *site) {
  const Settings *own = site->into;
  g_autoptr(GList) scopes = g_hash_table_get_values(own->scopes);
  for (const GList *link = scopes; link != NULL; link = link->next)
    if (((const BucketSettings *)link->data)->secret_key != NULL)
      return TRUE;
  return own->s3.secret_key != NULL || own->s3.profile != NULL ||
         own->s3.credentials != CREDENTIALS_AUTO ||
         !text_is_empty(g_getenv("AWS_SECRET_ACCESS_KEY")) ||
         !text_is_empty(g_getenv("AWS_WEB_IDENTITY_TOKEN_FILE"));
}

/* It is only a warning, because the keys may yet come from a profile or a container's service. */
static void warn_of_stored_keys(const Site *site) {
  const Property *stores =
      properties_find(site->properties, "fs.s3a.security.credential.provider.path");
  if (stores == NULL && (g_str_has_prefix(site->into->warehouse_root, "s3") ||
                         properties_find(site->properties, "fs.s3a.access.key") != NULL))
    stores = properties_find(site->properties, CREDENTIAL_STORES_KEY);
  if (stores != NULL && !has_s3_keys(site))
    site_warn(site, stores,
              "names a Hadoop credential store (jceks), which is not read; if S3's keys are there, "
              "give them in s3.access-key and s3.secret-key");
}

gboolean site_apply_storage(const Site *site, GError **error) {
  s3a_site_apply(site);
  if (!apply_trash(site, error) || !apply_umask(site, error) || !apply_root(site, error) ||
      !apply_folder(site, "warehouse.external-root",
                    site_find(site, "warehouse.external.dir", NULL), error))
    return FALSE;
  warn_of_stored_keys(site);
  return TRUE;
}
