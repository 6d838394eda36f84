/* Making a set of settings, and reaching its fields by name. */
#include "config/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "config/origins.h"
#include "config/values.h"

static gboolean fail_unknown(const char *name, GError **error) {
  g_autoptr(GString) known = g_string_new(NULL);
  size_t section_length = strcspn(name, ".") + 1;
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    if (strncmp(setting->name, name, section_length) == 0)
      g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", setting->name);
  if (known->len > 0)
    return fail(error, ERROR_USAGE, "there is no setting %s; that section has %s", name,
                known->str);
  return fail(error, ERROR_USAGE, "there is no setting %s; the sample icelatch.conf lists them",
              name);
}

static void scope_free(gpointer scope) {
  BucketSettings *self = scope;
  char *const texts[] = {self->endpoint,      self->region,  self->access_key, self->secret_key,
                         self->session_token, self->profile, self->kms_key};
  for (guint index = 0; index < G_N_ELEMENTS(texts); index++)
    g_free(texts[index]);
  g_free(self);
}

BucketSettings *settings_scope(Settings *self, const char *prefix) {
  g_autofree char *name = text_fold(prefix);
  if (!g_hash_table_contains(self->scopes, name))
    g_hash_table_insert(self->scopes, g_strdup(name), g_new0(BucketSettings, 1));
  return g_hash_table_lookup(self->scopes, name);
}

/* SECTION.bucket.NAME.KEY is declared as SECTION.KEY is. The name may have dots. */
static gboolean set_for_bucket(Settings *self, const char *name, const char *value,
                               GError **error) {
  const Declaration *general = declaration_for_all_buckets(name);
  if (general == NULL)
    return fail_unknown(name, error);
  if (declaration_bucket_offset(general) < 0)
    return fail(error, ERROR_USAGE, "%s cannot differ by bucket; set %s", name, general->name);
  Declaration own = *general;
  own.name = name;
  own.offset = declaration_bucket_offset(general);
  g_autofree char *prefix = g_strndup(name, strrchr(name, '.') - name);
  return value_store(settings_scope(self, prefix), &own, value, error);
}

static void proxy_limits_free(gpointer limits) {
  ProxyLimits *self = limits;
  g_free(self->hosts);
  g_free(self->users);
  g_free(self->groups);
  g_free(self);
}

/* `name` is what follows PROXY_PREFIX. The user's name may have dots, and keeps its case. */
static gboolean set_proxy_limit(Settings *self, const char *name, const char *value,
                                GError **error) {
  const char *key = strrchr(name, '.');
  for (const Declaration *limit = proxy_declarations; key != name && limit->name != NULL; limit++) {
    if (!text_equal_caseless(key, limit->name))
      continue;
    g_autofree char *user = g_strndup(name, key - name);
    if (!g_hash_table_contains(self->proxy_limits, user))
      g_hash_table_insert(self->proxy_limits, g_strdup(user), g_new0(ProxyLimits, 1));
    return value_store(g_hash_table_lookup(self->proxy_limits, user), limit, value, error);
  }
  return fail(error, ERROR_USAGE,
              "there is no setting " PROXY_PREFIX "%s; there are " PROXY_PREFIX
              "NAME.hosts, .users and .groups",
              name);
}

gboolean settings_set(Settings *self, const char *name, const char *value, GError **error) {
  const Declaration *setting = declaration_of(name);
  if (setting != NULL)
    return value_store(self, setting, value, error);
  if (declaration_names_a_bucket(name))
    return set_for_bucket(self, name, value, error);
  if (g_ascii_strncasecmp(name, PROXY_PREFIX, strlen(PROXY_PREFIX)) == 0)
    return set_proxy_limit(self, name + strlen(PROXY_PREFIX), value, error);
  return fail_unknown(name, error);
}

char *settings_get(const Settings *self, const char *name) {
  return value_as_text(self, declaration_of(name));
}

Settings *settings_new(void) {
  Settings *self = g_new0(Settings, 1);
  self->scopes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, scope_free);
  self->proxy_limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, proxy_limits_free);
  self->origins = origins_new();
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    if (setting->initial != NULL)
      value_store(self, setting, setting->initial, NULL);
  return self;
}

void settings_free(Settings *self) {
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    if (setting->kind == TEXT)
      g_free(G_STRUCT_MEMBER(char *, self, setting->offset));
  g_hash_table_unref(self->scopes);
  g_hash_table_unref(self->proxy_limits);
  g_hash_table_unref(self->origins);
  g_free(self);
}
