/* Requests that come while another has the counter of lock ids, and then share one transaction.
 *
 * The counter is held across a synced commit, so that is all that a request would wait for anyway.
 */
#pragma once

#include "lock/rivals.h"

typedef struct {
  LockRows *lock;
  /* Gets the outcome. */
  LockStanding *standing;
} Arrival;

/* Puts them all in the queue, in their order, or none. It leaves no transaction open. */
typedef gboolean (*ArriveFunc)(Db *db, const Arrival *arrivals, guint count, GError **error);

/* Has `arrive` called for this one, on this thread or another, among requests that have at most
 * `most_rows` together. */
gboolean company_arrive(Db *db, Arrival arrival, guint most_rows, ArriveFunc arrive,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
