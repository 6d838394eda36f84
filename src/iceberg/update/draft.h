/* Metadata while one request changes it. It begins as a shallow copy of its base, and a part is
 * copied only when it is first changed. */
#pragma once

#include "iceberg/update/columns.h"
#include "iceberg/update/metadata_update.h"
#include "iceberg/update/roster.h"

#define MAIN_BRANCH "main"

enum { LAST_ADDED = -1, NO_SNAPSHOT = -1, FIRST_PARTITION_ID = 1000 };
enum { DEFAULT_TABLE_FORMAT = 2, HIGHEST_TABLE_FORMAT = 3, VIEW_FORMAT = 1 };

/* The lists before SNAPSHOTS have ids that the server assigns. */
typedef enum {
  SCHEMAS,
  SPECS,
  SORT_ORDERS,
  VERSIONS,
  SNAPSHOTS,
  STATISTICS,
  PARTITION_STATISTICS,
  ENCRYPTION_KEYS,
  LIST_COUNT,
} ListName;

typedef struct {
  const char *name;
  const char *id_name;
  /* The member of the metadata that says which entry is in use, if any. */
  const char *current_name;
  const char *noun;
} ListForm;

extern const ListForm list_forms[LIST_COUNT];

typedef struct {
  MetadataKind kind;
  const Occasion *occasion;
  /* For a new table or view, metadata that has nothing in it. */
  json_t *base;
  gboolean is_new;
  /* Its lists lag behind their rosters until draft_store_lists. */
  json_t *metadata;
  Roster *lists[LIST_COUNT];
  /* What LAST_ADDED means in each list, or LAST_ADDED if nothing. */
  gint64 last_added[LIST_COUNT];
  gboolean has_changed;
  /* The time of the change, which is never before the base's. */
  gint64 now;

  /* The snapshots or view versions that this request added, as a set of ID_KEYs. */
  json_t *added;
  /* Those of the snapshots that it then made current. */
  json_t *added_to_main;
  gboolean has_removed_snapshots;
  gboolean has_set_version;

  /* Indexes that are built when first needed. */
  GHashTable *columns_by_schema;
  json_t *ref_names_by_snapshot;
  json_t *partition_ids;
} Draft;

/* The base may be NULL. The format version is only for that case. */
Draft *draft_new(MetadataKind kind, json_t *base, gint64 format_version, const Occasion *occasion);
void draft_free(Draft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

gint64 draft_number(const Draft *self, const char *name);
gint64 draft_format(const Draft *self);
void draft_raise(Draft *self, const char *name, gint64 at_least);

/* An object or a plain list of the metadata, which may then be changed. */
json_t *draft_edit(Draft *self, const char *name);

/* roster_adopt, after which LAST_ADDED means this entry. */
gboolean draft_adopt(Draft *self, ListName list, json_t *entry, Describe describe, gint64 lowest_id,
                     gboolean *is_added, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The id may be LAST_ADDED. */
json_t *draft_find(Draft *self, ListName list, gint64 id, GError **error) G_GNUC_WARN_UNUSED_RESULT;
json_t *draft_current(Draft *self, ListName list, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean draft_set_current(Draft *self, ListName list, gint64 id,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Unknown ids are ignored. Fails for the one in use. */
gboolean draft_remove(Draft *self, ListName list, const json_t *ids,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Of the current schema. */
const Columns *draft_columns(Draft *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;

void draft_store_lists(Draft *self);
