/* Freeing a lock and granting the next in one transaction, which saves writers on one table a
 * synced commit between their turns. */
#pragma once

#include "db/db.h"

/* `is_freed` stays FALSE, and nothing is written, unless a request on this node waits for that lock
 * alone. */
gboolean lock_hand_over(Db *db, gint64 id, gboolean *is_freed,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
