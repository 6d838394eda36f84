/* The tables whose files this node is moving or emptying on slow storage.
 *
 * Other changes to them wait here, holding nothing, rather than for a row with a place in the pool.
 * With SQLite or a pooler this is all that keeps them out, because the worker has given up its
 * transaction. */
#pragma once

#include "hive/name.h"

/* For this thread, until it calls busy_tables_release. */
void busy_tables_claim(const Name *name);
void busy_tables_release(void);

/* Whether no other thread has the table. The second waits for that, for up to store.timeout. */
gboolean busy_tables_is_free(const Name *name);
gboolean busy_tables_await(const Name *name);
