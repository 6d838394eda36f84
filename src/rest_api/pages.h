/* Lists in pages. A token is the last name of the page before, so no change between two pages makes
 * a name come twice or not at all. */
#pragma once

#include "iceberg/json_pieces.h"
#include "rest_api/exchange.h"

/* Starts zeroed. */
typedef struct {
  /* NULL for the first. */
  char *after;
  /* 0 for all that there are. */
  guint size;
} Page;

void page_clear(Page *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

gboolean page_read(Page *self, const RestRequest *request,
                   GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* `names` begins with the page's, and goes on if there are more. This cuts it to the page, and
 * gives the token of the next, or JSON's null. */
json_t *page_cut(const Page *self, GPtrArray *names);
