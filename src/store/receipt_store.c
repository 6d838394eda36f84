#include "store/receipt_store.h"

#include "base/error.h"

void receipt_clear(Receipt *self) {
  g_clear_pointer(&self->key, g_free);
  g_clear_pointer(&self->digest, g_free);
  g_clear_pointer(&self->result, g_free);
}

gboolean receipt_store_exists(const Db *db) {
  return db_has_table(db, "ICELATCH_RECEIPTS");
}

gboolean receipt_store_find(Db *db, const char *key, Receipt *found, GError **error) {
  g_autoptr(DbRows) rows =
      db_query(db, error,
               "SELECT DIGEST, STATUS, OUTCOME FROM ICELATCH_RECEIPTS WHERE REQUEST_KEY = ?", key);
  if (rows != NULL && db_next(rows))
    *found = (Receipt){g_strdup(key), g_strdup(db_text(rows, 0)), db_integer(rows, 1),
                       g_strdup(db_text(rows, 2))};
  return rows != NULL;
}

gboolean receipt_store_add(Db *db, const Receipt *receipt, GError **error) {
  return db_execute(db, error,
                    "INSERT INTO ICELATCH_RECEIPTS (REQUEST_KEY, DIGEST, STATUS, OUTCOME,"
                    " RECORDED_AT) VALUES (?, ?, ?, ?, NOW_MS())",
                    receipt->key, receipt->digest, receipt->status, receipt->result);
}

gboolean receipt_store_prune(Db *db, gint64 max_age, GError **error) {
  gint64 newest_due = 0;
  if (!receipt_store_exists(db))
    return TRUE;
  /* It reads first, since a delete would make SQLite's writers wait even if it found nothing. */
  if (!db_take_integer(db_query(db, error,
                                "SELECT MAX(RECORDED_AT) FROM ICELATCH_RECEIPTS"
                                " WHERE RECORDED_AT < NOW_MS() - ?",
                                max_age),
                       &newest_due))
    return FALSE;
  return newest_due == 0 ||
         db_execute(db, error, "DELETE FROM ICELATCH_RECEIPTS WHERE RECORDED_AT <= ?", newest_due);
}
