/* The metastore's database: a driver, a pool of connections, and the layout found there. */
#pragma once

#include "db/address.h"
#include "db/id_blocks.h"
#include "db/layout.h"

typedef struct DbPool DbPool;

typedef enum { DB_FAIL_IF_ABSENT, DB_CREATE_IF_ABSENT } DbAbsence;

/* Connects once, to prove that it can, and reads the layout. */
DbPool *db_pool_open_at(const DbAddress *address, DbAbsence absence,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same for the store of the settings. */
DbPool *db_pool_open(const char *url, gboolean may_create,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_pool_free(DbPool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbPool, db_pool_free)

/* The URL without its password. */
const char *db_pool_description(const DbPool *self);

gboolean db_pool_is_embedded(const DbPool *self);

/* Whether it is reached through a pooler, whose backends may run out. */
gboolean db_pool_has_pooler(const DbPool *self);

const DbLayout *db_pool_layout(const DbPool *self);

DbIdBlocks *db_pool_id_blocks(DbPool *self);

/* Reads the layout again, after tables were created or changed. */
gboolean db_pool_refresh_layout(DbPool *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The two halves of that, for a caller that judges the layout first. The second takes it over. Only
 * one thread may change the layout. */
DbLayout *db_pool_read_layout(DbPool *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_pool_install_layout(DbPool *self, DbLayout *layout);

/* A text that changes when a table is made, dropped or made again. It is far cheaper to read than
 * the layout. Neither waits for a place in the pool. */
char *db_pool_read_mark(DbPool *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The reasons, if any, why what is in Hive's tables cannot be served. */
DbRows *db_pool_read_faults(DbPool *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For an operator: a topic, whether it is a problem, and a sentence. */
DbRows *db_pool_read_advice(DbPool *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
const char *db_pool_hint_for_no_tables(const DbPool *self);

/* Has `report` called, on any thread, after a statement has missed a table or column. No other
 * thread may use the pool while this is set. */
void db_pool_report_misses(DbPool *self, void (*report)(gpointer data), gpointer data);

/* No connection that is open now will be lent again. */
void db_pool_renew_connections(DbPool *self);

typedef struct {
  guint open;
  guint in_use;
  guint waiting;
} DbPoolState;

DbPoolState db_pool_state(DbPool *self);
/* Closes the connections that have gone unused, before the database does and logs it. */
void db_pool_close_idle(DbPool *self);
