/* The table of actions, and the loop that applies a request's updates. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"
#include "iceberg/update/finish.h"
#include "iceberg/update/logs.h"

enum { TABLES = 1 << TABLE_METADATA, VIEWS = 1 << VIEW_METADATA };

typedef struct {
  const char *name;
  Action *apply;
  int kinds;
  /* The member that it needs, unless it checks that itself. */
  const char *argument;
  Shape shape;
} ActionRow;

static const ActionRow actions[] = {
    {"add-snapshot", add_snapshot, TABLES, "snapshot", AN_OBJECT},
    {"set-snapshot-ref", set_snapshot_ref, TABLES, "ref-name", A_TEXT},
    {"remove-snapshots", remove_snapshots, TABLES, "snapshot-ids", SOME_LONGS},
    {"remove-snapshot-ref", remove_snapshot_ref, TABLES, "ref-name", A_TEXT},
    {"assign-uuid", assign_uuid, TABLES | VIEWS, "uuid", A_TEXT},
    {"upgrade-format-version", upgrade_format_version, TABLES | VIEWS, "format-version", AN_INT},
    {"set-location", set_location, TABLES | VIEWS, "location", A_TEXT},
    {"set-properties", set_properties, TABLES | VIEWS, NULL, A_TEXT_MAP},
    {"remove-properties", remove_properties, TABLES | VIEWS, NULL, SOME_TEXTS},
    {"add-schema", add_schema, TABLES | VIEWS, "schema", AN_OBJECT},
    {"set-current-schema", set_current_schema, TABLES, "schema-id", AN_INT},
    {"remove-schemas", remove_schemas, TABLES, "schema-ids", SOME_INTS},
    {"add-spec", add_spec, TABLES, "spec", AN_OBJECT},
    {"set-default-spec", set_default_spec, TABLES, "spec-id", AN_INT},
    {"remove-partition-specs", remove_specs, TABLES, "spec-ids", SOME_INTS},
    {"add-sort-order", add_sort_order, TABLES, "sort-order", AN_OBJECT},
    {"set-default-sort-order", set_default_sort_order, TABLES, "sort-order-id", AN_INT},
    {"set-statistics", set_statistics, TABLES, "statistics", AN_OBJECT},
    {"remove-statistics", remove_statistics, TABLES, "snapshot-id", A_LONG},
    {"set-partition-statistics", set_partition_statistics, TABLES, "partition-statistics",
     AN_OBJECT},
    {"remove-partition-statistics", remove_partition_statistics, TABLES, "snapshot-id", A_LONG},
    {"add-encryption-key", add_encryption_key, TABLES, "encryption-key", AN_OBJECT},
    {"remove-encryption-key", remove_encryption_key, TABLES, "key-id", A_TEXT},
    {"add-view-version", add_view_version, VIEWS, "view-version", AN_OBJECT},
    {"set-current-view-version", set_current_view_version, VIEWS, "view-version-id", AN_INT},
};

static const ActionRow *find_action(MetadataKind kind, const json_t *update, GError **error) {
  if (!members_check(update, MEMBERS({"action", A_TEXT, NEEDED}), "An update", error))
    return NULL;
  const char *name = member_text(update, "action");
  for (const ActionRow *row = actions; row < actions + G_N_ELEMENTS(actions); row++)
    if ((row->kinds & 1 << kind) != 0 && text_equal_caseless(name, row->name))
      return row;
  return fail_null(error, ERROR_INVALID_INPUT, "'%s' is not an action on a %s", name,
                   kind == TABLE_METADATA ? "table" : "view");
}

static gboolean apply(Draft *draft, const json_t *update, GError **error) {
  const ActionRow *row = find_action(draft->kind, update, error);
  if (row == NULL)
    return FALSE;
  if (members_check(update, MEMBERS({row->argument, row->shape, NEEDED}), "The update", error) &&
      row->apply(draft, update, error))
    return TRUE;
  g_prefix_error(error, "Cannot apply %s: ", row->name);
  return FALSE;
}

/* A staged create may be of format 1, to which nothing could be upgraded. The action itself will
 * refuse a version that does not exist. */
static gint64 first_format_version(const json_t *updates) {
  FOR_EACH (update, updates)
    if (text_equal_caseless(member_text(update, "action"), "upgrade-format-version"))
      return CLAMP(member_number(update, "format-version"), 1, HIGHEST_TABLE_FORMAT);
  return DEFAULT_TABLE_FORMAT;
}

json_t *metadata_update(MetadataKind kind, json_t *base, const json_t *updates,
                        const Occasion *occasion, GError **error) {
  if (updates != NULL && !json_is_null(updates) && !json_is_array(updates))
    return fail_null(error, ERROR_INVALID_INPUT, "'updates' must be a list");
  if (!members_check_limits(updates, error))
    return NULL;
  g_autoptr(Draft) draft =
      draft_new(kind, base, base == NULL ? first_format_version(updates) : 0, occasion);
  if (kind == TABLE_METADATA)
    logs_begin(draft);
  FOR_EACH (update, updates)
    if (!apply(draft, update, error))
      return NULL;
  return draft_finish(draft, error);
}
