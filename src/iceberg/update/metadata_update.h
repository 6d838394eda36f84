/* What a REST catalog does to the metadata of tables and views, as pure functions on its JSON. No
 * request leads to metadata that Iceberg's own parsers refuse. Unknown fields are kept.
 *
 * A request is refused with ERROR_INVALID_INPUT where Java has IllegalArgumentException, with
 * ERROR_INVALID_OBJECT for its ValidationException, and with ERROR_CONFLICT if its writer may
 * reload and try again.
 *
 * Results share parts with the arguments, so none of them may be changed afterwards. */
#pragma once

#include "iceberg/json_pieces.h"

typedef enum { TABLE_METADATA, VIEW_METADATA } MetadataKind;

/* All that an update takes from outside the request. */
typedef struct {
  /* The file that the base was read from, or NULL. */
  const char *base_location;
  /* In milliseconds. */
  gint64 now;
  /* For a table or view that has none, if the request assigns none. */
  const char *new_uuid;
} Occasion;

/* Checks that a file's JSON can be served and updated, and fills in what old files lack, in place.
 * It does not look into types or summaries. ERROR_DAMAGED names the fault, and quotes nothing. */
gboolean metadata_complete(MetadataKind kind, json_t *metadata,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* From a CreateTableRequest or a CreateViewRequest, whose own location is ignored. */
json_t *metadata_create(MetadataKind kind, const json_t *request, const char *location,
                        const Occasion *occasion, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether the commit is the end of a staged create. */
gboolean requirements_assert_create(const json_t *requirements);

/* The base is NULL if the table does not exist, and the requirements may be. A malformed one is
 * reported before any that fails. */
gboolean requirements_check(MetadataKind kind, const json_t *base, const json_t *requirements,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The base has passed metadata_complete or is a result of these functions, or is NULL at the end of
 * a staged create. If nothing changes, the result is a new reference to the base itself. */
json_t *metadata_update(MetadataKind kind, json_t *base, const json_t *updates,
                        const Occasion *occasion, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether this is a resend of a commit that landed: it adds snapshots, and the base has each of
 * them, with the same id and manifest list. */
gboolean updates_have_landed(const json_t *base, const json_t *updates);

gboolean updates_add_snapshots(const json_t *updates);

/* Whether, their snapshots aside, a table is as they would leave it. A ref may have moved on. */
gboolean updates_are_in_effect(json_t *base, const json_t *updates);

/* Where the metadata's file goes. It ends in ".gz.metadata.json" exactly if it must be gzip. */
char *metadata_next_location(MetadataKind kind, const json_t *metadata, const char *base_location,
                             const char *file_uuid, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The locations that fell off the metadata log, if the table asks for those to be deleted. */
GPtrArray *metadata_files_let_go(const json_t *base, const json_t *updated);

/* A table's metadata with only the snapshots that a branch or a tag names. */
json_t *metadata_with_referenced_snapshots(json_t *metadata);
