#include "auth/bearer/access_token.h"

#include "auth/bearer/key_set.h"
#include "base/error.h"
#include "base/member.h"
#include "base/text.h"

/* For the difference between the issuer's clock and ours. */
enum { LEEWAY_SECONDS = 30 };

#define refuse(error, ...) fail(error, ERROR_NOT_SIGNED_IN, __VA_ARGS__)

void access_token_clear(AccessToken *self) {
  g_clear_pointer(&self->signed_token, cjose_jws_release);
  g_clear_pointer(&self->claims, json_decref);
}

static gboolean has_three_encoded_parts(const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, ".", 3);
  return g_strv_length(parts) == 3 && jose_is_encoded(parts[0]) && jose_is_encoded(parts[1]) &&
         jose_is_encoded(parts[2]);
}

/* Keys and URLs in the header (jwk, jku, x5c, x5u) are never read. */
static gboolean check_header(cjose_jws_t *signed_token, GError **error) {
  const json_t *header = signed_token != NULL ? cjose_jws_get_protected(signed_token) : NULL;
  if (!key_set_knows_algorithm(member_text(header, "alg")))
    return refuse(error, "The token is not a JWT signed with an RS, PS or ES algorithm");
  return json_object_get(header, "crit") == NULL ||
         refuse(error, "The token's header demands an extension (crit)");
}

gboolean access_token_parse(AccessToken *self, const char *text, GError **error) {
  if (!has_three_encoded_parts(text))
    return refuse(error, "The bearer token is not known, and is not a signed JWT");
  self->signed_token = cjose_jws_import(text, strlen(text), NULL);
  if (!check_header(self->signed_token, error))
    return FALSE;
  uint8_t *payload = NULL;
  size_t length = 0;
  if (cjose_jws_get_plaintext(self->signed_token, &payload, &length, NULL))
    self->claims = json_loadb((const char *)payload, length,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
  return json_is_object(self->claims) || refuse(error, "The token's claims cannot be read");
}

static gboolean is_or_lists(const json_t *claim, const char *wanted) {
  for (size_t index = 0; index < json_array_size(claim); index++)
    if (text_equal(json_string_value(json_array_get(claim, index)), wanted))
      return TRUE;
  return text_equal(json_string_value(claim), wanted);
}

static gboolean check_times(const json_t *claims, double now, GError **error) {
  const json_t *end = json_object_get(claims, "exp");
  const json_t *start = json_object_get(claims, "nbf");
  if (!json_is_number(end))
    return refuse(error, "The token has no time of expiry (exp)");
  if (json_number_value(end) <= now - LEEWAY_SECONDS)
    return refuse(error, "The token has expired");
  return start == NULL ||
         (json_is_number(start) && json_number_value(start) <= now + LEEWAY_SECONDS) ||
         refuse(error, "The token is not valid yet (nbf)");
}

gboolean access_token_check_claims(const AccessToken *self, const char *issuer,
                                   const char *audience, gint64 now, GError **error) {
  if (!text_equal(member_text(self->claims, "iss"), issuer))
    return refuse(error, "The token's issuer (iss) is not oidc.issuer");
  if (!is_or_lists(json_object_get(self->claims, "aud"), audience))
    return refuse(error, "The token's audience (aud) does not include oidc.audience");
  return check_times(self->claims, (double)now, error);
}

/* With many issuers, users may type any address into their own profile. */
static gboolean is_email_unverified(const json_t *claims) {
  const json_t *mark = json_object_get(claims, "email_verified");
  return mark != NULL && !json_is_true(mark) && !text_is_true(json_string_value(mark));
}

char *access_token_user(const AccessToken *self, const char *claim, GError **error) {
  const char *user = member_text(self->claims, claim);
  if (text_is_blank(user))
    return fail_null(error, ERROR_NOT_SIGNED_IN,
                     "The token names no user in its claim %s (oidc.user-claim)", claim);
  if (text_equal(claim, "email") && is_email_unverified(self->claims))
    return fail_null(error, ERROR_NOT_SIGNED_IN, "The token's email is not verified");
  return g_strdup(user);
}

/* A claim's own name may have dots, as a URL has, and so may a client's under resource_access. */
static const json_t *find_claim(const json_t *claims, const char *path) {
  const json_t *found = json_object_get(claims, path);
  for (const char *dot = strchr(path, '.'); found == NULL && dot != NULL;
       dot = strchr(dot + 1, '.')) {
    g_autofree char *outer = g_strndup(path, dot - path);
    const json_t *inner = json_object_get(claims, outer);
    found = json_is_object(inner) ? find_claim(inner, dot + 1) : NULL;
  }
  return found;
}

/* Keycloak gives a group's path. Only its first slash is optional, since /guests/admins is not
 * /admins. */
static void add_group(GStrvBuilder *groups, const json_t *value) {
  const char *name = json_string_value(value);
  if (text_is_empty(name))
    return;
  g_strv_builder_add(groups, name);
  if (*name == '/')
    g_strv_builder_add(groups, name + 1);
}

char **access_token_groups(const AccessToken *self, const char *claim) {
  g_autoptr(GStrvBuilder) groups = g_strv_builder_new();
  const json_t *value = find_claim(self->claims, claim);
  add_group(groups, value);
  for (size_t index = 0; index < json_array_size(value); index++)
    add_group(groups, json_array_get(value, index));
  return g_strv_builder_end(groups);
}
