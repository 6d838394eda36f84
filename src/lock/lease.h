/* Which locks have the short lease: those of writers whose alter will be checked.
 *
 * That depends on the table's row, which may be created, converted, renamed or dropped while the
 * lock stands. So it is asked again whenever the answer matters. */
#pragma once

#include "lock/rules.h"

/* Remembers the tables that it has looked at, so it serves one look at the queue. */
typedef struct LeaseJudge LeaseJudge;

LeaseJudge *lease_judge_new(Db *db);
void lease_judge_free(LeaseJudge *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeaseJudge, lease_judge_free)

/* Whether each of a lock's rows names a table that is guarded, or is about to be. */
gboolean lease_judge_rows(LeaseJudge *self, const LockRows *lock, gboolean *is_due,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Withdraws `has_lease` from the lock of this row, in `locks`, unless the lease is due to it now.
 */
gboolean lease_confirm(LeaseJudge *self, LockRows *locks, const LockRow *row,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Settles whether a request is for a commit lock. */
gboolean lease_decide(LeaseJudge *self, LockRows *request,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
void lease_foresee_decision(Db *db, const LockRows *request);
