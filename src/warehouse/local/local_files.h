/* Writing and deleting single files on local disk. */
#pragma once

#include "warehouse/location.h"

gboolean local_write_new(const Location *file, GBytes *content,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean local_delete_files(const GPtrArray *files, GError **error) G_GNUC_WARN_UNUSED_RESULT;
