/* Writing the body of a reply. */
#pragma once

#include "iceberg/text/metadata_text.h"
#include "rest_api/exchange.h"

/* A JSON string, even of bytes that a store or a URL held and that are not UTF-8. */
json_t *output_text(const char *text);

/* Takes over the value. */
void output_json(RestReply *reply, json_t *value);
/* Counts the body against the reply's share, for one whose size grows with the catalog. */
gboolean output_pay(RestReply *reply, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* It names the file, which never changes, and whether the reply leaves out snapshots. */
char *output_etag(const char *pointer, gboolean is_trimmed);

/* A LoadTableResult or a LoadViewResult. The text has no location if the table is only staged. */
void output_metadata(RestReply *reply, const MetadataText *text, gboolean is_trimmed);
