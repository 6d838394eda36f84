#pragma once

#include "warehouse/deletion.h"
#include "warehouse/location.h"

/* A key that S3 refuses does not keep the others. The first refusal is the error. */
gboolean s3_delete_keys(const Location *bucket, GPtrArray *keys,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean s3_delete_files(const GPtrArray *files, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean s3_delete_tree(const Location *folder, Deletion *deletion,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
