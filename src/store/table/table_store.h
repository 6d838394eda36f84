#pragma once

#include "store/record/records.h"
#include "store/table/table_glance.h"

/* Fails with ERROR_NO_SUCH_OBJECT if there is none. */
Record *table_store_get(Db *db, const Name *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The same, holding until the transaction ends its row, and the rows of metadata_location and of
 * `other_key`. Those are where a stock server's conditional alter waits. */
Record *table_store_lock(Db *db, const Name *name, const char *other_key,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Those that exist of at most SQL_LONGEST_LIST tables in one database, in no order. */
GPtrArray *table_store_get_many(Db *db, const Name *database, char *const *names, guint count,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The same, in the order of their names, and held as by table_store_lock. They have nothing of the
 * history or of locks. */
GPtrArray *table_store_lock_many(Db *db, const Name *database, char *const *names, guint count,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;

gboolean table_store_insert(Db *db, gint64 database_id, const HmsTable *table, gint64 *id,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Writes what differs. The record's ids follow, but its table stays as it was. */
gboolean table_store_update(Db *db, Record *stored, gint64 database_id, const HmsTable *wanted,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

gboolean table_store_update_parameters(Db *db, const Record *stored, GHashTable *wanted,
                                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
