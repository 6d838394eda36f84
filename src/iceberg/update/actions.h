/* The actions, by the file that has them. Each gets an update whose own members have been checked
 * against the table in apply.c. */
#pragma once

#include "iceberg/update/draft.h"

typedef gboolean Action(Draft *draft, const json_t *update, GError **error);

/* identity.c */
Action assign_uuid, upgrade_format_version, set_location;
const char *uuid_name(MetadataKind kind);
gboolean format_version_check(MetadataKind kind, gint64 version, GError **error);
gboolean location_store(Draft *draft, const char *location, GError **error);
char *location_without_last_slashes(const char *location);

/* schemas.c */
Action add_schema, set_current_schema, remove_schemas;
/* Takes a result of schema_normalise. */
gboolean schema_store(Draft *draft, json_t *schema, GError **error);

/* specs.c */
Action add_spec, set_default_spec, remove_specs;
gboolean spec_store(Draft *draft, const json_t *sent, GError **error);
gboolean spec_check_form(const json_t *spec, GError **error);
/* Whether Java can bind every spec to the current schema. The lists must have been stored. */
gboolean specs_check_fit(Draft *draft, GError **error);

/* sort_orders.c */
Action add_sort_order, set_default_sort_order;
gboolean sort_order_store(Draft *draft, const json_t *sent, GError **error);
gboolean sort_order_check_form(const json_t *order, GError **error);
gboolean sort_order_check_fit(Draft *draft, GError **error);

/* snapshots.c */
Action add_snapshot, remove_snapshots;

/* refs.c */
Action set_snapshot_ref, remove_snapshot_ref;
void refs_remove_to(Draft *draft, gint64 snapshot_id);

/* attachments.c */
Action set_statistics, remove_statistics, set_partition_statistics, remove_partition_statistics;
Action add_encryption_key, remove_encryption_key;

/* properties.c */
Action set_properties, remove_properties;
gboolean properties_store(Draft *draft, const json_t *properties, GError **error);
/* The fallback also stands for what is no number, so that such a table can still be mended. */
gint64 property_number(const json_t *metadata, const char *key, gint64 fallback);
const char *property_text(const json_t *metadata, const char *key);

/* views.c */
Action add_view_version, set_current_view_version;
gboolean view_version_store(Draft *draft, const json_t *sent, GError **error);
gboolean view_version_check_form(const json_t *version, GError **error);
gboolean view_finish(Draft *draft, GError **error);
