/* Deleting tables' rows. */
#pragma once

#include "store/record/records.h"

/* For the readings with which the deletion of these tables will begin. */
void table_store_foresee_deletion(Db *db, Record *const *stored, guint count);

/* Deletes from one to SQL_LONGEST_LIST tables with every row that refers to them, including those
 * that only stock servers write. */
gboolean table_store_delete(Db *db, Record *const *stored, guint count,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
