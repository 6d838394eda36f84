#include "warehouse/s3/s3_delete.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/parallel.h"
#include "warehouse/s3/s3_bucket.h"
#include "warehouse/s3/s3_listing.h"
#include "warehouse/s3/s3_reply.h"
#include "warehouse/s3/s3_request.h"
#include "warehouse/s3/s3_write.h"

enum { MOST_KEYS_PER_BATCH = 1000 };

typedef struct {
  const Location *bucket;
  /* The first key that S3 would not delete. */
  GError *refusal;
} Purge;

static void keep_first_refusal(Purge *self, GError *refusal) {
  if (!g_atomic_pointer_compare_and_exchange(&self->refusal, NULL, refusal))
    g_error_free(refusal);
}

static void note_refusal(Purge *self, const char *key, const char *reason) {
  keep_first_refusal(
      self, g_error_new(ICELATCH_ERROR, ERROR_STORAGE, "S3 did not delete %s: %s", key, reason));
}

static gboolean send_batch(const Purge *self, const GPtrArray *keys, HttpTransfer *transfer,
                           GError **error) {
  g_autoptr(GString) body = g_string_new("<Delete><Quiet>true</Quiet>");
  for (guint index = 0; index < keys->len; index++) {
    g_autofree char *element =
        g_markup_printf_escaped("<Object><Key>%s</Key></Object>", (char *)keys->pdata[index]);
    g_string_append(body, element);
  }
  g_string_append(body, "</Delete>");
  /* A parser would read it as a line feed, which names another key. */
  g_string_replace(body, "\r", "&#13;", 0);
  g_autoptr(GHashTable) headers = text_map_new();
  g_hash_table_insert(headers, g_strdup("content-md5"), s3_md5_in_base64(body->str, body->len));
  return s3_send(
      &(S3Request){"POST", self->bucket, NULL, S3_PAIRS("delete", ""), headers, .body = body->str},
      transfer, error);
}

/* Leaves in `keys` those to send again, and fails if there are any. Some servers send no body when
 * all went well. */
static gboolean judge_batch(Purge *self, const HttpTransfer *transfer, GPtrArray *keys,
                            GError **error) {
  const gboolean is_framed = transfer->length >= 0 || transfer->status == 204 ||
                             text_map_get(transfer->headers, "transfer-encoding") != NULL;
  if (!(is_framed && transfer->body->len == 0) && !s3_reply_is(transfer->body, "DeleteResult"))
    return fail(error, ERROR_STORAGE_PASSING, "S3's reply to a deletion cannot be read");
  g_autoptr(GPtrArray) failed = s3_reply_texts(transfer->body, "Error/Key");
  g_autoptr(GPtrArray) codes = s3_reply_texts(transfer->body, "Error/Code");
  if (failed->len != codes->len)
    return fail(error, ERROR_STORAGE_PASSING, "S3 did not say which keys it could not delete");
  g_autoptr(GPtrArray) sent = text_list_copy(keys);
  g_ptr_array_set_size(keys, 0);
  const char *code = NULL;
  for (guint index = 0; index < failed->len; index++)
    if (s3_code_may_pass(codes->pdata[index]) && text_list_contains(sent, failed->pdata[index])) {
      g_ptr_array_add(keys, g_strdup(failed->pdata[index]));
      code = codes->pdata[index];
    } else if (!text_equal(codes->pdata[index], "NoSuchKey")) {
      note_refusal(self, failed->pdata[index], codes->pdata[index]);
    }
  return keys->len == 0 || fail(error, ERROR_STORAGE_PASSING, "S3 did not delete %s: %s",
                                (char *)keys->pdata[keys->len - 1], code);
}

static gboolean delete_batch(Purge *self, GPtrArray *keys, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GError) failure = NULL;
  do {
    if (!send_batch(self, keys, &transfer, error))
      return FALSE;
  } while (!judge_batch(self, &transfer, keys, &failure) && http_should_retry(&transfer, &failure));
  if (failure != NULL)
    keep_first_refusal(self, g_steal_pointer(&failure));
  return TRUE;
}

static gboolean delete_in_batches(Purge *self, const GPtrArray *keys, GError **error) {
  for (guint start = 0; start < keys->len; start += MOST_KEYS_PER_BATCH) {
    g_autoptr(GPtrArray) batch = text_list_new();
    for (guint index = start; index < MIN(keys->len, start + MOST_KEYS_PER_BATCH); index++)
      g_ptr_array_add(batch, g_strdup(keys->pdata[index]));
    if (!delete_batch(self, batch, error))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  Purge *purge;
  const GPtrArray *keys;
} Singles;

static gboolean delete_single(guint index, gpointer singles, GError **error) {
  const Singles *self = singles;
  const char *key = self->keys->pdata[index];
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GError) failure = NULL;
  if (s3_send(&(S3Request){.method = "DELETE", .bucket = self->purge->bucket, .key = key},
              &transfer, &failure) ||
      error_is(failure, ERROR_FILE_MISSING))
    return TRUE;
  if (transfer.status != 403)
    return fail(error, failure->code, "%s", failure->message);
  note_refusal(self->purge, key, failure->message);
  return TRUE;
}

static int compare_backwards(gconstpointer left, gconstpointer right) {
  return text_compare_indirect(right, left);
}

/* Markers go after what is under them, for servers that keep real folders. */
static gboolean delete_some(Purge *self, GPtrArray *keys, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  if (!s3_bucket_find(&bucket, self->bucket, error))
    return FALSE;
  g_ptr_array_sort(keys, compare_backwards);
  if (!bucket.is_google)
    return delete_in_batches(self, keys, error);
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autoptr(GPtrArray) markers = g_ptr_array_new();
  for (guint index = 0; index < keys->len; index++)
    g_ptr_array_add(g_str_has_suffix(keys->pdata[index], "/") ? markers : objects,
                    keys->pdata[index]);
  const guint width = (guint)settings()->s3_parallel_requests;
  return parallel_run(objects->len, width, delete_single, &(Singles){self, objects}, error) &&
         parallel_run(markers->len, width, delete_single, &(Singles){self, markers}, error);
}

static gboolean conclude(Purge *self, gboolean went_through, GError **error) {
  g_autoptr(GError) refusal = self->refusal;
  return went_through && (refusal == NULL || fail(error, ERROR_STORAGE, "%s", refusal->message));
}

gboolean s3_delete_keys(const Location *bucket, GPtrArray *keys, GError **error) {
  Purge purge = {bucket, NULL};
  return conclude(&purge, delete_some(&purge, keys, error), error);
}

/* As in reading, a key with a doubled slash is taken as it is spelled if there is such an object.
 */
static const char *key_of_file(const Location *file, GError **error) {
  const char *spelled = s3_key_of_file(file);
  g_autoptr(GError) failure = NULL;
  if (text_equal(spelled, s3_key_in(file->path)) ||
      s3_send_plain(&(S3Request){.method = "HEAD", .bucket = file, .key = spelled}, &failure))
    return spelled;
  return error_is(failure, ERROR_FILE_MISSING)
             ? s3_key_in(file->path)
             : fail_null(error, failure->code, "%s", failure->message);
}

gboolean s3_delete_files(const GPtrArray *files, GError **error) {
  Purge purge = {files->pdata[0], NULL};
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  for (guint index = 0; index < files->len; index++) {
    GError *failure = NULL;
    const char *key = key_of_file(files->pdata[index], &failure);
    if (key != NULL)
      g_ptr_array_add(keys, (char *)key);
    else
      keep_first_refusal(&purge, failure);
  }
  return conclude(&purge, delete_some(&purge, keys, error), error);
}

/* Objects go a page at a time, and only the markers are kept for the end. */
typedef struct {
  Purge purge;
  Deletion *deletion;
  const char *own_marker;
  GPtrArray *markers;
} Sweep;

static gboolean sweep_page(const GArray *objects, gpointer sweep, GError **error) {
  Sweep *self = sweep;
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  for (guint index = 0; index < objects->len; index++) {
    const S3Object *object = &g_array_index(objects, S3Object, index);
    if (self->deletion->keeps_folder && text_equal(object->key, self->own_marker))
      continue;
    if (g_str_has_suffix(object->key, "/"))
      g_ptr_array_add(self->markers, g_strdup(object->key));
    else if (!deletion_spares(self->deletion, object->written_at))
      g_ptr_array_add(keys, object->key);
  }
  return delete_some(&self->purge, keys, error);
}

gboolean s3_delete_tree(const Location *folder, Deletion *deletion, GError **error) {
  g_autofree char *own_marker = s3_prefix_of(folder);
  g_autoptr(GPtrArray) markers = text_list_new();
  Sweep sweep = {{folder, NULL}, deletion, own_marker, markers};
  gboolean went_through = s3_list(folder, sweep_page, &sweep, error);
  if (went_through && !deletion->has_spared && sweep.purge.refusal == NULL)
    went_through = delete_some(&sweep.purge, markers, error);
  return conclude(&sweep.purge, went_through, error);
}
