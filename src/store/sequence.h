/* Ids for new rows, taken through SEQUENCE_TABLE as stock servers take theirs. */
#pragma once

#include "db/db.h"

typedef struct {
  /* The class in Hive's model, such as MTable. */
  const char *model;
  const char *table;
  const char *column;
} DbSequence;

/* Gives the first of `count` consecutive ids. Call it inside the transaction that will use them. */
gboolean db_take_new_ids(Db *db, const DbSequence *sequence, guint count, gint64 *first,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef struct {
  const DbSequence *sequence;
  guint count;
} DbIdNeed;

/* For when ids of several kinds are about to be taken: those that are short are reserved together.
 */
gboolean db_expect_ids(Db *db, const DbIdNeed *needs, guint count,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
