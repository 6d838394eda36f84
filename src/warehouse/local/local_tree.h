/* Listing and deleting all that is below a name on local disk. */
#pragma once

#include "warehouse/storage.h"

gboolean local_list(const Location *folder, FileVisitor visit, gpointer data,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean local_delete(const Location *location, Deletion *deletion,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Adds to `paths` the fewest files and whole folders that make up what the deletion takes. */
gboolean local_find_doomed(const Location *location, Deletion *deletion, GPtrArray *paths,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;
