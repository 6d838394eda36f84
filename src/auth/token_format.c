#include "auth/token_format.h"

#include "base/error.h"
#include "wire/output.h"

#define TOKEN_KIND "HIVE_DELEGATION_TOKEN"

/* Hadoop's variable-length number: one byte, or a byte that gives the sign and the count of the
 * bytes that follow. */
enum { SMALLEST_IN_ONE_BYTE = -112, NEGATIVE_MARK = -120 };

static void put_number(GString *output, gint64 number) {
  if (number >= SMALLEST_IN_ONE_BYTE && number <= G_MAXINT8) {
    wire_put_byte(output, (guint8)number);
    return;
  }
  const guint64 magnitude = number < 0 ? ~(guint64)number : (guint64)number;
  int count = 1;
  while (count < 8 && magnitude >> (8 * count) != 0)
    count++;
  wire_put_byte(output, (guint8)((number < 0 ? NEGATIVE_MARK : SMALLEST_IN_ONE_BYTE) - count));
  while (count-- > 0)
    wire_put_byte(output, magnitude >> (8 * count) & 0xff);
}

static void put_bytes(GString *output, const char *bytes, gsize size) {
  put_number(output, (gint64)size);
  g_string_append_len(output, bytes, (gssize)size);
}

static void put_text(GString *output, const char *text) {
  put_bytes(output, text, strlen(text));
}

typedef struct {
  const char *next;
  const char *end;
} Cursor;

static Cursor cursor_at(const GString *bytes) {
  return (Cursor){bytes->str, bytes->str + bytes->len};
}

static gboolean take_unsigned(Cursor *cursor, int count, guint64 *number) {
  if (cursor->end - cursor->next < count)
    return FALSE;
  for (*number = 0; count > 0; count--)
    *number = *number << 8 | (guint8)*cursor->next++;
  return TRUE;
}

static gboolean take_number(Cursor *cursor, gint64 *number) {
  guint64 magnitude = 0;
  if (!take_unsigned(cursor, 1, &magnitude))
    return FALSE;
  const int first = magnitude > G_MAXINT8 ? (int)magnitude - 256 : (int)magnitude;
  *number = first;
  if (first >= SMALLEST_IN_ONE_BYTE)
    return TRUE;
  const gboolean is_negative = first < NEGATIVE_MARK;
  if (!take_unsigned(cursor, (is_negative ? NEGATIVE_MARK : SMALLEST_IN_ONE_BYTE) - first,
                     &magnitude))
    return FALSE;
  *number = (gint64)(is_negative ? ~magnitude : magnitude);
  return TRUE;
}

static gboolean take_bytes(Cursor *cursor, GString *bytes) {
  gint64 size = 0;
  if (!take_number(cursor, &size) || size < 0 || size > cursor->end - cursor->next)
    return FALSE;
  g_string_append_len(g_string_truncate(bytes, 0), cursor->next, size);
  cursor->next += size;
  return TRUE;
}

static gboolean take_text(Cursor *cursor, char **text) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  if (!take_bytes(cursor, bytes) || !g_utf8_validate_len(bytes->str, bytes->len, NULL))
    return FALSE;
  *text = g_strdup(bytes->str);
  return TRUE;
}

/* Never quotes it: it holds a password. */
static gboolean fail_malformed(GError **error) {
  return fail(error, ERROR_META, "This is not one of Hive's delegation tokens");
}

void token_claims_clear(TokenClaims *self) {
  g_free(self->owner);
  g_free(self->renewer);
  g_free(self->real_user);
}

/* It begins with a version, and ends with the id of a master key. No such key is needed here,
 * because the password is random and is stored. The id is chosen to fill a group of three bytes:
 * Hive 4 looks a token up by padded Base64 and earlier releases by unpadded, and so they agree. */
GString *token_identifier_encode(const TokenClaims *claims) {
  /* These take three bytes, two and one. */
  static const gint64 fillers[] = {1000, 200, 0};
  GString *identifier = g_string_new(NULL);
  wire_put_byte(identifier, 0);
  put_text(identifier, claims->owner);
  put_text(identifier, claims->renewer);
  put_text(identifier, claims->real_user);
  put_number(identifier, claims->issued_at);
  put_number(identifier, claims->last_moment);
  put_number(identifier, claims->sequence);
  put_number(identifier, fillers[identifier->len % 3]);
  return identifier;
}

gboolean token_identifier_decode(const GString *identifier, TokenClaims *claims, GError **error) {
  Cursor cursor = cursor_at(identifier);
  guint64 version = 0;
  gint64 key = 0;
  return (take_unsigned(&cursor, 1, &version) && version == 0 &&
          take_text(&cursor, &claims->owner) && take_text(&cursor, &claims->renewer) &&
          take_text(&cursor, &claims->real_user) && take_number(&cursor, &claims->issued_at) &&
          take_number(&cursor, &claims->last_moment) && take_number(&cursor, &claims->sequence) &&
          take_number(&cursor, &key) && cursor.next == cursor.end) ||
         fail_malformed(error);
}

char *token_encode(const GString *identifier, const GString *password) {
  g_autoptr(GString) token = g_string_new(NULL);
  put_bytes(token, identifier->str, identifier->len);
  put_bytes(token, password->str, password->len);
  put_text(token, TOKEN_KIND);
  /* The client fills in the service. */
  put_text(token, "");
  return token_base64(token);
}

gboolean token_decode(const char *text, GString *identifier, GString *password, GError **error) {
  g_autoptr(GString) token = token_unbase64(text);
  g_autofree char *kind = NULL;
  Cursor cursor = cursor_at(token);
  return (take_bytes(&cursor, identifier) && take_bytes(&cursor, password) &&
          take_text(&cursor, &kind) && strcmp(kind, TOKEN_KIND) == 0) ||
         fail_malformed(error);
}

char *token_record_encode(const GString *password, gint64 expires_at) {
  g_autoptr(GString) record = g_string_new(NULL);
  put_bytes(record, password->str, password->len);
  wire_put_i64(record, expires_at);
  return token_base64(record);
}

gboolean token_record_decode(const char *text, GString *password, gint64 *expires_at,
                             GError **error) {
  g_autoptr(GString) record = token_unbase64(text);
  Cursor cursor = cursor_at(record);
  return (take_bytes(&cursor, password) && password->len > 0 &&
          take_unsigned(&cursor, 8, (guint64 *)expires_at)) ||
         fail_malformed(error);
}

char *token_base64(const GString *bytes) {
  char *text = g_base64_encode((const guchar *)bytes->str, bytes->len);
  text[strcspn(text, "=")] = '\0';
  return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

GString *token_unbase64(const char *text) {
  g_autoptr(GString) usual = g_string_new(NULL);
  for (; text != NULL && *text != '\0'; text++)
    if (g_ascii_isalnum(*text) || strchr("+/-_", *text) != NULL)
      g_string_append_c(usual, (char)(*text == '-' ? '+' : *text == '_' ? '/' : *text));
  /* A lone last letter holds no whole byte. */
  g_string_truncate(usual, usual->len - (usual->len % 4 == 1));
  while (usual->len % 4 != 0)
    g_string_append_c(usual, '=');
  gsize size = 0;
  g_autofree guchar *bytes = g_base64_decode(usual->str, &size);
  return g_string_append_len(g_string_new(NULL), (const char *)bytes, (gssize)size);
}
