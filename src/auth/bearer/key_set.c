#include "auth/bearer/key_set.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"

#include <jansson.h>
#include <openssl/err.h>

enum { FEWEST_RSA_BITS = 2048 };

typedef struct {
  const char *name;
  /* "RSA", or a curve. */
  const char *family;
} Algorithm;

static const Algorithm algorithms[] = {{"RS256", "RSA"},   {"RS384", "RSA"},   {"RS512", "RSA"},
                                       {"PS256", "RSA"},   {"PS384", "RSA"},   {"PS512", "RSA"},
                                       {"ES256", "P-256"}, {"ES384", "P-384"}, {"ES512", "P-521"}};

typedef struct {
  cjose_jwk_t *material;
  char *family;
  /* Either may be NULL. */
  char *id;
  char *algorithm;
} Key;

struct KeySet {
  GArray *keys;
};

static const char *family_of(const char *algorithm) {
  for (guint index = 0; index < G_N_ELEMENTS(algorithms); index++)
    if (text_equal(algorithms[index].name, algorithm))
      return algorithms[index].family;
  return NULL;
}

gboolean key_set_knows_algorithm(const char *algorithm) {
  return family_of(algorithm) != NULL;
}

gboolean jose_is_encoded(const char *text) {
  return text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_")] == '\0';
}

static gboolean is_for_signatures(const json_t *entry) {
  const json_t *operations = json_object_get(entry, "key_ops");
  gboolean verifies = operations == NULL;
  for (size_t index = 0; index < json_array_size(operations); index++)
    verifies |= text_equal(json_string_value(json_array_get(operations, index)), "verify");
  return verifies && text_equal(text_or(member_text(entry, "use"), "sig"), "sig");
}

/* Some issuers pad their numbers. */
static json_t *number_in(const json_t *entry, const char *name) {
  const char *padded = text_or(member_text(entry, name), "");
  g_autofree char *number = g_strndup(padded, strcspn(padded, "="));
  return *number != '\0' && jose_is_encoded(number) ? json_string(number) : NULL;
}

/* NULL if anything is missing. */
static json_t *public_part(const json_t *entry) {
  if (text_equal(member_text(entry, "kty"), "RSA"))
    return json_pack("{ss so so}", "kty", "RSA", "n", number_in(entry, "n"), "e",
                     number_in(entry, "e"));
  if (text_equal(member_text(entry, "kty"), "EC"))
    return json_pack("{ss ss so so}", "kty", "EC", "crv", member_text(entry, "crv"), "x",
                     number_in(entry, "x"), "y", number_in(entry, "y"));
  return NULL;
}

static void add_key(KeySet *self, const json_t *entry) {
  json_auto_t *part = is_for_signatures(entry) ? public_part(entry) : NULL;
  cjose_jwk_t *material = part != NULL ? cjose_jwk_import_json(part, NULL) : NULL;
  if (material == NULL)
    return;
  const char *curve = member_text(part, "crv");
  if (curve == NULL && cjose_jwk_get_keysize(material, NULL) < FEWEST_RSA_BITS) {
    cjose_jwk_release(material);
    return;
  }
  const Key key = {material, g_strdup(text_or(curve, "RSA")), g_strdup(member_text(entry, "kid")),
                   g_strdup(member_text(entry, "alg"))};
  g_array_append_val(self->keys, key);
}

static void key_clear(gpointer key) {
  Key *self = key;
  cjose_jwk_release(self->material);
  g_free(self->family);
  g_free(self->id);
  g_free(self->algorithm);
}

KeySet *key_set_parse(const char *bytes, gsize length, GError **error) {
  json_auto_t *document = json_loadb(bytes, length, JSON_DECODE_INT_AS_REAL, NULL);
  const json_t *entries = json_object_get(document, "keys");
  if (!json_is_array(entries))
    return fail_null(error, ERROR_DAMAGED, "it is not a JSON Web Key Set, like {\"keys\": [...]}");
  KeySet *self = g_atomic_rc_box_new(KeySet);
  self->keys = g_array_new(FALSE, FALSE, sizeof(Key));
  g_array_set_clear_func(self->keys, key_clear);
  for (size_t index = 0; index < json_array_size(entries); index++)
    add_key(self, json_array_get(entries, index));
  ERR_clear_error();
  return self;
}

KeySet *key_set_ref(KeySet *self) {
  return g_atomic_rc_box_acquire(self);
}

static void key_set_clear(gpointer self) {
  g_array_unref(((KeySet *)self)->keys);
}

void key_set_unref(KeySet *self) {
  g_atomic_rc_box_release_full(self, key_set_clear);
}

gboolean key_set_is_empty(const KeySet *self) {
  return self->keys->len == 0;
}

static gboolean has_signed(const Key *self, cjose_jws_t *signed_token) {
  const char *algorithm = member_text(cjose_jws_get_protected(signed_token), "alg");
  if (!text_equal(self->family, family_of(algorithm)) ||
      !text_equal(text_or(self->algorithm, algorithm), algorithm))
    return FALSE;
  const gboolean is_good = cjose_jws_verify(signed_token, self->material, NULL);
  /* This thread's next TLS call, to the database, would take what is left there for its own. */
  ERR_clear_error();
  return is_good;
}

SignatureVerdict key_set_verify(const KeySet *self, cjose_jws_t *signed_token) {
  const char *id = member_text(cjose_jws_get_protected(signed_token), "kid");
  SignatureVerdict verdict = SIGNATURE_OF_UNKNOWN_KEY;
  for (guint index = 0; index < self->keys->len; index++) {
    const Key *key = &g_array_index(self->keys, Key, index);
    const gboolean is_named = id != NULL && text_equal(key->id, id);
    if ((is_named || id == NULL || key->id == NULL) && has_signed(key, signed_token))
      return SIGNATURE_GOOD;
    if (is_named)
      verdict = SIGNATURE_BAD;
  }
  return verdict;
}
