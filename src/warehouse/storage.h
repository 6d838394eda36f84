/* What a kind of storage must provide. Nothing outside src/warehouse/ sees this. */
#pragma once

#include "warehouse/location.h"
#include "warehouse/warehouse.h"

typedef struct {
  gboolean (*status)(const Location *location, FileStatus *status, GError **error);
  /* Every file below a folder, at any depth. A missing folder is empty. */
  gboolean (*list)(const Location *folder, FileVisitor visit, gpointer data, GError **error);
  /* With its parents. */
  gboolean (*make_folder)(const Location *folder, GError **error);
  /* The target's parent exists, and the target does not. */
  gboolean (*move)(const Location *from, const Location *to, GError **error);
  /* With all that is in it. */
  gboolean (*delete)(const Location *location, gboolean purge, GError **error);
  /* Says whether it did. */
  gboolean (*delete_if_empty)(const Location *folder);
} Storage;

extern const Storage local_storage;
