/* A metadata file's whole JSON, between storage and jansson. What these take of memory is added to
 * the caller's share. Errors name the file. */
#pragma once

#include "iceberg/text/metadata_share.h"
#include "iceberg/update/metadata_update.h"

typedef struct {
  char *location;
  /* Plain, however the file is packed. */
  GBytes *json;
} MetadataText;

void metadata_text_clear(MetadataText *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MetadataText, metadata_text_clear)

/* Fills in the JSON from the location. Fails as warehouse_read does, or with ERROR_DAMAGED. */
gboolean metadata_text_read(MetadataText *self, MetadataShare *share,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* For a text that is passed on as it is: whether it is one JSON object, and metadata of that kind.
 * That costs next to nothing the second time. */
gboolean metadata_text_check(const MetadataText *self, MetadataKind kind,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The result has passed metadata_complete, and must not be changed. The share gets room for one
 * dump of it too. */
json_t *metadata_text_parse(const MetadataText *self, MetadataKind kind, MetadataShare *share,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Fills in the JSON for a new file. `base_location` is that of the one before it, or NULL. */
void metadata_text_fill(MetadataText *self, MetadataKind kind, json_t *metadata,
                        const char *base_location);

/* As a new file, in gzip if its name says so. */
gboolean metadata_text_write(const MetadataText *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
