/* Stored metadata is brought into the one form that the actions rely on. */
#include "base/error.h"
#include "iceberg/update/actions.h"

static gboolean check(const json_t *metadata, const Member *members, GError **error) {
  return members_check(metadata, members, "It", error);
}

static void supply(json_t *object, const char *name, json_t *value) {
  if (member(object, name) == NULL)
    json_object_set(object, name, value);
  json_decref(value);
}

static gboolean check_entries(const json_t *metadata, const char *name, const Member *members,
                              GError **error) {
  g_autofree char *what = g_strdup_printf("Each of '%s'", name);
  if (!check(metadata, MEMBERS({name, SOME_OBJECTS, OPTIONAL}), error))
    return FALSE;
  FOR_EACH (entry, member(metadata, name))
    if (!members_check(entry, members, what, error))
      return FALSE;
  return TRUE;
}

/* Gives the set of the list's ids. */
static json_t *check_ids(const json_t *metadata, ListName list, GError **error) {
  const ListForm *form = &list_forms[list];
  const Member *members = MEMBERS({form->id_name, list < SNAPSHOTS ? AN_INT : A_LONG, NEEDED});
  if (!check_entries(metadata, form->name, members, error))
    return NULL;
  g_autoptr(json_t) ids = json_object();
  FOR_EACH (entry, member(metadata, form->name))
    if (!key_set_add(ids, ID_KEY(member_number(entry, form->id_name))))
      return fail_null(error, ERROR_DAMAGED, "Two of '%s' have the same id", form->name);
  return g_steal_pointer(&ids);
}

static gboolean check_list(const json_t *metadata, ListName list,
                           gboolean (*check_form)(const json_t *, GError **), GError **error) {
  const ListForm *form = &list_forms[list];
  g_autoptr(json_t) ids = check_ids(metadata, list, error);
  if (ids == NULL)
    return FALSE;
  FOR_EACH (entry, member(metadata, form->name))
    if (!check_form(entry, error))
      return FALSE;
  return TRUE;
}

static const json_t *find_entry(const json_t *metadata, ListName list, const json_t *id) {
  FOR_EACH (entry, member(metadata, list_forms[list].name))
    if (json_equal(id, member(entry, list_forms[list].id_name)))
      return entry;
  return NULL;
}

static gboolean check_current(const json_t *metadata, ListName list, GError **error) {
  const ListForm *form = &list_forms[list];
  return find_entry(metadata, list, member(metadata, form->current_name)) != NULL ||
         fail(error, ERROR_DAMAGED, "'%s' names none of '%s'", form->current_name, form->name);
}

static gboolean check_current_schema(const json_t *view, GError **error) {
  const json_t *version = find_entry(view, VERSIONS, member(view, "current-version-id"));
  return find_entry(view, SCHEMAS, member(version, "schema-id")) != NULL ||
         fail(error, ERROR_DAMAGED, "The current version names none of 'schemas'");
}

static gboolean schema_check_form(const json_t *schema, GError **error) {
  return members_check(schema, MEMBERS({"fields", SOME_OBJECTS, NEEDED}), "A schema", error);
}

static void supply_schema_ids(const json_t *metadata) {
  FOR_EACH (schema, member(metadata, "schemas"))
    supply(schema, "schema-id", json_integer(0));
}

/* Gives the highest. */
static gint64 supply_partition_ids(const json_t *fields) {
  gint64 highest = FIRST_PARTITION_ID - 1;
  FOR_EACH (field, fields) {
    supply(field, "field-id", json_integer(FIRST_PARTITION_ID + (json_int_t)field_index));
    highest = MAX(highest, member_number(field, "field-id"));
  }
  return highest;
}

static void supply_list(json_t *metadata, ListName list, json_t *only_entry) {
  const ListForm *form = &list_forms[list];
  if (member(metadata, form->name) == NULL && json_is_object(only_entry)) {
    supply(only_entry, form->id_name, json_integer(0));
    json_object_set_new(metadata, form->name, json_pack("[O]", only_entry));
    json_object_set(metadata, form->current_name, member(only_entry, form->id_name));
  }
  json_decref(only_entry);
}

static void supply_first_format(json_t *metadata) {
  json_t *fields = member(metadata, "partition-spec");
  supply_list(metadata, SCHEMAS, json_incref(member(metadata, "schema")));
  supply_list(metadata, SPECS, fields != NULL ? json_pack("{sO}", "fields", fields) : NULL);
  supply_list(metadata, SORT_ORDERS, json_pack("{s[]}", "fields"));
}

static gboolean complete_layout(json_t *metadata, gint64 format_version, GError **error) {
  if (format_version == 1)
    supply_first_format(metadata);
  supply_schema_ids(metadata);
  if (!check_list(metadata, SCHEMAS, schema_check_form, error) ||
      !check_current(metadata, SCHEMAS, error) ||
      !check_list(metadata, SPECS, spec_check_form, error) ||
      !check_current(metadata, SPECS, error) ||
      !check_list(metadata, SORT_ORDERS, sort_order_check_form, error) ||
      !check_current(metadata, SORT_ORDERS, error))
    return FALSE;
  gint64 highest = FIRST_PARTITION_ID - 1;
  FOR_EACH (spec, member(metadata, "partition-specs")) {
    const gint64 highest_of_spec = supply_partition_ids(member(spec, "fields"));
    highest = MAX(highest, highest_of_spec);
  }
  supply(metadata, "last-partition-id", json_integer(highest));
  return TRUE;
}

static gboolean check_sequence_numbers(const json_t *metadata, gint64 format_version,
                                       GError **error) {
  const gint64 last = format_version > 1 ? member_number(metadata, "last-sequence-number") : 0;
  FOR_EACH (snapshot, member(metadata, "snapshots"))
    if (member_number(snapshot, "sequence-number") > last)
      return fail(error, ERROR_DAMAGED, "A snapshot is beyond 'last-sequence-number'");
  return TRUE;
}

static gboolean complete_main(json_t *metadata, GError **error) {
  json_t *refs = member(metadata, "refs");
  json_t *current = member(metadata, "current-snapshot-id");
  if (current != NULL && json_integer_value(current) == NO_SNAPSHOT)
    current = NULL;
  if (current != NULL)
    supply(refs, MAIN_BRANCH, json_pack("{sOss}", "snapshot-id", current, "type", "branch"));
  const json_t *of_main = member(member(refs, MAIN_BRANCH), "snapshot-id");
  return of_main == current || json_equal(of_main, current) ||
         fail(error, ERROR_DAMAGED, "'current-snapshot-id' and the main branch differ");
}

static gboolean complete_refs(json_t *metadata, GError **error) {
  static const Member members[] = {{"snapshot-id", A_LONG, NEEDED}, {"type", A_TEXT, NEEDED}, {0}};
  g_autoptr(json_t) ids = check_ids(metadata, SNAPSHOTS, error);
  supply(metadata, "refs", json_object());
  if (ids == NULL || !complete_main(metadata, error))
    return FALSE;
  if (key_set_has(ids, ID_KEY(NO_SNAPSHOT)))
    return fail(error, ERROR_DAMAGED, "A snapshot has the id that means none");
  const char *name;
  json_t *ref;
  json_object_foreach (member(metadata, "refs"), name, ref) {
    if (!members_check(ref, members, "Each of 'refs'", error))
      return FALSE;
    if (!key_set_has(ids, ID_KEY(member_number(ref, "snapshot-id"))))
      return fail(error, ERROR_DAMAGED, "A branch or tag names none of 'snapshots'");
  }
  return TRUE;
}

static gboolean complete_other_lists(json_t *metadata, GError **error) {
  static const char *const always_there[] = {"snapshots", "statistics", "partition-statistics",
                                             "snapshot-log", "metadata-log"};
  const Member id = {"snapshot-id", A_LONG, NEEDED};
  const Member time = {"timestamp-ms", A_LONG, NEEDED};
  for (gsize index = 0; index < G_N_ELEMENTS(always_there); index++)
    supply(metadata, always_there[index], json_array());
  return check_entries(metadata, "statistics", MEMBERS(id), error) &&
         check_entries(metadata, "partition-statistics", MEMBERS(id), error) &&
         check_entries(metadata, "snapshot-log", MEMBERS(time, id), error) &&
         check_entries(metadata, "metadata-log", MEMBERS(time, {"metadata-file", A_TEXT, NEEDED}),
                       error) &&
         check_entries(metadata, "encryption-keys", MEMBERS({"key-id", A_TEXT, NEEDED}), error);
}

static gboolean complete_table(json_t *metadata, GError **error) {
  const gint64 format_version = member_number(metadata, "format-version");
  const Presence from_second = format_version >= 2 ? NEEDED : OPTIONAL;
  const Member *members =
      MEMBERS({"table-uuid", A_TEXT, from_second}, {"last-sequence-number", A_LONG, from_second},
              {"next-row-id", A_LONG, format_version >= 3 ? NEEDED : OPTIONAL},
              {"last-updated-ms", A_LONG, NEEDED}, {"last-column-id", AN_INT, NEEDED},
              {"last-partition-id", AN_INT, OPTIONAL}, {"current-snapshot-id", A_LONG, OPTIONAL},
              {"refs", AN_OBJECT, OPTIONAL});
  return check(metadata, members, error) && complete_layout(metadata, format_version, error) &&
         complete_other_lists(metadata, error) && complete_refs(metadata, error) &&
         check_sequence_numbers(metadata, format_version, error);
}

static gboolean complete_view(json_t *metadata, GError **error) {
  const Member *members =
      MEMBERS({"view-uuid", A_TEXT, NEEDED}, {"version-log", SOME_OBJECTS, NEEDED});
  const Member *log_members =
      MEMBERS({"timestamp-ms", A_LONG, NEEDED}, {"version-id", AN_INT, NEEDED});
  supply_schema_ids(metadata);
  return check(metadata, members, error) &&
         check_list(metadata, SCHEMAS, schema_check_form, error) &&
         check_list(metadata, VERSIONS, view_version_check_form, error) &&
         check_current(metadata, VERSIONS, error) && check_current_schema(metadata, error) &&
         check_entries(metadata, "version-log", log_members, error);
}

gboolean metadata_complete(MetadataKind kind, json_t *metadata, GError **error) {
  const Member *members = MEMBERS({"format-version", AN_INT, NEEDED}, {"location", A_TEXT, NEEDED},
                                  {"properties", A_TEXT_MAP, OPTIONAL});
  if (check(metadata, members, error) &&
      format_version_check(kind, member_number(metadata, "format-version"), error) &&
      (kind == TABLE_METADATA ? complete_table : complete_view)(metadata, error)) {
    supply(metadata, "properties", json_object());
    return TRUE;
  }
  return error_recast(error, ERROR_INVALID_INPUT, ERROR_DAMAGED);
}
