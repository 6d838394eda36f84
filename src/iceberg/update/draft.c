#include "iceberg/update/draft.h"

#include "base/error.h"

const ListForm list_forms[LIST_COUNT] = {
    [SCHEMAS] = {"schemas", "schema-id", "current-schema-id", "schema"},
    [SPECS] = {"partition-specs", "spec-id", "default-spec-id", "partition spec"},
    [SORT_ORDERS] = {"sort-orders", "order-id", "default-sort-order-id", "sort order"},
    [VERSIONS] = {"versions", "version-id", "current-version-id", "view version"},
    [SNAPSHOTS] = {"snapshots", "snapshot-id", NULL, "snapshot"},
    [STATISTICS] = {"statistics", "snapshot-id", NULL, "statistics file"},
    [PARTITION_STATISTICS] = {"partition-statistics", "snapshot-id", NULL, "statistics file"},
    [ENCRYPTION_KEYS] = {"encryption-keys", "key-id", NULL, "encryption key"},
};

/* The nulls keep places, so that members come in Java's order. */
static json_t *empty_table(gint64 format_version) {
  json_t *table = json_loads(
      "{\"format-version\": null, \"table-uuid\": null, \"location\": null,"
      " \"last-sequence-number\": 0, \"last-updated-ms\": 0, \"last-column-id\": 0,"
      " \"current-schema-id\": 0, \"schemas\": [], \"default-spec-id\": 0, \"partition-specs\": [],"
      " \"last-partition-id\": 999, \"default-sort-order-id\": 0, \"sort-orders\": [],"
      " \"properties\": {}, \"current-snapshot-id\": -1, \"next-row-id\": 0, \"refs\": {},"
      " \"snapshots\": [], \"statistics\": [], \"partition-statistics\": [], \"snapshot-log\": [],"
      " \"metadata-log\": []}",
      0, NULL);
  member_set_number(table, "format-version", format_version);
  if (format_version < 3)
    json_object_del(table, "next-row-id");
  return table;
}

static json_t *empty_view(void) {
  return json_loads("{\"view-uuid\": null, \"format-version\": 1, \"location\": null,"
                    " \"properties\": {}, \"schemas\": [], \"current-version-id\": 0,"
                    " \"versions\": [], \"version-log\": []}",
                    0, NULL);
}

Draft *draft_new(MetadataKind kind, json_t *base, gint64 format_version, const Occasion *occasion) {
  Draft *self = g_new(Draft, 1);
  *self = (Draft){.kind = kind,
                  .occasion = occasion,
                  .base = base != NULL             ? json_incref(base)
                          : kind == TABLE_METADATA ? empty_table(format_version)
                                                   : empty_view(),
                  .is_new = base == NULL,
                  .has_changed = base == NULL,
                  .now = occasion->now,
                  .added = json_object(),
                  .added_to_main = json_object(),
                  .columns_by_schema =
                      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)columns_free)};
  self->metadata = json_copy(self->base);
  for (ListName list = 0; list < LIST_COUNT; list++) {
    self->lists[list] = roster_new(self->metadata, list_forms[list].name, list_forms[list].id_name);
    self->last_added[list] = LAST_ADDED;
  }
  return self;
}

void draft_free(Draft *self) {
  for (ListName list = 0; list < LIST_COUNT; list++)
    roster_free(self->lists[list]);
  json_decref(self->base);
  json_decref(self->metadata);
  json_decref(self->added);
  json_decref(self->added_to_main);
  g_hash_table_unref(self->columns_by_schema);
  json_decref(self->ref_names_by_snapshot);
  json_decref(self->partition_ids);
  g_free(self);
}

gint64 draft_number(const Draft *self, const char *name) {
  return member_number(self->metadata, name);
}

gint64 draft_format(const Draft *self) {
  return draft_number(self, "format-version");
}

void draft_raise(Draft *self, const char *name, gint64 at_least) {
  if (draft_number(self, name) >= at_least)
    return;
  member_set_number(self->metadata, name, at_least);
  self->has_changed = TRUE;
}

json_t *draft_edit(Draft *self, const char *name) {
  json_t *part = member(self->metadata, name);
  if (part == member(self->base, name)) {
    part = json_copy(part);
    json_object_set_new(self->metadata, name, part);
  }
  self->has_changed = TRUE;
  return part;
}

gboolean draft_adopt(Draft *self, ListName list, json_t *entry, Describe describe, gint64 lowest_id,
                     gboolean *is_added, GError **error) {
  if (!roster_adopt(self->lists[list], entry, describe, lowest_id, is_added, error))
    return FALSE;
  self->last_added[list] = member_number(entry, list_forms[list].id_name);
  self->has_changed |= *is_added;
  return TRUE;
}

json_t *draft_find(Draft *self, ListName list, gint64 id, GError **error) {
  const char *noun = list_forms[list].noun;
  if (id == LAST_ADDED && (id = self->last_added[list]) == LAST_ADDED)
    return fail_null(error, ERROR_INVALID_OBJECT,
                     "-1 means the %s that this request added last, but it has added none", noun);
  json_t *entry = roster_get(self->lists[list], ID_KEY(id));
  if (entry == NULL)
    return fail_null(error, ERROR_INVALID_INPUT, "There is no %s with the id %s", noun, ID_KEY(id));
  return entry;
}

json_t *draft_current(Draft *self, ListName list, GError **error) {
  const ListForm *form = &list_forms[list];
  json_t *entry = roster_get(self->lists[list], ID_KEY(draft_number(self, form->current_name)));
  if (entry == NULL)
    return fail_null(error, ERROR_INVALID_INPUT, "No %s has been added and set as '%s'", form->noun,
                     form->current_name);
  return entry;
}

gboolean draft_set_current(Draft *self, ListName list, gint64 id, GError **error) {
  const ListForm *form = &list_forms[list];
  json_t *found = member(draft_find(self, list, id, error), form->id_name);
  if (found == NULL)
    return FALSE;
  self->has_changed |= json_integer_value(found) != draft_number(self, form->current_name);
  json_object_set(self->metadata, form->current_name, found);
  return TRUE;
}

gboolean draft_remove(Draft *self, ListName list, const json_t *ids, GError **error) {
  const ListForm *form = &list_forms[list];
  FOR_EACH (id, ids) {
    if (json_integer_value(id) == draft_number(self, form->current_name))
      return fail(error, ERROR_INVALID_INPUT, "The %s %s is in use, as '%s'", form->noun,
                  ID_KEY(json_integer_value(id)), form->current_name);
    roster_remove(self->lists[list], ID_KEY(json_integer_value(id)));
    self->has_changed = TRUE;
  }
  return TRUE;
}

const Columns *draft_columns(Draft *self, GError **error) {
  const json_t *schema = draft_current(self, SCHEMAS, error);
  if (schema == NULL)
    return NULL;
  gpointer key = GINT_TO_POINTER(member_number(schema, "schema-id"));
  Columns *columns = g_hash_table_lookup(self->columns_by_schema, key);
  if (columns == NULL && (columns = columns_new(schema, error)) != NULL)
    g_hash_table_insert(self->columns_by_schema, key, columns);
  return columns;
}

void draft_store_lists(Draft *self) {
  for (ListName list = 0; list < LIST_COUNT; list++)
    roster_store(self->lists[list]);
}
