#pragma once

#include "warehouse/location.h"

/* Deletes paths in the folder, or the folder itself, with all that is below them. Without `purge`
 * they go to the trash, if there is one. */
gboolean hdfs_remove(const Location *folder, const GPtrArray *paths, gboolean purge,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean hdfs_delete_files(const GPtrArray *files, GError **error) G_GNUC_WARN_UNUSED_RESULT;
