#include "warehouse/s3/s3_write.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/s3/s3_listing.h"
#include "warehouse/s3/s3_request.h"

void s3_add_chosen_encryption(GHashTable *headers, const S3Bucket *bucket) {
  static const char *const methods[] = {
      [SSE_S3] = "AES256", [SSE_KMS] = "aws:kms", [SSE_DOUBLE_KMS] = "aws:kms:dsse"};
  const BucketSettings *chosen = &bucket->choice.chosen;
  if (methods[chosen->encryption] == NULL)
    return;
  text_map_set(headers, SSE, methods[chosen->encryption]);
  if (chosen->encryption != SSE_S3)
    text_map_set(headers, SSE_KEY, chosen->kms_key);
}

gboolean s3_put_marker(const Location *place, const char *key, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  g_autoptr(GHashTable) headers = text_map_new();
  if (!s3_bucket_find(&bucket, place, error))
    return FALSE;
  text_map_set(headers, "content-type", "application/octet-stream");
  s3_add_chosen_encryption(headers, &bucket);
  return s3_send_plain(
      &(S3Request){.method = "PUT", .bucket = place, .key = key, .headers = headers}, error);
}

const char *s3_key_of_file(const Location *file) {
  const char *spelled = file->spelled_path;
  return s3_key_in(strstr(spelled, "//") != NULL && !g_str_has_suffix(spelled, "/") ? spelled
                                                                                    : file->path);
}

/* Google knows If-None-Match only for reading. Buckets with Object Lock insist on the MD5. */
static GHashTable *headers_for_new(const S3Bucket *bucket, GBytes *content) {
  GHashTable *headers = text_map_new();
  g_autofree char *digest =
      s3_md5_in_base64(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
  text_map_set(headers, "content-type", "application/octet-stream");
  text_map_set(headers, "content-md5", digest);
  if (bucket->is_google)
    text_map_set(headers, GOOGLE_CONDITION, "0");
  else
    text_map_set(headers, "if-none-match", "*");
  s3_add_chosen_encryption(headers, bucket);
  return headers;
}

typedef struct {
  const guint8 *rest;
  gsize left;
  gboolean differs;
} Comparison;

static gboolean compare(const guint8 *bytes, gsize size, gpointer comparison, GError **error) {
  Comparison *self = comparison;
  self->differs = size > self->left || memcmp(bytes, self->rest, size) != 0;
  if (self->differs)
    return FALSE;
  self->rest += size;
  self->left -= size;
  return TRUE;
}

static gboolean refuse_taken(const S3Request *put, GError **error) {
  return fail(error, ERROR_ALREADY_EXISTS, "%s exists already in %s", put->key,
              put->bucket->authority);
}

/* An attempt whose reply was lost may have made the object, and libcurl repeats some unasked. Only
 * the bytes can tell, since an encrypted object's ETag is no digest. */
static gboolean check_own(const S3Request *put, GError **error) {
  Comparison comparison = {0};
  comparison.rest = g_bytes_get_data(put->content, &comparison.left);
  g_auto(HttpTransfer) transfer = {.consume = compare, .data = &comparison};
  if (!s3_send(&(S3Request){.method = "GET", .bucket = put->bucket, .key = put->key}, &transfer,
               error))
    return error_recast(error, ERROR_FILE_MISSING, ERROR_STORAGE);
  return (!comparison.differs && comparison.left == 0) || refuse_taken(put, error);
}

/* For a server that has no conditional writes. */
static gboolean look_and_put(const S3Request *put, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (s3_send_plain(&(S3Request){.method = "HEAD", .bucket = put->bucket, .key = put->key},
                    &failure))
    return refuse_taken(put, error);
  if (!error_is(failure, ERROR_FILE_MISSING))
    return fail(error, failure->code, "%s", failure->message);
  text_map_set(put->headers, "if-none-match", NULL);
  return s3_send_plain(put, error);
}

gboolean s3_write_new(const Location *file, GBytes *content, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  if (!s3_bucket_find(&bucket, file, error))
    return FALSE;
  g_autoptr(GHashTable) headers = headers_for_new(&bucket, content);
  const S3Request put = {"PUT", file, s3_key_of_file(file), .headers = headers, .content = content};
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GError) failure = NULL;
  if (s3_send(&put, &transfer, &failure))
    return TRUE;
  if (transfer.status == 412)
    return check_own(&put, error);
  if (transfer.status == 501)
    return look_and_put(&put, error);
  return fail(error, ERROR_STORAGE, "%s", failure->message);
}
