/* Signs of life for the locks that this node's own commits hold, while storage keeps those busy. A
 * commit that takes longer than rest.lock-wait gets no more, so a hung one blocks no table. */
#pragma once

#include "base/periodic.h"
#include "db/pool.h"

Periodic *turn_keeper_start(DbPool *pool, GError **error) G_GNUC_WARN_UNUSED_RESULT;

void turn_keeper_add(gint64 lock_id);
void turn_keeper_remove(gint64 lock_id);
