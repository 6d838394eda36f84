/* An issuer's public keys, and whether one of them made a signature. */
#pragma once

#include <cjose/jws.h>
#include <glib.h>

/* It never changes, and is reference counted. */
typedef struct KeySet KeySet;

/* Reads a JSON Web Key Set. Keys that are not for signatures, are weak or are of an unknown kind
 * are left out, as RFC 7517 asks. Fails with ERROR_DAMAGED. */
KeySet *key_set_parse(const char *bytes, gsize length, GError **error) G_GNUC_WARN_UNUSED_RESULT;
KeySet *key_set_ref(KeySet *self);
void key_set_unref(KeySet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeySet, key_set_unref)

gboolean key_set_is_empty(const KeySet *self);
#define KEY_SET_NEEDS "an RSA key of at least 2048 bits, or an EC key, for signatures"

/* Only those with public keys are known. */
gboolean key_set_knows_algorithm(const char *algorithm);

typedef enum {
  SIGNATURE_GOOD,
  /* The key that it names did not make it. */
  SIGNATURE_BAD,
  /* A newer set may have the key. */
  SIGNATURE_OF_UNKNOWN_KEY,
} SignatureVerdict;

SignatureVerdict key_set_verify(const KeySet *self, cjose_jws_t *signed_token);

/* Whether it is base64url with no padding. cjose aborts on some other text. */
gboolean jose_is_encoded(const char *text);
