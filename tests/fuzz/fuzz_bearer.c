/* A token file, a key set, and an access token. A set is tried on made-up tokens, and a token
 * against a made-up set. Nothing that is made up may pass. */
#include "auth/bearer/access_token.h"
#include "auth/bearer/key_set.h"
#include "auth/bearer/token_file.h"
#include "fuzz.h"

/* The point is the curve's generator. */
static KeySet *made_up_keys(void) {
  g_autofree char *modulus = g_strnfill(344, 'x');
  g_autofree char *text = g_strdup_printf(
      "{\"keys\": [{\"kty\": \"RSA\", \"kid\": \"r\", \"e\": \"AQAB\", \"n\": \"%s\"},"
      "{\"kty\": \"EC\", \"crv\": \"P-256\", \"x\": \"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY\","
      "\"y\": \"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU\"}]}",
      modulus);
  return key_set_parse(text, strlen(text), NULL);
}

static void try_token(const KeySet *keys, const char *text) {
  g_auto(AccessToken) token = {0};
  g_autoptr(GError) error = NULL;
  const gboolean is_read = access_token_parse(&token, text, &error);
  assert_outcome(is_read, error);
  if (!is_read)
    return;
  g_assert_cmpint(key_set_verify(keys, token.signed_token), !=, SIGNATURE_GOOD);
  g_autofree char *user = access_token_check_claims(&token, "i", "a", 1000, &error)
                              ? access_token_user(&token, "email", &error)
                              : NULL;
  assert_outcome(user != NULL, error);
}

static void try_key_set(const char *bytes, size_t size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(KeySet) keys = key_set_parse(bytes, size, &error);
  assert_outcome(keys != NULL, error);
  if (keys == NULL)
    return;
  try_token(keys, "eyJhbGciOiJSUzI1NiJ9.e30.AAAA");
  try_token(keys, "eyJhbGciOiJQUzI1NiJ9.e30.AAAA");
  try_token(keys, "eyJhbGciOiJFUzI1NiJ9.e30.AAAA");
}

static void try_token_file(const char *bytes, size_t size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TokenFile) file = token_file_parse(bytes, size, &error);
  assert_outcome(file != NULL, error);
  g_assert_true(file == NULL || token_file_user(file, "") == NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static KeySet *keys;
  if (keys == NULL)
    keys = made_up_keys();
  g_autofree char *text = g_strndup(size > 0 ? (const char *)bytes : "", size);
  try_token_file(text, size);
  try_key_set(text, size);
  try_token(keys, text);
  return 0;
}
