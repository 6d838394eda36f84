/* Writing HIVE_LOCKS, and what icelatch keeps beside it. */
#pragma once

#include "base/caller.h"
#include "store/lock/lock_store.h"

/* Where the database has one writer, a large lock is written this many rows at a time, and
 * lock_store_give_way lets others write in between. */
enum { LOCK_SLICE = 128 };
gboolean lock_store_is_sliced(const Db *db);
void lock_store_give_way(void);

/* Inserts `count` of the lock's rows, from `start`. */
gboolean lock_store_insert(Db *db, const LockRows *lock, guint start, guint count,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* `found` says whether the lock was still there. */
gboolean lock_store_grant(Db *db, gint64 id, gboolean *found,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean lock_store_touch(Db *db, gint64 id, gboolean *found,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Leaves alone an acquired lock of a transaction. */
gboolean lock_store_delete(Db *db, gint64 id, gboolean *found,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Deletes one and grants the other, inside the caller's transaction. */
gboolean lock_store_hand_over(Db *db, gint64 holder, gint64 heir,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Appends their ids to `locks`. The transaction's row must be held. */
gboolean lock_store_delete_of_transaction(Db *db, gint64 transaction, GArray *locks,
                                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef struct {
  /* lease, timeout or forced */
  const char *cause;
  const char *reason;
  const char *by;
  /* Even if it has shown a sign of life since it was read. */
  gboolean regardless;
  /* Who forces it, for the audit, or NULL. */
  const Caller *caller;
} LockEnding;

gboolean lock_store_record_ending(Db *db, const LockRow *lock, const LockEnding *ending,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Removes a lock and records why, inside the caller's transaction. */
gboolean lock_store_end(Db *db, const LockRow *lock, const LockEnding *ending, gboolean *ended,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Deletes the marks of locks that are gone. */
gboolean lock_store_tidy(Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;
