#include "db/id_blocks.h"

#include "base/error.h"

enum { SMALLEST_BLOCK = 32 };

typedef struct {
  gint64 next;
  gint64 end;
  int era;
  gboolean is_being_reserved;
} Block;

struct DbIdBlocks {
  /* It is never held while the database is asked. */
  GMutex mutex;
  GCond reserved;
  GHashTable *by_name;
  /* Blocks of earlier eras are void. */
  int era;
};

DbIdBlocks *db_id_blocks_new(void) {
  DbIdBlocks *self = g_new0(DbIdBlocks, 1);
  g_mutex_init(&self->mutex);
  g_cond_init(&self->reserved);
  self->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  return self;
}

void db_id_blocks_free(DbIdBlocks *self) {
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->reserved);
  g_hash_table_unref(self->by_name);
  g_free(self);
}

void db_id_blocks_forget(DbIdBlocks *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  self->era++;
}

static Block *block_named(DbIdBlocks *self, const char *name) {
  Block *block = g_hash_table_lookup(self->by_name, name);
  if (block == NULL) {
    block = g_new0(Block, 1);
    g_hash_table_insert(self->by_name, (gpointer)name, block);
  }
  return block;
}

gboolean db_id_blocks_were_forgotten(DbIdBlocks *self, const char *name) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  return block_named(self, name)->era != self->era;
}

gint64 db_id_blocks_end(DbIdBlocks *self, const char *name) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  const Block *block = block_named(self, name);
  return block->era == self->era ? block->end : 0;
}

static gboolean has_enough(const DbIdBlocks *self, const Block *block, guint count) {
  return block->era == self->era && block->end - block->next >= count;
}

/* Leaves out what another thread is reserving. */
static GArray *claim_shortages(DbIdBlocks *self, const DbIdOrder *orders, guint count) {
  GArray *shortages = g_array_new(FALSE, FALSE, sizeof(DbIdOrder));
  for (const DbIdOrder *order = orders; order < orders + count; order++) {
    Block *block = block_named(self, order->name);
    if (order->count == 0 || has_enough(self, block, order->count) || block->is_being_reserved)
      continue;
    block->is_being_reserved = TRUE;
    g_array_append_vals(
        shortages, &(DbIdOrder){order->name, order->series, MAX(order->count, SMALLEST_BLOCK), 0},
        1);
  }
  return shortages;
}

static gboolean refill(DbIdBlocks *self, const DbIdOrder *orders, guint count,
                       const DbReserver *reserver, GError **error) {
  g_autoptr(GArray) shortages = claim_shortages(self, orders, count);
  if (shortages->len == 0)
    return TRUE;
  DbIdOrder *reserved = (DbIdOrder *)shortages->data;
  const int era = self->era;
  g_mutex_unlock(&self->mutex);
  const gboolean done = reserver->reserve(reserver->data, reserved, shortages->len, error);
  g_mutex_lock(&self->mutex);
  for (const DbIdOrder *order = reserved; order < reserved + shortages->len; order++) {
    Block *block = block_named(self, order->name);
    block->is_being_reserved = FALSE;
    if (done)
      *block = (Block){.next = order->first, .end = order->first + order->count, .era = era};
  }
  g_cond_broadcast(&self->reserved);
  return done;
}

gboolean db_id_blocks_stock_up(DbIdBlocks *self, const DbIdOrder *orders, guint count,
                               const DbReserver *reserver, GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  return refill(self, orders, count, reserver, error);
}

gboolean db_id_blocks_take(DbIdBlocks *self, DbIdOrder *order, const DbReserver *reserver,
                           GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  Block *block = block_named(self, order->name);
  while (!has_enough(self, block, order->count) && block->is_being_reserved) {
    if (!reserver->may_wait)
      return fail(error, ERROR_RETRY, "New ids must wait, as somebody holds SEQUENCE_TABLE's row");
    g_cond_wait(&self->reserved, &self->mutex);
  }
  if (!refill(self, order, 1, reserver, error))
    return FALSE;
  order->first = block->next;
  block->next += order->count;
  return TRUE;
}
