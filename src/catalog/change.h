/* What every change to the catalog needs. */
#pragma once

#include "base/caller.h"
#include "db/db.h"
#include "warehouse/warehouse.h"

typedef struct {
  Db *db;
  Caller caller;
  /* The properties of the request's environment context, or NULL. */
  GHashTable *context;
} Change;

/* Commits, and keeps the changes to files unless the commit has certainly failed. */
gboolean change_commit(const Change *change, FileChanges *files, GError **error);

/* For a create that failed. If it lost a race for its name, the winner needs the same folders, so
 * they are kept. Returns FALSE. */
gboolean change_failed(FileChanges *files, const GError *error);
