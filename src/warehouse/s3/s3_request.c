#include "warehouse/s3/s3_request.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/s3/keys/key_choice.h"
#include "warehouse/s3/s3_bucket.h"
#include "warehouse/s3/s3_reply.h"
#include "warehouse/s3/s3_signature.h"

enum { LARGEST_QUICK_COPY = 16 * 1024 * 1024 };

char *s3_md5_in_base64(gconstpointer bytes, gsize size) {
  guint8 digest[16];
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  g_checksum_update(sum, bytes, (gssize)size);
  g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
  return g_base64_encode(digest, sizeof digest);
}

/* libcurl takes "name:" to mean no such header, and "name;" for an empty one. */
static void add_line(gpointer name, gpointer value, gpointer lines) {
  g_ptr_array_add(lines, text_is_blank(value) ? g_strconcat(name, ";", NULL)
                                              : g_strconcat(name, ": ", value, NULL));
}

static GPtrArray *header_lines(const S3Request *request, const char *host, const S3Signed *target,
                               const S3Keys *keys) {
  g_autoptr(GHashTable) headers = text_map_new();
  text_map_set(headers, "host", host);
  if (request->body != NULL)
    text_map_set(headers, "content-type", "application/xml");
  if (request->headers != NULL)
    text_map_add_all(headers, request->headers);
  if (keys->access_key != NULL)
    s3_signature_add(headers, target, keys);
  GPtrArray *lines = text_list_new();
  g_hash_table_foreach(headers, add_line, lines);
  return lines;
}

static gboolean exchange(const S3Bucket *bucket, const S3Keys *keys, const S3Request *request,
                         HttpTransfer *transfer, GError **error) {
  /* The endpoint is known to be a URL. Its parts are taken as spelled, which GUri would not keep.
   */
  const char *authority = strstr(bucket->endpoint, "://") + 3;
  const int authority_length = (int)strcspn(authority, "/");
  const gboolean in_path = bucket->is_in_path;
  g_autofree char *host = g_strdup_printf("%s%s%.*s", in_path ? "" : bucket->name,
                                          in_path ? "" : ".", authority_length, authority);
  g_autofree char *plain_path =
      g_strconcat(authority + authority_length, in_path ? "/" : "", in_path ? bucket->name : "",
                  in_path && request->key == NULL ? "" : "/", request->key, NULL);
  g_autofree char *path = g_uri_escape_string(plain_path, "/", FALSE);
  g_autofree char *query = s3_signature_query(request->query);
  g_autofree char *url = g_strdup_printf("%.*s%s%s%s%s", (int)(authority - bucket->endpoint),
                                         bucket->endpoint, host, path, *query ? "?" : "", query);
  const S3Signed target = {request->method,
                           path,
                           query,
                           request->body,
                           bucket->region,
                           request->content,
                           text_map_get(request->headers, GOOGLE_CONDITION) != NULL};
  g_autoptr(GPtrArray) headers = header_lines(request, host, &target, keys);
  const gboolean is_slow = request->size > LARGEST_QUICK_COPY;
  return http_exchange(
      transfer,
      &(HttpRequest){request->method, url, headers, request->body, is_slow, request->content},
      error);
}

gboolean s3_code_may_pass(const char *code) {
  static const char *const codes[] = {"InternalError",
                                      "ServiceUnavailable",
                                      "SlowDown",
                                      "RequestTimeout",
                                      "OperationAborted",
                                      "PriorRequestNotComplete",
                                      "Throttling",
                                      "ThrottlingException",
                                      "KMS.ThrottlingException",
                                      "RequestLimitExceeded",
                                      "TooManyRequests",
                                      "ConditionalRequestConflict",
                                      NULL};
  return code != NULL && g_strv_contains(codes, code);
}

static gboolean check_result(const S3Request *request, const GString *reply, GError **error) {
  if (request->result == NULL)
    return TRUE;
  g_autofree char *tag = s3_reply_text(reply, "ETag");
  return (!text_is_empty(tag) && s3_reply_is(reply, request->result)) ||
         fail(error, ERROR_STORAGE_PASSING, "the reply has no whole %s with an ETag",
              request->result);
}

/* Only the code is passed on, because a message may quote the keys. */
static gboolean judge(const S3Request *request, const HttpTransfer *transfer, GError **error) {
  g_autofree char *code = s3_reply_text(transfer->body, "Code");
  const long status = transfer->status;
  if (status / 100 == 2 && code == NULL)
    return check_result(request, transfer->body, error);
  if (status == 404 && (text_equal(code, "NoSuchKey") || text_equal(request->method, "HEAD")))
    return fail(error, ERROR_FILE_MISSING, "there is no such file");
  const gboolean may_pass = (status >= 500 && status != 501) || status == 429 || status == 408 ||
                            status == 200 || s3_code_may_pass(code);
  return fail(error, may_pass ? ERROR_STORAGE_PASSING : ERROR_STORAGE, "HTTP %ld %.60s%s", status,
              text_or(code, ""),
              text_equal(code, "RequestTimeTooSkewed") ? " (check this machine's clock)"
              : status == 403 ? " (check the bucket's keys, and what they may do)"
              : status == 301 ? " (check s3.region)"
                              : "");
}

/* The reply to a HEAD has no body, and so no code. */
static gboolean blames_old_keys(const HttpTransfer *transfer) {
  static const char *const codes[] = {"ExpiredToken", "TokenRefreshRequired", "InvalidToken",
                                      "InvalidAccessKeyId", NULL};
  g_autofree char *code = s3_reply_text(transfer->body, "Code");
  return (transfer->status == 400 || transfer->status == 403) &&
         (code == NULL || g_strv_contains(codes, code));
}

typedef struct {
  const S3Request *request;
  HttpTransfer *transfer;
  /* Those that S3 last refused as out of date. */
  S3Keys refused;
  guint corrections;
} Sending;

/* A refusal may tell how to do better: with another region, or with renewed keys. */
static gboolean correct(Sending *self, const S3Bucket *bucket, const S3Keys *keys) {
  enum { MOST_CORRECTIONS = 3 };
  const HttpTransfer *transfer = self->transfer;
  if (++self->corrections > MOST_CORRECTIONS)
    return FALSE;
  if (s3_bucket_learn_region(bucket, text_map_get(transfer->headers, "x-amz-bucket-region")))
    return TRUE;
  if (keys->expires_at == 0 || !blames_old_keys(transfer) || s3_keys_equal(keys, &self->refused))
    return FALSE;
  s3_keys_assign(&self->refused, keys);
  return TRUE;
}

static gboolean attempt(Sending *self, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  g_auto(S3Keys) keys = {0};
  const KeyDemand demand = {&self->refused, http_transfer_limit(self->transfer)};
  if (!s3_bucket_find(&bucket, self->request->bucket, error) ||
      !key_choice_find(&bucket.choice, bucket.region, demand, &keys, error))
    return FALSE;
  const gboolean is_answered = exchange(&bucket, &keys, self->request, self->transfer, error);
  if (is_answered && judge(self->request, self->transfer, error))
    return TRUE;
  if (is_answered && error_is(*error, ERROR_STORAGE) && correct(self, &bucket, &keys))
    error_recast(error, ERROR_STORAGE, ERROR_STORAGE_PASSING);
  if (error_is(*error, ERROR_STORAGE) || error_is(*error, ERROR_STORAGE_PASSING))
    g_prefix_error(error, "S3 at %s: ", bucket.endpoint);
  return FALSE;
}

gboolean s3_send(const S3Request *request, HttpTransfer *transfer, GError **error) {
  Sending sending = {.request = request, .transfer = transfer};
  GError *failure = NULL;
  while (!attempt(&sending, &failure) && http_should_retry(transfer, &failure))
    continue;
  s3_keys_clear(&sending.refused);
  if (failure != NULL)
    g_propagate_error(error, failure);
  return failure == NULL;
}

gboolean s3_send_plain(const S3Request *request, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  return s3_send(request, &transfer, error);
}
