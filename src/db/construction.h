/* Laying out a database and filling it, with no other process doing the same.
 *
 * Foreign keys are not checked meanwhile, so tables may come in any order. Where the database can
 * take definitions back, all of it is one transaction. Elsewhere each statement stands at once. */
#pragma once

#include "db/db.h"

typedef struct DbConstruction DbConstruction;

/* Waits a while for its turn, and then gives the pool the layout that is there. */
DbConstruction *db_construction_begin(DbPool *pool, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void db_construction_free(DbConstruction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbConstruction, db_construction_free)

Db *db_construction_db(const DbConstruction *self);
gboolean db_construction_is_atomic(const DbConstruction *self);

/* Runs definitions in the words of dialect.h, and gives the pool the new layout. Indexes and
 * foreign keys may be left to the end, when they cost least. */
gboolean db_construction_define(DbConstruction *self, const GPtrArray *definitions,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;

gboolean db_construction_finish(DbConstruction *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
