/* S3, and Google's storage through its S3 protocol. */
#include "warehouse/storage.h"

#include "base/error.h"
#include "base/text.h"
#include "warehouse/s3/s3_bucket.h"
#include "warehouse/s3/s3_copy.h"
#include "warehouse/s3/s3_delete.h"
#include "warehouse/s3/s3_listing.h"
#include "warehouse/s3/s3_request.h"
#include "warehouse/s3/s3_write.h"

static gboolean check_configured(const Location *location, GError **error) {
  g_auto(S3Bucket) bucket = {0};
  return s3_bucket_find(&bucket, location, error);
}

/* Iceberg's own client takes a key as it is spelled, and Hadoop's tidies it, so both are tried. */
static gboolean send_for_file(const char *method, const Location *file, HttpTransfer *transfer,
                              GError **error) {
  S3Request request = {.method = method, .bucket = file, .key = s3_key_in(file->path)};
  if (*request.key == '\0')
    return fail(error, ERROR_FILE_MISSING, "there is no such file");
  if (strstr(file->spelled_path, "//") != NULL) {
    S3Request spelled = request;
    g_autoptr(GError) failure = NULL;
    spelled.key = s3_key_in(file->spelled_path);
    if (s3_send(&spelled, transfer, &failure))
      return TRUE;
    if (!error_is(failure, ERROR_FILE_MISSING))
      return fail(error, failure->code, "%s", failure->message);
  }
  return s3_send(&request, transfer, error);
}

typedef struct {
  const HttpTransfer *transfer;
  FileConsumer consume;
  gpointer data;
} Reading;

/* What a client has encrypted would look like damage. */
static gboolean consume_if_plain(const guint8 *bytes, gsize size, gpointer reading,
                                 GError **error) {
  const Reading *self = reading;
  GHashTable *headers = self->transfer->headers;
  if (text_or(text_map_get(headers, "x-amz-meta-x-amz-cek-alg"),
              text_map_get(headers, "x-amz-meta-x-amz-key")) != NULL)
    return fail(error, ERROR_STORAGE, "its writer encrypted it, with a key that icelatch lacks");
  return self->consume(bytes, size, self->data, error);
}

static gboolean read_file(const Location *file, gint64 deadline, FileConsumer consume,
                          gpointer data, GError **error) {
  g_auto(HttpTransfer) transfer = {.deadline = deadline, .consume = consume_if_plain};
  transfer.data = &(Reading){&transfer, consume, data};
  return send_for_file("GET", file, &transfer, error);
}

static gboolean get_status(const Location *location, FileStatus *status, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  g_autoptr(GError) failure = NULL;
  gboolean is_object = send_for_file("HEAD", location, &transfer, &failure);
  if (!is_object && !error_is(failure, ERROR_FILE_MISSING))
    return fail(error, failure->code, "%s", failure->message);
  *status =
      (FileStatus){is_object ? FILE_REGULAR : FILE_MISSING, is_object ? transfer.length : 0, 0};
  if (status->size > 0)
    return TRUE;
  g_autoptr(GPtrArray) keys = s3_list_first_keys(location, error);
  if (keys != NULL && (keys->len > 0 || *s3_key_in(location->path) == '\0'))
    status->kind = FILE_FOLDER;
  return keys != NULL;
}

typedef struct {
  gsize prefix_length;
  gboolean shows_markers;
  FileVisitor visit;
  gpointer data;
} Listing;

static gboolean visit_page(const GArray *objects, gpointer listing, GError **error) {
  const Listing *self = listing;
  for (guint index = 0; index < objects->len; index++) {
    const S3Object *object = &g_array_index(objects, S3Object, index);
    if (self->shows_markers || !g_str_has_suffix(object->key, "/"))
      self->visit(object->key + self->prefix_length, object->size, self->data);
  }
  return TRUE;
}

static gboolean list(const Location *folder, FileVisitor visit, gpointer data, GError **error) {
  g_autofree char *prefix = s3_prefix_of(folder);
  return s3_list(folder, visit_page, &(Listing){strlen(prefix), FALSE, visit, data}, error);
}

static gboolean make_folder(const Location *folder, GError **error) {
  g_autofree char *marker = s3_prefix_of(folder);
  return s3_put_marker(folder, marker, error);
}

static void gather_name(const char *name, gint64 size, gpointer names) {
  g_ptr_array_add(names, g_strdup(name));
}

static GPtrArray *list_to_copy(const Location *folder, GError **error) {
  g_autofree char *prefix = s3_prefix_of(folder);
  g_autoptr(GPtrArray) names = text_list_new();
  return s3_list(folder, visit_page, &(Listing){strlen(prefix), TRUE, gather_name, names}, error)
             ? g_steal_pointer(&names)
             : NULL;
}

static gboolean delete_copied(const Location *folder, const GPtrArray *copied, GError **error) {
  g_autofree char *prefix = s3_prefix_of(folder);
  g_autoptr(GPtrArray) keys = text_list_new();
  for (guint index = 0; index < copied->len; index++)
    g_ptr_array_add(keys, g_strconcat(prefix, copied->pdata[index], NULL));
  return s3_delete_keys(folder, keys, error);
}

static gboolean delete_if_empty(const Location *folder) {
  g_autofree char *marker = s3_prefix_of(folder);
  g_autoptr(GPtrArray) keys = s3_list_first_keys(folder, NULL);
  return keys != NULL && (keys->len == 0 || (keys->len == 1 && text_equal(keys->pdata[0], marker) &&
                                             s3_delete_keys(folder, keys, NULL)));
}

const Storage s3_storage = {.check_configured = check_configured,
                            .read = read_file,
                            .status = get_status,
                            .list = list,
                            .write_new = s3_write_new,
                            .delete_files = s3_delete_files,
                            .make_folder = make_folder,
                            .move = s3_copy_tree,
                            .delete = s3_delete_tree,
                            .delete_if_empty = delete_if_empty,
                            .delete_copied = delete_copied,
                            .list_to_copy = list_to_copy};
