#include "warehouse/s3/s3_signature.h"

#include "base/text.h"

enum { DIGEST_SIZE = 32 };

typedef struct {
  const char *name;
  const char *scope_end;
  const char *date_header;
  const char *digest_header;
} Spelling;

static const Spelling amazons = {"AWS4", "s3/aws4_request", "x-amz-date", "x-amz-content-sha256"};
static const Spelling googles = {"GOOG4", "storage/goog4_request", "x-goog-date",
                                 "x-goog-content-sha256"};

static const Spelling *spelling_of(const S3Signed *request) {
  return request->is_googles ? &googles : &amazons;
}

static GList *sorted_names(GHashTable *map) {
  return g_list_sort(g_hash_table_get_keys(map), (GCompareFunc)g_strcmp0);
}

char *s3_signature_query(const char *const *pairs) {
  g_autoptr(GHashTable) values = text_map_new();
  for (; pairs != NULL && *pairs != NULL; pairs += 2)
    text_map_set(values, pairs[0], pairs[1]);
  g_autoptr(GList) names = sorted_names(values);
  GString *query = g_string_new(NULL);
  for (const GList *name = names; name != NULL; name = name->next) {
    g_string_append_printf(query, "%s%s=", name == names ? "" : "&", (char *)name->data);
    g_string_append_uri_escaped(query, text_map_get(values, name->data), NULL, FALSE);
  }
  return g_string_free(query, FALSE);
}

/* A value is signed trimmed, and with each run of spaces as one. */
static void append_header(GString *lines, const char *name, const char *value) {
  g_auto(GStrv) words = g_strsplit_set(value, " \t", -1);
  g_string_append_printf(lines, "%s:", name);
  const gsize start = lines->len;
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      g_string_append_printf(lines, "%s%s", lines->len > start ? " " : "", *word);
  g_string_append_c(lines, '\n');
}

/* `signed_names` gets the headers' names. */
static char *canonical_digest(GHashTable *headers, const S3Signed *request, GString *signed_names) {
  g_autoptr(GList) names = sorted_names(headers);
  g_autoptr(GString) lines = g_string_new(NULL);
  for (const GList *name = names; name != NULL; name = name->next) {
    append_header(lines, name->data, text_map_get(headers, name->data));
    g_string_append_printf(signed_names, "%s%s", name == names ? "" : ";", (char *)name->data);
  }
  g_autofree char *canonical =
      g_strjoin("\n", request->method, request->path, request->query, lines->str, signed_names->str,
                text_map_get(headers, spelling_of(request)->digest_header), NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical, -1);
}

/* Each part of the scope signs the key for the next. */
static char *sign(const Spelling *spelling, const S3Keys *keys, const char *scope,
                  const char *text) {
  g_autofree char *secret = g_strconcat(spelling->name, keys->secret_key, NULL);
  g_auto(GStrv) parts = g_strsplit(scope, "/", -1);
  guint8 key[DIGEST_SIZE];
  for (char **part = parts; *part != NULL; part++) {
    g_autoptr(GHmac) step = part == parts
                                ? g_hmac_new(G_CHECKSUM_SHA256, (guint8 *)secret, strlen(secret))
                                : g_hmac_new(G_CHECKSUM_SHA256, key, sizeof key);
    g_hmac_update(step, (guint8 *)*part, -1);
    g_hmac_get_digest(step, key, &(gsize){sizeof key});
  }
  return g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, sizeof key, text, -1);
}

void s3_signature_add(GHashTable *headers, const S3Signed *request, const S3Keys *keys) {
  const Spelling *spelling = spelling_of(request);
  g_autofree char *algorithm = g_strconcat(spelling->name, "-HMAC-SHA256", NULL);
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
  g_autofree char *scope =
      g_strdup_printf("%.8s/%s/%s", time, request->region, spelling->scope_end);
  g_autofree char *body_digest =
      request->content != NULL
          ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, request->content)
          : g_compute_checksum_for_string(G_CHECKSUM_SHA256, text_or(request->body, ""), -1);
  text_map_set(headers, spelling->date_header, time);
  text_map_set(headers, spelling->digest_header, body_digest);
  if (!text_is_empty(keys->session_token))
    text_map_set(headers, "x-amz-security-token", keys->session_token);
  g_autoptr(GString) names = g_string_new(NULL);
  g_autofree char *digest = canonical_digest(headers, request, names);
  g_autofree char *text = g_strjoin("\n", algorithm, time, scope, digest, NULL);
  g_autofree char *signature = sign(spelling, keys, scope, text);
  g_autofree char *value =
      g_strdup_printf("%s Credential=%s/%s, SignedHeaders=%s, Signature=%s", algorithm,
                      keys->access_key, scope, names->str, signature);
  text_map_set(headers, "authorization", value);
}
