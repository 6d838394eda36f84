#include "auth/bearer/token_file.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

#include <openssl/crypto.h>

/* The least length also catches most lines that are written the wrong way round. */
enum { SHORTEST_TOKEN = 16, DIGEST_SIZE = 32 };

/* Digests are compared, so that a token's length does not show either. */
typedef struct {
  guint8 digest[DIGEST_SIZE];
  char *user;
  guint line;
} Entry;

struct TokenFile {
  GArray *entries;
};

static void entry_clear(gpointer entry) {
  g_free(((Entry *)entry)->user);
}

void token_file_free(TokenFile *self) {
  g_array_unref(self->entries);
  g_free(self);
}

static void take_digest(const char *token, guint8 digest[DIGEST_SIZE]) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(checksum, (const guchar *)token, -1);
  g_checksum_get_digest(checksum, digest, &(gsize){DIGEST_SIZE});
}

static const Entry *find_entry(const TokenFile *self, const char *token) {
  guint8 digest[DIGEST_SIZE];
  take_digest(token, digest);
  const Entry *found = NULL;
  for (guint index = 0; index < self->entries->len; index++) {
    const Entry *entry = &g_array_index(self->entries, Entry, index);
    if (CRYPTO_memcmp(entry->digest, digest, DIGEST_SIZE) == 0)
      found = entry;
  }
  return found;
}

const char *token_file_user(const TokenFile *self, const char *token) {
  const Entry *entry = find_entry(self, token);
  return entry != NULL ? entry->user : NULL;
}

/* As in icelatch.conf, a comment begins a line or follows a space. */
static char *strip_comment(char *line) {
  for (char *at = line; *at != '\0'; at++)
    if ((*at == '#' || *at == ';') && (at == line || g_ascii_isspace(at[-1]))) {
      *at = '\0';
      break;
    }
  return text_strip(line);
}

static char *unquote(char *field) {
  char *text = text_strip(field);
  const size_t length = strlen(text);
  if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text)
    return text;
  text[length - 1] = '\0';
  return text_strip(text + 1);
}

static gboolean check_user(const char *user, GError **error) {
  return !g_regex_match_simple("^['‘]|[\"“”\\p{Cc}\\p{Cf}]", user, 0, 0) ||
         fail(error, ERROR_USAGE, "the user's name has a stray quote or an invisible character");
}

/* RFC 6750 allows no other characters in the header. */
static gboolean check_token(const char *token, GError **error) {
  if (!g_regex_match_simple("^[-._~+/A-Za-z0-9]+=*$", token, 0, 0))
    return fail(error, ERROR_USAGE,
                "a token may have only letters, digits and - . _ ~ + /, and = at its end");
  return strlen(token) >= SHORTEST_TOKEN ||
         fail(
             error, ERROR_USAGE,
             "the token, after the =, needs at least %d characters; `openssl rand -hex 32` makes one",
             SHORTEST_TOKEN);
}

static gboolean add_entry(TokenFile *self, const char *user, const char *token, guint line,
                          GError **error) {
  const Entry *earlier = find_entry(self, token);
  if (earlier != NULL)
    return text_equal(earlier->user, user) ||
           fail(error, ERROR_USAGE, "line %u gives the same token to another user", earlier->line);
  Entry entry = {.user = g_strdup(user), .line = line};
  take_digest(token, entry.digest);
  g_array_append_val(self->entries, entry);
  return TRUE;
}

static gboolean read_line(TokenFile *self, char *line, guint number, GError **error) {
  if (*line == '\0')
    return TRUE;
  char *rest = line + strcspn(line, "=");
  if (*rest == '=')
    *rest++ = '\0';
  const char *user = unquote(line);
  const char *token = unquote(rest);
  /* With no = of its own, a line may have been split at a token's padding. */
  if (*user == '\0' || token[strspn(token, "=")] == '\0')
    return fail(error, ERROR_USAGE, "expected USER = TOKEN, or a # comment");
  return check_user(user, error) && check_token(token, error) &&
         add_entry(self, user, token, number, error);
}

TokenFile *token_file_parse(const char *bytes, gsize length, GError **error) {
  g_autofree char *text = text_decode_file(bytes, length, error);
  if (text == NULL)
    return NULL;
  g_autoptr(TokenFile) self = g_new(TokenFile, 1);
  self->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_array_set_clear_func(self->entries, entry_clear);
  g_auto(GStrv) lines = g_regex_split_simple("\r*\n|\r", text, G_REGEX_RAW, 0);
  for (guint index = 0; lines[index] != NULL; index++)
    if (!read_line(self, strip_comment(text_strip(lines[index])), index + 1, error)) {
      g_prefix_error(error, "line %u: ", index + 1);
      return NULL;
    }
  return g_steal_pointer(&self);
}

TokenFile *token_file_load(const char *path, GError **error) {
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_autoptr(GError) failure = NULL;
  if (!g_file_get_contents(path, &bytes, &length, &failure))
    return fail_null(error, ERROR_USAGE, "cannot read rest.token-file: %s", failure->message);
  TokenFile *self = token_file_parse(bytes, length, error);
  if (self == NULL)
    g_prefix_error(error, "rest.token-file %s: ", path);
  /* It is no fault, or the last token could not be withdrawn. */
  else if (self->entries->len == 0)
    log_warning("rest.token-file %s has no tokens", path);
  return self;
}
