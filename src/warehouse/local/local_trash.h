/* The trash on local disk, laid out as Hadoop's is: ~/.Trash/Current, and then the whole path.
 * Files that are on another file system go to a .Trash in their root. */
#pragma once

#include "warehouse/storage.h"

gboolean local_trash_take(const Location *location, Deletion *deletion,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Does what a name node does for HDFS: sets Current aside under the time's name once it is
 * warehouse.trash-interval old, and deletes what was set aside that long ago. */
gboolean local_trash_expire(GError **error) G_GNUC_WARN_UNUSED_RESULT;
