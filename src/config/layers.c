#include "config/layers.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/config_file.h"
#include "config/environment.h"
#include "config/secrets.h"
#include "config/site/hive_site.h"
#include "config/site/site_files.h"

/* The parser's message is left out, since it quotes the text, which may hold a password. */
static gboolean define_java_options(Properties *properties, const char *options, GError **error) {
  g_auto(GStrv) words = NULL;
  if (text_is_blank(options))
    return TRUE;
  /* Text that is copied from a page may have no-break spaces. */
  g_autoptr(GString) spaced = g_string_new(options);
  g_string_replace(spaced, "\u00a0", " ", 0);
  if (!g_shell_parse_argv(spaced->str, NULL, &words, NULL))
    return fail(error, ERROR_USAGE, "hive.java-options has a quote that is not closed");
  for (char **word = words; *word != NULL; word++)
    if (g_str_has_prefix(*word, "-D") && strlen(*word) > strlen("-D"))
      properties_define(properties, *word + strlen("-D"), "hive.java-options");
    else if (**word != '-' && strchr(*word, '=') != NULL)
      properties_define(properties, *word, "hive.java-options");
  return TRUE;
}

static gboolean read_site(const Site *site, char **definitions, GError **error) {
  if (!site_files_load(site->properties, site->into->hive_site, site->warnings, error))
    return FALSE;
  properties_begin_resource(site->properties);
  if (!define_java_options(site->properties, site->into->java_options, error))
    return FALSE;
  for (char **each = definitions; each != NULL && *each != NULL; each++)
    properties_define(site->properties, *each, "-D");
  return hive_site_apply(site, error);
}

/* These two have no use for an empty value, so it leaves them to the site. */
static void forget_empty_places(Settings *chosen) {
  if (chosen->store_url == NULL)
    g_hash_table_remove(chosen->origins, "store.url");
  if (chosen->warehouse_root == NULL)
    g_hash_table_remove(chosen->origins, "warehouse.root");
}

static gboolean apply_site(Settings *chosen, char **definitions, Purpose purpose, GError **error) {
  if (chosen->hive_site == NULL)
    return definitions == NULL || fail(error, ERROR_USAGE, "-D is for the files of --hive-site");
  g_autoptr(Properties) properties = properties_new();
  g_autoptr(GPtrArray) warnings = text_list_new();
  const gboolean is_read =
      read_site(&(Site){chosen, properties, purpose, warnings}, definitions, error);
  for (guint index = 0; index < warnings->len; index++)
    log_warning("%s", (char *)warnings->pdata[index]);
  return is_read;
}

/* Whoever only looks at the settings may not be allowed to read the secrets. */
static gboolean read_secret(Settings *chosen, const char *setting, Purpose purpose,
                            GError **error) {
  if (purpose != FOR_SHOWING)
    return secrets_read_file(chosen, setting, error);
  g_autoptr(GError) failure = NULL;
  if (!secrets_read_file(chosen, setting, &failure))
    log_warning("%s", failure->message);
  return TRUE;
}

static void warn_of_unused_password(const Settings *chosen) {
  const Origin of_url = origins_get(chosen, "store.url");
  const Origin of_password = origins_get(chosen, "store.password");
  if (chosen->store_url != NULL && chosen->store_password != NULL &&
      of_password.source > of_url.source && secrets_url_has_password(chosen->store_url))
    log_warning("the password from %s is not used, because store.url from %s has its own",
                of_password.place, of_url.place);
}

gboolean layers_apply(Settings *chosen, const char *config, char **definitions, Purpose purpose,
                      GError **error) {
  if (!environment_apply(chosen, error) || (config != NULL && !config_load(chosen, config, error)))
    return FALSE;
  forget_empty_places(chosen);
  if (!apply_site(chosen, definitions, purpose, error) || !environment_apply_named(chosen, error) ||
      !read_secret(chosen, "store.password", purpose, error) ||
      (!purpose_is_offline(purpose) && !read_secret(chosen, "admin.token", purpose, error)))
    return FALSE;
  warn_of_unused_password(chosen);
  return TRUE;
}
