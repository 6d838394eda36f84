#include "config/site/s3a_site.h"

#include "base/text.h"
#include "config/bucket_settings.h"

/* The keys under one prefix: "fs.s3a", or "fs.s3a.bucket.NAME". */
typedef struct {
  const Site *site;
  const char *prefix;
  BucketSettings *into;
} Scope;

/* The setting, after "s3." or "s3.bucket.NAME.", for which each key stands. */
static const struct {
  const char *key;
  const char *setting;
  gboolean signs_in;
} counterparts[] = {{"endpoint", "endpoint", FALSE},
                    {"endpoint.region", "region", FALSE},
                    {"path.style.access", "path-style", FALSE},
                    {"access.key", "access-key", TRUE},
                    {"secret.key", "secret-key", TRUE},
                    {"session.token", "session-token", TRUE},
                    {"encryption.key", "kms-key", FALSE},
                    {"server-side-encryption.key", "kms-key", FALSE}};

static const Property *property_under(const Scope *self, const char *prefix, const char *key) {
  g_autofree char *name = g_strconcat(prefix, ".", key, NULL);
  return properties_find(self->site->properties, name);
}

static const char *value_under(const Scope *self, const char *prefix, const char *key) {
  const Property *found = property_under(self, prefix, key);
  return found != NULL ? found->value : NULL;
}

static const char *value_of(const Scope *self, const char *key) {
  return value_under(self, self->prefix, key);
}

static char *setting_named(const Scope *self, const char *last_word) {
  return g_strconcat("s3", self->prefix + strlen(S3A_SCOPE), ".", last_word, NULL);
}

static gboolean has_own(const Scope *self, const char *last_word) {
  g_autofree char *setting = setting_named(self, last_word);
  return site_is_overridden(self->site, setting);
}

static gboolean is_overridden(const Scope *self, const char *key) {
  for (guint index = 0; index < G_N_ELEMENTS(counterparts); index++)
    if (text_equal(counterparts[index].key, key))
      return has_own(self, counterparts[index].setting) ||
             (counterparts[index].signs_in &&
              (has_own(self, "access-key") || has_own(self, "profile")));
  return FALSE;
}

static void warn(const Scope *self, const char *key, const char *fault) {
  if (!is_overridden(self, key))
    site_warn(self->site, property_under(self, self->prefix, key), "%s", fault);
}

static const char *resolved_value_of(const Scope *self, const char *key) {
  const Property *found = property_under(self, self->prefix, key);
  if (found == NULL || found->unset_variable == NULL)
    return value_of(self, key);
  if (!is_overridden(self, key))
    site_warn_of_variable(self->site, found, "is not honoured");
  return NULL;
}

static void note(const Scope *self, const char *last_word, const char *key, const char *value) {
  const Property *found = property_under(self, self->prefix, key);
  g_autofree char *setting = setting_named(self, last_word);
  if (found != NULL)
    origins_note(self->site->into, setting, text_or(value, found->value), site_origin(found));
}

static void store(char **field, const char *value) {
  g_free(*field);
  *field = g_strdup(value);
}

/* As in Hadoop, a word that is neither leaves the default. */
static AutomaticChoice choice_of(const Scope *self, const char *key) {
  const char *value = resolved_value_of(self, key);
  return text_equal_caseless(value, "true")    ? CHOICE_TRUE
         : text_equal_caseless(value, "false") ? CHOICE_FALSE
                                               : CHOICE_AUTO;
}

/* One with an unknown variable is kept, and refused when it is used: with none, the keys would go
 * to Amazon. */
static void apply_endpoint(const Scope *self) {
  store(&self->into->endpoint,
        text_or(resolved_value_of(self, "endpoint"), value_of(self, "endpoint")));
  store(&self->into->region, resolved_value_of(self, "endpoint.region"));
  self->into->uses_tls = choice_of(self, "connection.ssl.enabled");
  self->into->path_style = choice_of(self, "path.style.access");
}

/* A bucket may give one half of a pair, and take the other from the keys for all. */
static void apply_keys(const Scope *self) {
  static const char *const keys[] = {"access.key", "secret.key"};
  char **const fields[] = {&self->into->access_key, &self->into->secret_key};
  store(&self->into->session_token, resolved_value_of(self, "session.token"));
  if (value_of(self, keys[0]) == NULL && value_of(self, keys[1]) == NULL)
    return;
  for (guint index = 0; index < G_N_ELEMENTS(keys); index++)
    store(fields[index], value_of(self, keys[index]) != NULL
                             ? resolved_value_of(self, keys[index])
                             : value_under(self, S3A_SCOPE, keys[index]));
  if (self->into->access_key != NULL && self->into->secret_key == NULL &&
      value_of(self, keys[0]) != NULL && !has_own(self, "secret-key"))
    warn(
        self, keys[0],
        "has no secret key beside it, so it is passed over unless the settings have one for the same buckets");
}

/* Whether every class is one that is known to look elsewhere than in the file. */
static gboolean ignores_keys(const char *classes) {
  return g_regex_match_simple(
      "^([^,]*(Environment|Instance|WebIdentity|Container|Default|Profile)[^,.]*(,|$))+$", classes,
      G_REGEX_RAW, 0);
}

static void apply_provider(const Scope *self) {
  const char *key = "aws.credentials.provider";
  const char *classes = text_or(value_of(self, key), "");
  if (*classes != '\0')
    self->into->uses_own_keys = ignores_keys(classes) ? CHOICE_FALSE : CHOICE_TRUE;
  if (g_regex_match_simple("^[^,]*Anonymous[^,]*$", classes, G_REGEX_RAW, 0))
    self->into->credentials = CREDENTIALS_ANONYMOUS;
  else if (strstr(classes, "Instance") != NULL &&
           (self->into->access_key == NULL || ignores_keys(classes)))
    warn(self, key, "names the instance service, which is asked only with s3.credentials=instance");
  if (value_of(self, "assumed.role.arn") != NULL)
    warn(self, "assumed.role.arn",
         "is not honoured; give keys that need no role, or a web identity");
}

static Encryption encryption_named(const char *method) {
  static const char *const names[] = {
      [SSE_S3] = "AES256", [SSE_KMS] = "SSE-KMS", [SSE_DOUBLE_KMS] = "DSSE-KMS"};
  for (Encryption each = SSE_S3; each <= SSE_DOUBLE_KMS; each++)
    if (text_equal_caseless(method, names[each]))
      return each;
  return method != NULL ? SSE_OFF : SSE_AUTO;
}

static const char *method_key(const Scope *self, const char *prefix) {
  return value_under(self, prefix, "encryption.algorithm") != NULL
             ? "encryption.algorithm"
             : "server-side-encryption-algorithm";
}

static Encryption encryption_under(const Scope *self, const char *prefix) {
  return encryption_named(value_under(self, prefix, method_key(self, prefix)));
}

/* Under the other methods the key is a secret, which must not be sent as the name of one. */
static void apply_encryption(const Scope *self) {
  const Encryption own = self->into->encryption = encryption_under(self, self->prefix);
  if (own == SSE_OFF)
    warn(self, method_key(self, self->prefix),
         "is not honoured: only AES256, SSE-KMS and DSSE-KMS are");
  if ((own != SSE_AUTO ? own : encryption_under(self, S3A_SCOPE)) != SSE_OFF)
    store(&self->into->kms_key, text_or(resolved_value_of(self, "encryption.key"),
                                        resolved_value_of(self, "server-side-encryption.key")));
}

/* These keys lie under our own settings, and not in them, so `config show` is told apart. */
static void note_origins(const Scope *self) {
  for (guint index = 0; index < G_N_ELEMENTS(counterparts); index++) {
    const char *key = counterparts[index].key;
    const gboolean is_used = counterparts[index].signs_in
                                 ? self->into->uses_own_keys != CHOICE_FALSE
                             : g_str_has_suffix(key, ".key") ? self->into->kms_key != NULL
                                                             : TRUE;
    if (is_used && !is_overridden(self, key))
      note(self, counterparts[index].setting, key, NULL);
  }
  static const char *const methods[] = {"auto", "off", "sse-s3", "sse-kms", "dsse-kms"};
  note(self, "encryption", method_key(self, self->prefix), methods[self->into->encryption]);
  if (self->into->credentials == CREDENTIALS_ANONYMOUS)
    note(self, "credentials", "aws.credentials.provider", "anonymous");
}

static void apply_scope(const Scope *self) {
  apply_endpoint(self);
  apply_keys(self);
  apply_provider(self);
  apply_encryption(self);
  note_origins(self);
}

/* A bucket's name may have dots, so it is known by the key that follows it. */
static GList *find_prefixes(const Properties *properties) {
  g_autoptr(GRegex) honoured = g_regex_new(
      "^(fs\\.s3a(?:\\.bucket\\..+?)?)\\.(?:endpoint(?:\\.region)?|path\\.style\\.access|"
      "connection\\.ssl\\.enabled|(?:access|secret)\\.key|session\\.token|"
      "aws\\.credentials\\.provider|assumed\\.role\\.arn|encryption\\.(?:algorithm|key)|"
      "server-side-encryption(?:-algorithm|\\.key))$",
      G_REGEX_RAW, 0, NULL);
  g_autoptr(GHashTable) prefixes = text_map_new();
  g_autoptr(GPtrArray) names = properties_unread(properties, "^fs\\.s3a\\.");
  for (guint index = 0; index < names->len; index++) {
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(honoured, names->pdata[index], 0, &match))
      g_hash_table_insert(prefixes, g_match_info_fetch(match, 1), NULL);
  }
  GList *found = g_list_sort(g_hash_table_get_keys(prefixes), (GCompareFunc)g_strcmp0);
  g_hash_table_steal_all(prefixes);
  return found;
}

void s3a_site_apply(const Site *site) {
  GList *prefixes = find_prefixes(site->properties);
  for (GList *link = prefixes; link != NULL; link = link->next)
    apply_scope(&(Scope){site, link->data, settings_scope(site->into, link->data)});
  g_list_free_full(prefixes, g_free);
}
