/* The input as each of a token's encodings, both as it is and in Base64. What decodes must come
 * back the same from its own encoding. */
#include "auth/token_format.h"
#include "fuzz.h"

static void check_claims_return(const TokenClaims *claims) {
  g_autoptr(GString) identifier = token_identifier_encode(claims);
  g_auto(TokenClaims) again = {0};
  g_assert_true(token_identifier_decode(identifier, &again, NULL));
  g_assert_cmpstr(again.owner, ==, claims->owner);
  g_assert_cmpstr(again.renewer, ==, claims->renewer);
  g_assert_cmpstr(again.real_user, ==, claims->real_user);
  g_assert_cmpint(again.issued_at, ==, claims->issued_at);
  g_assert_cmpint(again.last_moment, ==, claims->last_moment);
  g_assert_cmpint(again.sequence, ==, claims->sequence);
}

static void check_identifier(const GString *identifier) {
  g_autoptr(GError) error = NULL;
  g_auto(TokenClaims) claims = {0};
  const gboolean is_decoded = token_identifier_decode(identifier, &claims, &error);
  assert_outcome(is_decoded, error);
  if (!is_decoded)
    return;
  /* The owner goes into replies and logs. */
  g_assert_true(g_utf8_validate(claims.owner, -1, NULL));
  check_claims_return(&claims);
}

static void check_token(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) identifier = g_string_new(NULL);
  g_autoptr(GString) password = g_string_new(NULL);
  const gboolean is_decoded = token_decode(text, identifier, password, &error);
  assert_outcome(is_decoded, error);
  if (!is_decoded)
    return;
  check_identifier(identifier);
  g_autofree char *encoded = token_encode(identifier, password);
  g_autoptr(GString) identifier_again = g_string_new(NULL);
  g_autoptr(GString) password_again = g_string_new(NULL);
  g_assert_true(token_decode(encoded, identifier_again, password_again, NULL));
  g_assert_true(g_string_equal(identifier_again, identifier));
  g_assert_true(g_string_equal(password_again, password));
}

static void check_record(const char *text) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) password = g_string_new(NULL);
  gint64 expires_at = 0;
  const gboolean is_decoded = token_record_decode(text, password, &expires_at, &error);
  assert_outcome(is_decoded, error);
  if (!is_decoded)
    return;
  g_assert_cmpuint(password->len, >, 0);
  g_autofree char *encoded = token_record_encode(password, expires_at);
  g_autoptr(GString) password_again = g_string_new(NULL);
  gint64 expiry_again = 0;
  g_assert_true(token_record_decode(encoded, password_again, &expiry_again, NULL));
  g_assert_true(g_string_equal(password_again, password));
  g_assert_cmpint(expiry_again, ==, expires_at);
}

static char *checked_base64(const GString *bytes) {
  char *text = token_base64(bytes);
  g_assert_null(strpbrk(text, "+/="));
  g_autofree char *usual = g_base64_encode((const guchar *)bytes->str, bytes->len);
  g_autoptr(GString) from_own = token_unbase64(text);
  g_autoptr(GString) from_usual = token_unbase64(usual);
  g_assert_true(g_string_equal(from_own, bytes) && g_string_equal(from_usual, bytes));
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GString) input = g_string_new_len((const char *)bytes, (gssize)size);
  g_autofree char *encoded = checked_base64(input);
  check_identifier(input);
  check_token(input->str);
  check_token(encoded);
  check_record(input->str);
  check_record(encoded);
  return 0;
}
