/* JSON as compact text. */
#pragma once

#include "iceberg/text/recent_texts.h"

GBytes *dump_json(const json_t *value);

/* The same bytes, for metadata that shares nearly all the elements of its lists with an earlier
 * tree: their text is copied. `earlier` may be NULL. It sets `spans` for the next time. */
GBytes *dump_metadata(json_t *metadata, const RecentText *earlier, GHashTable **spans);
