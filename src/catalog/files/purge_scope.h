/* Which of a dropped Iceberg table's files nobody else needs. */
#pragma once

#include "db/db.h"

typedef struct PurgeScope PurgeScope;

/* `folders` are the table's own, resolved and claimed. It logs whose those are that it leaves out.
 * Fails with ERROR_META if all must stay for good. It keeps no connection. */
PurgeScope *purge_scope_find(Db *db, const GPtrArray *folders, const char *uuid,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
void purge_scope_free(PurgeScope *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PurgeScope, purge_scope_free)

gboolean purge_scope_has(PurgeScope *self, const char *file);
