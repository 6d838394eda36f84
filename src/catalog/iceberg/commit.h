/* Commits for which the server writes the metadata: of one entry or of many, all or nothing.
 *
 * It takes its turn in the tables' lock queue, drafts each edit, writes the files, and runs one
 * unit of work. If a writer that takes no lock gets in first, it drafts again. */
#pragma once

#include "catalog/iceberg/draft.h"
#include "lock/turn.h"

typedef struct {
  const Edit *edits;
  guint count;
  /* These two belong to the call, which gives them up once it has no more attempts to make. */
  Turn *turn;
  MetadataShare *share;
} Commit;

/* With one edit, `result` is its entry's metadata, and so is the result in the change's receipt.
 * ERROR_CONFLICT means that a requirement fails. */
gboolean commit_run(const Change *change, const Commit *commit, MetadataText *result,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
