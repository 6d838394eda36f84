/* Receipts, for a door. A change's own is written by its unit of work, from Change.receipt. */
#pragma once

#include "store/receipt_store.h"

/* For how long a client may resend. Receipts are kept for twice that. */
enum { RECEIPT_LIFETIME_MINUTES = 30 };

gboolean receipts_are_kept(const Db *db);
/* Leaves `found` empty if there is none. */
gboolean receipt_find(Db *db, const char *key, Receipt *found,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a request that changed nothing. Fails with ERROR_RETRY if the key has a receipt by now. */
gboolean receipt_record_alone(Db *db, const Receipt *receipt,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean receipts_prune(Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;
