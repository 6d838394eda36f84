/* What became of the requests that carried an idempotency key, so that a resend gets the same
 * answer from any node. */
#pragma once

#include "db/db.h"

typedef struct {
  /* Digests: of the key with its user, and of the request. */
  char *key;
  char *digest;
  /* The door's own words for the outcome. */
  gint64 status;
  char *result;
} Receipt;

void receipt_clear(Receipt *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Receipt, receipt_clear)

/* A store whose user may not create tables may lack the one for these. */
gboolean receipt_store_exists(const Db *db);

/* Leaves `found` empty if there is none. */
gboolean receipt_store_find(Db *db, const char *key, Receipt *found,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Fails with ERROR_RETRY if the key has one by now. */
gboolean receipt_store_add(Db *db, const Receipt *receipt,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean receipt_store_prune(Db *db, gint64 max_age, GError **error) G_GNUC_WARN_UNUSED_RESULT;
