/* What db.c, which has a Db's connection and transaction, shares with exchange.c, which has its
 * statements. */
#pragma once

#include "db/foresight.h"
#include "db/pool_private.h"
#include "db/shares.h"
#include "db/turn.h"
#include "db/write_queue.h"

typedef struct Db Db;

struct Db {
  DbPool *pool;
  DbConnection *connection;
  gboolean in_transaction;
  gboolean has_written;
  gboolean urgent;
  gboolean is_crowded;
  gboolean keeps_connection;
  WriteQueue queue;
  Foresight foresight;
  /* Why queued writes were lost. Whoever made them was told that they would be done, so from then
   * on the transaction can only be rolled back. */
  GError *lost_writes;

  /* Zeroed if it keeps to no share. */
  DbTurn turn;
  DbPlace place;
  gboolean is_impatient;
  gboolean was_turned_back;
  /* An attempt that has left something in the database must not be turned back. */
  gboolean has_committed;
};

gboolean db_take_connection(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean db_enter_share(Db *self, DbShare share, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_leave_share(Db *self);
