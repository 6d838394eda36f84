/* Reading HIVE_LOCKS, which stock servers share, and what icelatch keeps beside it. */
#pragma once

#include "store/txn/component_store.h"

#define LOCK_NOT_IN_TRANSACTION "COALESCE(HL_TXNID, 0) = 0"

typedef enum {
  LOCK_SHARED_READ = 'r',
  LOCK_SHARED_WRITE = 'w',
  LOCK_EXCLUSIVE_WRITE = 'x',
  LOCK_EXCLUSIVE = 'e',
} LockType;

/* One component of a lock. A NULL table or partition widens its scope. */
typedef struct {
  gint64 id;
  gint64 component;
  gint64 transaction;
  const char *database;
  const char *table;
  const char *partition;
  LockType type;
  gboolean acquired;
  /* It was asked for as a committing writer does. Whether the lease is due depends on its tables at
   * the time, so lock/lease.h must confirm this before it is acted on. */
  gboolean has_lease;
  /* The lease was due when it was asked for. */
  gboolean is_commit_lock;
  /* As stored. It is in the future if the database's clock was set back. */
  gint64 heartbeat;
  /* What the clock, as it is set now, showed at the last sign of life; or later. */
  gint64 silent_since;
  /* Its transaction is open, and `silent_since` is that one's. */
  gboolean is_kept_by_transaction;
  /* In a request: what its transaction is about to do here, to a transactional table. */
  WriteKind write;
  gboolean writes_any_partition;
  gint64 acquired_at;
  /* Known only of a commit lock. */
  gint64 requested_at;
  const char *user;
  const char *host;
  const char *agent;
  gint64 blocker_id;
  gint64 blocker_component;
} LockRow;

typedef struct {
  LockRow *rows;
  guint count;
  /* The database's clock when the rows were read, if there are any. */
  gint64 now;
  /* Owns the text of rows that were read. */
  DbRows *source;
  /* Held until they are freed, or NULL. */
  GMutex *turn;
} LockRows;

LockRows *lock_rows_new(guint count);
void lock_rows_free(LockRows *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockRows, lock_rows_free)

/* Copies the rows, whose text is borrowed. */
void lock_rows_append(LockRows *self, const LockRows *other);

/* How many rows, from `first`, belong to its lock. */
guint lock_row_count(const LockRows *locks, const LockRow *first);

/* Stock servers neither write nor read HL_HEARTBEAT_COUNT. This value there stands for `has_lease`
 * in a lock that is no commit lock yet. A mark would make older releases end it early. */
enum { LOCK_AWAITS_GUARD = -1 };

/* Each gives rows in the order of their ids. */
LockRows *lock_store_read(Db *db, gint64 id, GError **error) G_GNUC_WARN_UNUSED_RESULT;
LockRows *lock_store_read_of_transaction(Db *db, gint64 transaction,
                                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* NULL names match all. */
LockRows *lock_store_list(Db *db, const char *database, const char *table, const char *partition,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The lock's own rows, and at least all earlier ones that could conflict with them. If there are
 * more than `limit`, any so many of those. */
LockRows *lock_store_read_queue(Db *db, const LockRows *lock, gint64 limit,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same with no limit, outside a transaction. Only one thread at a time has a very long queue,
 * so the caller must free this one before it asks for another. */
LockRows *lock_store_read_whole_queue(Db *db, const LockRows *lock,
                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Adds conditions on HIVE_LOCKS that every row meets which could conflict with the lock. */
void lock_store_narrow_to_rivals(Sql *sql, Db *db, const LockRows *lock);

/* Whether some lock outside a transaction may have been silent for so many milliseconds. */
gboolean lock_store_has_silent(Db *db, gint64 silence, gboolean *found,
                               GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Those of the ids that still have rows. */
GArray *lock_store_existing(Db *db, const GArray *ids, GError **error) G_GNUC_WARN_UNUSED_RESULT;
