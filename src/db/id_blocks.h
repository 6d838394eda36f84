/* Ids that a process has reserved in the database and not yet used, by the name of their series. */
#pragma once

#include <glib.h>

typedef struct DbIdBlocks DbIdBlocks;

DbIdBlocks *db_id_blocks_new(void);
void db_id_blocks_free(DbIdBlocks *self);

/* For when the database may no longer know of the reservations. It never waits. */
void db_id_blocks_forget(DbIdBlocks *self);
/* Whether that has happened since ids of this series were last reserved. */
gboolean db_id_blocks_were_forgotten(DbIdBlocks *self, const char *name);

/* The id after the last that is reserved in this series, or 0 if none is. */
gint64 db_id_blocks_end(DbIdBlocks *self, const char *name);

typedef struct {
  /* It is kept. */
  const char *name;
  /* For the reserver. */
  gconstpointer series;
  guint count;
  gint64 first;
} DbIdOrder;

typedef struct {
  /* Reserves consecutive ids for good, and gives each order its `first`. */
  gboolean (*reserve)(gconstpointer data, DbIdOrder *orders, guint count, GError **error);
  gconstpointer data;
  /* For another thread's reservation. If not, that gives ERROR_RETRY. */
  gboolean may_wait;
} DbReserver;

/* Gives the order its `first`, reserving more if too few are left. */
gboolean db_id_blocks_take(DbIdBlocks *self, DbIdOrder *order, const DbReserver *reserver,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Makes one reservation for all those of the orders for which too few are left. It takes none. */
gboolean db_id_blocks_stock_up(DbIdBlocks *self, const DbIdOrder *orders, guint count,
                               const DbReserver *reserver,
                               GError **error) G_GNUC_WARN_UNUSED_RESULT;
