#include "auth/bearer/key_source.h"

#include "auth/identities.h"
#include "base/error.h"
#include "base/text.h"
#include "warehouse/http_client.h"
#include "wire/tls.h"

#include <jansson.h>

/* Whoever could change the keys on their way could sign in as anybody. The URL is not quoted, as it
 * may hold a password. */
static gboolean check_url(const char *url, const char *name, GError **error) {
  g_autoptr(GUri) uri = g_uri_parse(text_or(url, ""), G_URI_FLAGS_ENCODED, NULL);
  const char *host = uri != NULL && g_uri_get_userinfo(uri) == NULL ? g_uri_get_host(uri) : NULL;
  const char *scheme = !text_is_empty(host) ? g_uri_get_scheme(uri) : NULL;
  return text_equal(scheme, "https") || (text_equal(scheme, "http") && host_is_loopback(host)) ||
         fail(error, ERROR_USAGE,
              "%s must be an https:// URL with no user in it; http:// is only for loopback", name);
}

static gboolean check_authorities(const char *path, GError **error) {
  g_autoptr(TlsCredentials) usable = tls_credentials_new(&(TlsFiles){.authority = path}, error);
  if (usable == NULL)
    g_prefix_error(error, "oidc.tls-ca: ");
  return usable != NULL;
}

gboolean key_source_init(KeySource *self, const Settings *chosen, GError **error) {
  *self = (KeySource){g_strdup(chosen->oidc_issuer), g_strdup(chosen->oidc_keys),
                      g_strdup(chosen->oidc_tls_ca)};
  if (self->tls_ca != NULL && !check_authorities(self->tls_ca, error))
    return FALSE;
  if (self->keys == NULL)
    return check_url(self->issuer, "without oidc.keys, oidc.issuer", error);
  return key_source_is_file(self) ||
         check_url(self->keys, "oidc.keys, unless it is a path,", error);
}

void key_source_clear(KeySource *self) {
  g_free(self->issuer);
  g_free(self->keys);
  g_free(self->tls_ca);
}

gboolean key_source_is_file(const KeySource *self) {
  return self->keys != NULL && strstr(self->keys, "://") == NULL;
}

static KeySet *read_file(const char *path, GError **error) {
  g_autofree char *bytes = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &bytes, &length, error))
    return NULL;
  g_autofree char *text = text_decode_file(bytes, length, error);
  KeySet *keys = text != NULL ? key_set_parse(text, strlen(text), error) : NULL;
  if (keys == NULL)
    g_prefix_error(error, "%s: ", path);
  return keys;
}

static gboolean get(const KeySource *self, const char *url, HttpTransfer *transfer,
                    GError **error) {
  transfer->authorities = text_or(self->tls_ca, HTTP_SYSTEM_AUTHORITIES);
  const HttpRequest request = {.method = "GET", .url = url, .is_slow = TRUE};
  if (http_exchange(transfer, &request, error))
    return transfer->status == 200 ||
           fail(error, ERROR_STORAGE, "%s: it answered with HTTP %ld", url, transfer->status);
  g_prefix_error(error, "%s: ", url);
  return FALSE;
}

/* Returns the URL of the keys. */
static char *discover(const KeySource *self, gint64 deadline, GError **error) {
  g_autofree char *url = g_strconcat(self->issuer, g_str_has_suffix(self->issuer, "/") ? "" : "/",
                                     ".well-known/openid-configuration", NULL);
  g_auto(HttpTransfer) transfer = {.deadline = deadline};
  if (!get(self, url, &transfer, error))
    return NULL;
  json_auto_t *document = json_loadb(transfer.body->str, transfer.body->len, 0, NULL);
  const char *issuer = NULL;
  const char *keys = NULL;
  if (json_unpack(document, "{ss ss}", "issuer", &issuer, "jwks_uri", &keys) != 0)
    return fail_null(error, ERROR_DAMAGED, "%s: it is not JSON with an issuer and a jwks_uri", url);
  if (!text_equal(issuer, self->issuer))
    return fail_null(error, ERROR_USAGE,
                     "the issuer calls itself '%.200s', but oidc.issuer is '%s'", issuer,
                     self->issuer);
  return check_url(keys, "the issuer's jwks_uri", error) ? g_strdup(keys) : NULL;
}

static gint64 max_age_of(const HttpTransfer *transfer) {
  const char *control = text_or(text_map_get(transfer->headers, "cache-control"), "");
  const char *directive = strstr(control, "max-age=");
  return directive != NULL ? g_ascii_strtoll(directive + strlen("max-age="), NULL, 10) : 0;
}

KeySet *key_source_read(const KeySource *self, gint64 deadline, gint64 *max_age, GError **error) {
  *max_age = 0;
  if (key_source_is_file(self))
    return read_file(self->keys, error);
  g_autofree char *url =
      self->keys != NULL ? g_strdup(self->keys) : discover(self, deadline, error);
  g_auto(HttpTransfer) transfer = {.deadline = deadline};
  if (url == NULL || !get(self, url, &transfer, error))
    return NULL;
  *max_age = max_age_of(&transfer);
  KeySet *keys = key_set_parse(transfer.body->str, transfer.body->len, error);
  if (keys == NULL)
    g_prefix_error(error, "%s: ", url);
  return keys;
}
