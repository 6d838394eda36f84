/* The lock calls. Locks only give order: safety comes from the pointer check. */
#pragma once

#include "db/db.h"
#include "wire/types.h"

/* These three may hold their answer back while the lock waits, with no database connection. */
HmsLockResponse *lock_acquire(Db *db, const HmsLockRequest *request,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;
HmsLockResponse *lock_acquire_for_own_commit(Db *db, const HmsLockRequest *request,
                                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
HmsLockResponse *lock_check(Db *db, gint64 id, GError **error) G_GNUC_WARN_UNUSED_RESULT;

gboolean lock_heartbeat(Db *db, gint64 id, gint64 transaction,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean lock_release(Db *db, gint64 id, GError **error) G_GNUC_WARN_UNUSED_RESULT;

HmsShowLocksResponse *lock_show(Db *db, const HmsShowLocksRequest *request,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
