/* Recognising a commit that has landed already, by its snapshots. A client that is refused deletes
 * the files of its commit, so the refusal of a resend would break the table. */
#pragma once

#include "catalog/iceberg/draft.h"

/* For edits that cannot be applied. If `has_landed`, then `text` is a lone edit's table as it now
 * is. Fails with ERROR_PARTLY_THERE if a snapshot is there, and the rest is not. */
gboolean resend_recognise(Db *db, const Edit *edits, guint count, MetadataShare *share,
                          gboolean *has_landed, MetadataText *text,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
