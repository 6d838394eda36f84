#include "catalog/receipts.h"

#include "base/error.h"

gboolean receipts_are_kept(const Db *db) {
  return receipt_store_exists(db);
}

gboolean receipt_find(Db *db, const char *key, Receipt *found, GError **error) {
  return receipt_store_find(db, key, found, error);
}

/* The next attempt finds out whether it was written. */
gboolean receipt_record_alone(Db *db, const Receipt *receipt, GError **error) {
  db_release(db);
  if (!db_begin(db, error) || !receipt_store_add(db, receipt, error))
    return FALSE;
  return db_commit(db, error) || error_recast(error, ERROR_OUTCOME_UNKNOWN, ERROR_RETRY);
}

gboolean receipts_prune(Db *db, GError **error) {
  return receipt_store_prune(db, (gint64)2 * RECEIPT_LIFETIME_MINUTES * 60 * 1000, error);
}
