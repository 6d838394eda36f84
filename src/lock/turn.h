/* The server's own place in the lock queue of the tables that it commits to. A writer behind a
 * stock server compares pointers under its lock and then alters with no condition, so a commit is
 * safe from it only if the lock is still held when that commit lands. */
#pragma once

#include "base/caller.h"
#include "db/db.h"
#include "hive/name.h"

/* It lasts through all of a call's attempts, and starts zeroed. */
typedef struct {
  /* 0 while it has no lock, or does not know its id. */
  gint64 id;
  /* Set from the first request on. It is unique, so a lock whose reply was lost can be found. */
  char *agent;
  gint64 deadline;
} Turn;

/* One lock for all the tables (Name), so two turns never wait for each other. It waits with no
 * connection, and fails with ERROR_BUSY after rest.lock-wait, or when the server stops. */
gboolean turn_take(Turn *self, Db *db, const GPtrArray *tables, const Caller *caller,
                   GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* In the commit's transaction: the lock ends with it. Fails with ERROR_CONFLICT if it has expired.
 */
gboolean turn_end_with_commit(const Turn *self, Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void turn_note_committed(Turn *self);

/* For one that no commit has ended. */
gboolean turn_give_up(Turn *self, Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;

void turn_clear(Turn *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turn, turn_clear)
