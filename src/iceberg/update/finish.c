#include "iceberg/update/finish.h"

#include "base/error.h"
#include "iceberg/update/actions.h"
#include "iceberg/update/logs.h"

static gboolean has_other_current(const Draft *draft, ListName list) {
  const char *name = list_forms[list].current_name;
  return draft->is_new || draft_number(draft, name) != member_number(draft->base, name);
}

/* A commit that leaves these alone does not pay for a look at the schema. */
static gboolean may_not_fit(const Draft *draft) {
  return has_other_current(draft, SCHEMAS) || has_other_current(draft, SPECS) ||
         has_other_current(draft, SORT_ORDERS) || draft->last_added[SPECS] != LAST_ADDED;
}

static void write_current_snapshot(Draft *draft) {
  json_t *id = member(member(member(draft->metadata, "refs"), MAIN_BRANCH), "snapshot-id");
  if (id != NULL)
    json_object_set(draft->metadata, "current-snapshot-id", id);
  else
    json_object_set_new(draft->metadata, "current-snapshot-id",
                        draft_format(draft) < 3 ? json_integer(NO_SNAPSHOT) : json_null());
}

static void write_members_of_format(Draft *draft) {
  json_t *metadata = draft->metadata;
  if (draft_format(draft) == 1) {
    json_object_set(metadata, "schema", draft_current(draft, SCHEMAS, NULL));
    json_object_set(metadata, "partition-spec",
                    member(draft_current(draft, SPECS, NULL), "fields"));
    json_object_del(metadata, "last-sequence-number");
  } else {
    json_object_del(metadata, "schema");
    json_object_del(metadata, "partition-spec");
  }
  if (json_array_size(member(metadata, "encryption-keys")) == 0)
    json_object_del(metadata, "encryption-keys");
}

static gboolean finish_table(Draft *draft, GError **error) {
  if (may_not_fit(draft) && (!specs_check_fit(draft, error) || !sort_order_check_fit(draft, error)))
    return FALSE;
  write_current_snapshot(draft);
  write_members_of_format(draft);
  return logs_finish(draft, error);
}

json_t *draft_finish(Draft *draft, GError **error) {
  if (!draft->has_changed)
    return json_incref(draft->base);
  if (member(draft->metadata, "location") == NULL)
    return fail_null(error, ERROR_INVALID_INPUT, "No 'location' has been set");
  if (member(draft->metadata, uuid_name(draft->kind)) == NULL)
    member_set_text(draft->metadata, uuid_name(draft->kind), draft->occasion->new_uuid);
  draft_store_lists(draft);
  const gboolean is_whole =
      draft->kind == TABLE_METADATA ? finish_table(draft, error) : view_finish(draft, error);
  return is_whole ? json_incref(draft->metadata) : NULL;
}
