/* What every change to the catalog needs. */
#pragma once

#include "base/caller.h"
#include "db/db.h"
#include "warehouse/file_changes.h"
#include "warehouse/warehouse.h"

/* File work that was done between two attempts at a call. It lasts as long as the call, and starts
 * zeroed. Clearing it undoes work that no attempt took over. */
typedef struct {
  FileChanges *files;
  gboolean has_turn;
} WorkAhead;

void work_ahead_clear(WorkAhead *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkAhead, work_ahead_clear)

typedef struct {
  Db *db;
  Caller caller;
  /* The properties of the request's environment context, or NULL. */
  GHashTable *context;
  WorkAhead *ahead;
} Change;

/* Does the planned file work, in a transaction that holds the rows of its tables and no event yet.
 * It holds up no other table, and for that may fail with ERROR_AGAIN. */
gboolean change_carry_out(const Change *change, FileChanges *files, GError **error);

/* Commits, and keeps the changes to files unless the commit has certainly failed. */
gboolean change_commit(const Change *change, FileChanges *files, GError **error);
/* For a create that failed. If it lost a race for its name, the winner needs the same folders, so
 * they are kept. Returns FALSE. */
gboolean change_failed(FileChanges *files, const GError *error);
