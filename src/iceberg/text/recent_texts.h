/* What this node has already worked out about small metadata files. People do mend those in place,
 * so a file counts as known only once its bytes, or its stamp on local disk, are found the same. */
#pragma once

#include "iceberg/update/metadata_update.h"

/* It is reference counted, and only its stamp changes once it is kept. */
typedef struct {
  char *location;
  /* It is metadata of this kind. */
  GBytes *json;
  MetadataKind kind;
  /* Either may be NULL. The second says where the tree's elements are in the text (dump.h). */
  json_t *tree;
  GHashTable *spans;
  gsize tree_size;
  /* From file_stamp, before a reading that found these bytes. */
  _Atomic guint64 stamp;
  GList link;
} RecentText;

/* Whether a text of that size is kept at all. */
gboolean recent_texts_take(gsize size);

/* These take references to their arguments. A text takes the place of any at its own location or at
 * `predecessor`, which may be NULL. */
void recent_texts_add(const RecentText *parts, const char *predecessor);
RecentText *recent_texts_find(const char *location);

void recent_text_unref(RecentText *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecentText, recent_text_unref)

/* Their part of rest.metadata-memory. */
gsize recent_texts_room(void);
