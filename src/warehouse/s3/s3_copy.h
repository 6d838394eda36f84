/* Copies of objects that keep what their originals had. */
#pragma once

#include "warehouse/location.h"

/* Adds to `copied` each name, relative to both folders, whose copy it may have begun. */
gboolean s3_copy_tree(const Location *from, const Location *to, GPtrArray *copied,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
