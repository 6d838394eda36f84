/* Making folders and files on HDFS. */
#pragma once

#include "warehouse/location.h"

gboolean hdfs_make_folder(const Location *folder, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean hdfs_write_new(const Location *file, GBytes *content,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
