/* Lending the pool's connections. Private to src/db/. */
#pragma once

#include "db/connection.h"

typedef struct DbPool DbPool;

const DbDriver *db_pool_driver(const DbPool *self);

/* Waits its turn for a connection. An urgent request does not count the pool's size: its caller
 * already holds a connection, so waiting could deadlock. */
DbConnection *db_pool_acquire(DbPool *self, gboolean urgent,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_pool_release(DbPool *self, DbConnection *connection);
/* Gives its place to another. It is closed when it is released. */
void db_pool_set_aside(DbPool *self, DbConnection *connection);

/* Whether a pooler has lately had no backend for a thread's second transaction. */
gboolean db_pool_is_crowded(DbPool *self);
void db_pool_note_crowding(DbPool *self);
