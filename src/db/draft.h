/* A new store that is a file, which gets its name only when it is whole.
 *
 * Otherwise one that failed would leave an empty database there, for a restore to take. */
#pragma once

#include <glib.h>

typedef struct DbDraft DbDraft;

/* For a database on a server, or a file that is there already, the draft is the store itself. */
DbDraft *db_draft_begin(const char *url, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Deletes a file that was not published. */
void db_draft_free(DbDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbDraft, db_draft_free)

/* Where to make it. */
const char *db_draft_url(const DbDraft *self);

/* Its pool must have been freed. */
gboolean db_draft_publish(DbDraft *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
