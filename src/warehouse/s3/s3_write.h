/* Writing new objects, and folders' markers. */
#pragma once

#include "warehouse/s3/s3_bucket.h"

#define SSE "x-amz-server-side-encryption"
#define SSE_KEY SSE "-aws-kms-key-id"

void s3_add_chosen_encryption(GHashTable *headers, const S3Bucket *bucket);

/* The key as Iceberg's own client takes it, which keeps a doubled slash. Never a marker's. */
const char *s3_key_of_file(const Location *file);

gboolean s3_put_marker(const Location *bucket, const char *key,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean s3_write_new(const Location *file, GBytes *content,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
