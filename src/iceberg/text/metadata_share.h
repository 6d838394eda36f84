/* The memory that all calls may hold between them for whole metadata files (rest.metadata-memory).
 *
 * A call learns what it needs only as it reads, so it may wait while it holds some. They cannot all
 * wait for each other: half of the memory is kept for one at a time, and none may need more. */
#pragma once

#include <glib.h>

/* One call's share. Starts zeroed. */
typedef struct {
  gsize held;
  gboolean is_settled;
} MetadataShare;

/* Waits for room. Fails with ERROR_LIMIT if there can never be enough, and with ERROR_BUSY after
 * limits.request-time. */
gboolean metadata_share_grow(MetadataShare *self, gsize more,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Gives back all but that much. */
void metadata_share_keep(MetadataShare *self, gsize most);
/* The same, for a call that will not ask again, and may be slow to let go. */
void metadata_share_settle(MetadataShare *self, gsize most);
void metadata_share_clear(MetadataShare *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MetadataShare, metadata_share_clear)

gsize metadata_memory_in_use(void);
/* Whether some call waits for room. */
gboolean metadata_memory_is_wanted(void);
