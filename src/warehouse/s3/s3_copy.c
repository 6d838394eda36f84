#include "warehouse/s3/s3_copy.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/parallel.h"
#include "warehouse/s3/s3_bucket.h"
#include "warehouse/s3/s3_listing.h"
#include "warehouse/s3/s3_reply.h"
#include "warehouse/s3/s3_request.h"
#include "warehouse/s3/s3_write.h"

enum { MOST_PARTS = 10000, PARTS_AT_ONCE = 4 };

typedef struct {
  const Location *place;
  const S3Bucket *bucket;
  const char *from;
  const char *to;
  gint64 size;
  /* The original's headers. */
  GHashTable *original;
} Copy;

static void pass_on(GHashTable *headers, const Copy *self, const char *name) {
  text_map_set(headers, name, text_map_get(self->original, name));
}

/* What S3 leaves behind even in a plain copy. An original's key wins over the settings, as in
 * Hadoop, since it decides who can read the file. */
static GHashTable *headers_for_any_copy(const Copy *self) {
  GHashTable *headers = text_map_new();
  pass_on(headers, self, SSE);
  pass_on(headers, self, SSE_KEY);
  pass_on(headers, self, SSE "-bucket-key-enabled");
  pass_on(headers, self, "x-amz-storage-class");
  if (text_map_get(headers, SSE_KEY) == NULL)
    s3_add_chosen_encryption(headers, self->bucket);
  else if (text_map_get(headers, SSE) == NULL)
    text_map_set(headers, SSE, "aws:kms");
  return headers;
}

static void add_source(GHashTable *headers, const Copy *self) {
  g_autofree char *whole = g_strconcat("/", self->bucket->name, "/", self->from, NULL);
  g_hash_table_insert(headers, g_strdup("x-amz-copy-source"),
                      g_uri_escape_string(whole, "/", FALSE));
}

static gboolean copy_at_once(const Copy *self, GError **error) {
  g_autoptr(GHashTable) headers = headers_for_any_copy(self);
  add_source(headers, self);
  return s3_send_plain(&(S3Request){"PUT", self->place, self->to, NULL, headers, NULL,
                                    "CopyObjectResult", .size = self->size},
                       error);
}

/* Client-side encryption keeps its key among the user's metadata. */
static void take_metadata(gpointer name, gpointer value, gpointer headers) {
  static const char *const standard[] = {"cache-control",
                                         "content-disposition",
                                         "content-encoding",
                                         "content-language",
                                         "content-type",
                                         "expires",
                                         NULL};
  if (g_str_has_prefix(name, "x-amz-meta-") || g_strv_contains(standard, name))
    text_map_set(headers, name, value);
}

static gboolean add_tags(GHashTable *headers, const Copy *self, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  if (text_equal(text_or(text_map_get(self->original, "x-amz-tagging-count"), "0"), "0"))
    return TRUE;
  if (!s3_send(&(S3Request){"GET", self->place, self->from, .query = S3_PAIRS("tagging", "")},
               &transfer, error))
    return FALSE;
  g_autoptr(GPtrArray) names = s3_reply_texts(transfer.body, "TagSet/Tag/Key");
  g_autoptr(GPtrArray) values = s3_reply_texts(transfer.body, "TagSet/Tag/Value");
  g_autoptr(GString) tags = g_string_new(NULL);
  if (names->len != values->len)
    return fail(error, ERROR_STORAGE, "the tags of %s cannot be read", self->from);
  for (guint index = 0; index < names->len; index++) {
    g_string_append_uri_escaped(g_string_append(tags, index > 0 ? "&" : ""), names->pdata[index],
                                NULL, FALSE);
    g_string_append_uri_escaped(g_string_append_c(tags, '='), values->pdata[index], NULL, FALSE);
  }
  text_map_set(headers, "x-amz-tagging", tags->str);
  return TRUE;
}

/* An upload starts as a new object, with nothing of the original's. */
static char *begin_upload(const Copy *self, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GHashTable) headers = headers_for_any_copy(self);
  g_hash_table_foreach(self->original, take_metadata, headers);
  if (!add_tags(headers, self, error) ||
      !s3_send(
          &(S3Request){"POST", self->place, self->to, S3_PAIRS("uploads", ""), .headers = headers},
          &transfer, error))
    return NULL;
  char *id = s3_reply_text(transfer.body, "UploadId");
  return id != NULL ? id : fail_null(error, ERROR_STORAGE, "S3 gave no id for an upload");
}

typedef struct {
  const Copy *copy;
  const char *id;
  gint64 part_size;
  /* The ETag of each part. */
  char **tags;
} Upload;

/* The condition keeps an original that is replaced meanwhile from giving parts of both. */
static gboolean copy_part(guint index, gpointer upload, GError **error) {
  const Upload *self = upload;
  const gint64 start = index * self->part_size;
  g_autofree char *number = g_strdup_printf("%u", index + 1);
  g_autofree char *range = g_strdup_printf("bytes=%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, start,
                                           MIN(start + self->part_size, self->copy->size) - 1);
  g_autoptr(GHashTable) headers = text_map_new();
  add_source(headers, self->copy);
  text_map_set(headers, "x-amz-copy-source-range", range);
  text_map_set(headers, "x-amz-copy-source-if-match", text_map_get(self->copy->original, "etag"));
  g_auto(HttpTransfer) transfer = {0};
  if (!s3_send(&(S3Request){"PUT", self->copy->place, self->copy->to,
                            S3_PAIRS("partNumber", number, "uploadId", self->id), headers, NULL,
                            "CopyPartResult", .size = self->part_size},
               &transfer, error))
    return FALSE;
  self->tags[index] = s3_reply_text(transfer.body, "ETag");
  return TRUE;
}

static gboolean has_arrived(const Copy *self) {
  g_auto(HttpTransfer) transfer = {0};
  return s3_send(&(S3Request){.method = "HEAD", .bucket = self->place, .key = self->to}, &transfer,
                 NULL) &&
         transfer.length == self->size;
}

/* If a reply was lost, the upload is unknown to the next attempt, because it was completed. */
static gboolean complete_upload(const Upload *self, GError **error) {
  g_autoptr(GString) body = g_string_new("<CompleteMultipartUpload>");
  for (guint index = 0; self->tags[index] != NULL; index++) {
    g_autofree char *element = g_markup_printf_escaped(
        "<Part><PartNumber>%u</PartNumber><ETag>%s</ETag></Part>", index + 1, self->tags[index]);
    g_string_append(body, element);
  }
  g_string_append(body, "</CompleteMultipartUpload>");
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GError) failure = NULL;
  return s3_send(&(S3Request){"POST", self->copy->place, self->copy->to,
                              S3_PAIRS("uploadId", self->id), NULL, body->str,
                              "CompleteMultipartUploadResult", .size = self->copy->size},
                 &transfer, &failure) ||
         (transfer.status == 404 && has_arrived(self->copy)) ||
         fail(error, ERROR_STORAGE, "%s", failure->message);
}

static gboolean copy_in_parts(const Copy *self, GError **error) {
  const gint64 part_size = MAX(settings()->s3_largest_copy, self->size / MOST_PARTS + 1);
  const guint count = (guint)((self->size + part_size - 1) / part_size);
  g_autofree char *id = begin_upload(self, error);
  if (id == NULL)
    return FALSE;
  g_autofree char **tags = g_new0(char *, count + 1);
  Upload upload = {self, id, part_size, tags};
  const guint width = (guint)MIN(settings()->s3_parallel_requests, PARTS_AT_ONCE);
  const gboolean is_done =
      parallel_run(count, width, copy_part, &upload, error) && complete_upload(&upload, error);
  for (guint index = 0; index < count; index++)
    g_free(tags[index]);
  if (!is_done)
    s3_send_plain(&(S3Request){"DELETE", self->place, self->to, .query = S3_PAIRS("uploadId", id)},
                  NULL);
  return is_done;
}

/* An original that has gone is left for the copy to report. */
static gboolean copy_object(Copy self, GError **error) {
  g_auto(HttpTransfer) head = {0};
  g_autoptr(GError) failure = NULL;
  if (!s3_send(&(S3Request){.method = "HEAD", .bucket = self.place, .key = self.from}, &head,
               &failure) &&
      !error_is(failure, ERROR_FILE_MISSING))
    return fail(error, failure->code, "%s", failure->message);
  self.original = head.headers;
  if (failure == NULL && head.length > 0)
    self.size = head.length;
  return self.size > settings()->s3_largest_copy && !self.bucket->is_google
             ? copy_in_parts(&self, error)
             : copy_at_once(&self, error);
}

typedef struct {
  const Location *place;
  const S3Bucket *bucket;
  gsize old_prefix_length;
  const char *new_prefix;
  GPtrArray *copied;
  GMutex mutex;
  /* The page being copied. */
  const GArray *objects;
} Move;

static gboolean copy_listed(guint index, gpointer move, GError **error) {
  Move *self = move;
  const S3Object *object = &g_array_index(self->objects, S3Object, index);
  const char *name = object->key + self->old_prefix_length;
  g_autofree char *target = g_strconcat(self->new_prefix, name, NULL);
  g_mutex_lock(&self->mutex);
  g_ptr_array_add(self->copied, g_strdup(name));
  g_mutex_unlock(&self->mutex);
  if (object->size == 0 && g_str_has_suffix(object->key, "/"))
    return s3_put_marker(self->place, target, error);
  if (copy_object((Copy){self->place, self->bucket, object->key, target, object->size, NULL},
                  error))
    return TRUE;
  g_prefix_error(error, "%s: ", object->key);
  return error_recast(error, ERROR_FILE_MISSING, ERROR_STORAGE);
}

static gboolean copy_page(const GArray *objects, gpointer move, GError **error) {
  ((Move *)move)->objects = objects;
  return parallel_run(objects->len, (guint)settings()->s3_parallel_requests, copy_listed, move,
                      error);
}

gboolean s3_copy_tree(const Location *from, const Location *to, GPtrArray *copied, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  if (!s3_bucket_find(&bucket, from, error))
    return FALSE;
  g_autofree char *old_prefix = s3_prefix_of(from);
  g_autofree char *new_prefix = s3_prefix_of(to);
  Move move = {from, &bucket, strlen(old_prefix), new_prefix, .copied = copied};
  g_mutex_init(&move.mutex);
  const gboolean is_done = s3_list(from, copy_page, &move, error);
  g_mutex_clear(&move.mutex);
  return is_done;
}
