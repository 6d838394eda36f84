/* The actions on partition specs. */
#include "base/error.h"
#include "iceberg/update/actions.h"
#include "iceberg/update/transforms.h"

gboolean spec_check_form(const json_t *spec, GError **error) {
  static const Member members[] = {{"name", A_TEXT, NEEDED},
                                   {"transform", A_TEXT, NEEDED},
                                   {"source-id", AN_INT, NEEDED},
                                   {"field-id", AN_INT, OPTIONAL},
                                   {0}};
  if (!members_check(spec, MEMBERS({"fields", SOME_OBJECTS, NEEDED}), "A partition spec", error))
    return FALSE;
  const json_t *fields = member(spec, "fields");
  FOR_EACH (field, fields) {
    if (!members_check(field, members, "A partition field", error))
      return FALSE;
    if ((member(field, "field-id") == NULL) != (member(last_of(fields), "field-id") == NULL))
      return fail(error, ERROR_INVALID_INPUT,
                  "Either all fields of a partition spec must have a 'field-id', or none");
  }
  return TRUE;
}

static void describe_spec(const json_t *spec, GString *description) {
  FOR_EACH (field, member(spec, "fields")) {
    transform_describe(field, description);
    describe_text(member_text(field, "name"), description);
  }
}

static gboolean check_field_fit(const json_t *field, const Columns *columns, gboolean is_in_use,
                                GError **error) {
  const Column *source = columns_find(columns, member_number(field, "source-id"));
  const Column *namesake = columns_find_named(columns, member_text(field, "name"));
  if (source != NULL && namesake != NULL && namesake != source)
    return fail(error, ERROR_INVALID_INPUT, "It has the name of a column that is not its source");
  /* An old spec may have lost its source. If it has not, Java still binds the transform to it. */
  if (transform_is_void(field) || (source == NULL && !is_in_use))
    return TRUE;
  if (!transform_check_source(field, columns, error))
    return FALSE;
  if (is_in_use && source != NULL && source->is_repeated)
    return fail(error, ERROR_INVALID_OBJECT, "Its source lies in a list or a map");
  return TRUE;
}

static gboolean check_fit(const json_t *spec, const Columns *columns, gboolean is_in_use,
                          GError **error) {
  FOR_EACH (field, member(spec, "fields"))
    if (!check_field_fit(field, columns, is_in_use, error)) {
      g_prefix_error(error, "Partition field '%s': ", member_text(field, "name"));
      return FALSE;
    }
  return TRUE;
}

gboolean specs_check_fit(Draft *draft, GError **error) {
  const Columns *columns = draft_columns(draft, error);
  const json_t *in_use = columns != NULL ? draft_current(draft, SPECS, error) : NULL;
  if (in_use == NULL)
    return FALSE;
  FOR_EACH (spec, member(draft->metadata, "partition-specs"))
    if (!check_fit(spec, columns, spec == in_use, error)) {
      g_prefix_error(error, "The current schema does not fit partition spec %s: ",
                     ID_KEY(member_number(spec, "spec-id")));
      return FALSE;
    }
  return TRUE;
}

static char *source_and_transform(const json_t *field) {
  GString *description = g_string_new(NULL);
  transform_describe(field, description);
  return g_string_free(description, FALSE);
}

static void remember_ids(Draft *draft, const json_t *spec) {
  FOR_EACH (field, member(spec, "fields")) {
    g_autofree char *key = source_and_transform(field);
    json_object_set(draft->partition_ids, key, member(field, "field-id"));
  }
}

static void index_ids(Draft *draft) {
  if (draft->partition_ids != NULL)
    return;
  draft->partition_ids = json_object();
  FOR_EACH (spec, member(draft->base, "partition-specs"))
    remember_ids(draft, spec);
}

/* Java would count from 1000 in every spec. From format 2, that gives one id two meanings. */
static gboolean assign_ids(Draft *draft, const json_t *fields, GError **error) {
  const gboolean is_first_format = draft_format(draft) == 1;
  gint64 last = is_first_format ? FIRST_PARTITION_ID - 1 : draft_number(draft, "last-partition-id");
  FOR_EACH (field, fields) {
    g_autofree char *key = source_and_transform(field);
    json_t *known = is_first_format ? NULL : member(draft->partition_ids, key);
    if (known != NULL)
      json_object_set(field, "field-id", known);
    else if (last < G_MAXINT32)
      member_set_number(field, "field-id", ++last);
    else
      return fail(error, ERROR_INVALID_INPUT, "No 'field-id' is left to assign");
  }
  return TRUE;
}

static gboolean check_names_and_ids(const json_t *fields, GError **error) {
  g_autoptr(json_t) names = json_object();
  g_autoptr(json_t) ids = json_object();
  FOR_EACH (field, fields) {
    const char *name = member_text(field, "name");
    if (*name == '\0')
      return fail(error, ERROR_INVALID_INPUT, "A partition field's 'name' cannot be empty");
    if (!key_set_add(names, name) || !key_set_add(ids, ID_KEY(member_number(field, "field-id"))))
      return fail(error, ERROR_INVALID_INPUT,
                  "Partition field '%s' has the 'name' or 'field-id' of another", name);
  }
  return TRUE;
}

static json_t *normalise_fields(Draft *draft, const json_t *sent, GError **error) {
  g_autoptr(json_t) fields = json_array();
  FOR_EACH (field, sent) {
    json_array_append_new(fields, json_copy(field));
    if (!transform_normalise(last_of(fields), error))
      return NULL;
  }
  if (member(last_of(fields), "field-id") == NULL && !assign_ids(draft, fields, error))
    return NULL;
  return check_names_and_ids(fields, error) ? g_steal_pointer(&fields) : NULL;
}

static gboolean claim_ids(Draft *draft, const json_t *spec, GError **error) {
  FOR_EACH (field, member(spec, "fields")) {
    const gint64 id = member_number(field, "field-id");
    if (draft_format(draft) == 1 && id != FIRST_PARTITION_ID + (gint64)field_index)
      return fail(error, ERROR_INVALID_OBJECT,
                  "In format version 1, each 'field-id' must be the next from %d",
                  FIRST_PARTITION_ID);
    draft_raise(draft, "last-partition-id", id);
  }
  remember_ids(draft, spec);
  return TRUE;
}

gboolean spec_store(Draft *draft, const json_t *sent, GError **error) {
  const Columns *columns = draft_columns(draft, error);
  if (columns == NULL || !spec_check_form(sent, error))
    return FALSE;
  index_ids(draft);
  g_autoptr(json_t) spec = json_copy((json_t *)sent);
  json_t *fields = normalise_fields(draft, member(sent, "fields"), error);
  gboolean is_added = FALSE;
  return json_object_set_new(spec, "fields", fields) == 0 &&
         check_fit(spec, columns, TRUE, error) &&
         draft_adopt(draft, SPECS, spec, describe_spec, 0, &is_added, error) &&
         (!is_added || claim_ids(draft, spec, error));
}

gboolean add_spec(Draft *draft, const json_t *update, GError **error) {
  return spec_store(draft, member(update, "spec"), error);
}

gboolean set_default_spec(Draft *draft, const json_t *update, GError **error) {
  return draft_set_current(draft, SPECS, member_number(update, "spec-id"), error);
}

gboolean remove_specs(Draft *draft, const json_t *update, GError **error) {
  return draft_remove(draft, SPECS, member(update, "spec-ids"), error);
}
