/* Freeing a lock and granting the next in one transaction, which saves writers on one table a
 * synced commit between their turns. */
#pragma once

#include "db/db.h"

/* TRUE if a request on this node waited for that lock alone, and has surely got it. Otherwise the
 * caller frees the lock in the plain way, so an unlock never fails because of its heir. */
gboolean lock_hand_over(Db *db, gint64 id) G_GNUC_WARN_UNUSED_RESULT;
