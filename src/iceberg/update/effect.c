/* Whether a table is as some updates would have left it. */
#include "iceberg/update/metadata_update.h"

#include "base/text.h"
#include "iceberg/update/members.h"
#include "iceberg/update/roster.h"

static gboolean is_action(const json_t *update, const char *action) {
  return text_equal_caseless(member_text(update, "action"), action);
}

gboolean updates_add_snapshots(const json_t *updates) {
  FOR_EACH (update, updates)
    if (is_action(update, "add-snapshot"))
      return TRUE;
  return FALSE;
}

/* A file's parents may form a circle. */
static json_t *ancestry_of(const json_t *base, Roster *snapshots, const char *ref) {
  json_t *ids = json_object();
  const json_t *id = member(member(member(base, "refs"), ref), "snapshot-id");
  while (json_is_integer(id) && !key_set_has(ids, ID_KEY(json_integer_value(id)))) {
    key_set_add(ids, ID_KEY(json_integer_value(id)));
    id = member(roster_get(snapshots, ID_KEY(json_integer_value(id))), "parent-snapshot-id");
  }
  return ids;
}

/* `ancestries` keeps each ref's, since a request may move one many times. */
static gboolean ref_has_passed(const json_t *base, Roster *snapshots, json_t *ancestries,
                               const json_t *update) {
  const char *ref = member_text(update, "ref-name");
  if (ref == NULL)
    return FALSE;
  if (json_object_get(ancestries, ref) == NULL)
    json_object_set_new(ancestries, ref, ancestry_of(base, snapshots, ref));
  return key_set_has(json_object_get(ancestries, ref),
                     ID_KEY(member_number(update, "snapshot-id")));
}

static gboolean differ_only_in_logs(json_t *left, json_t *right) {
  g_autoptr(json_t) one = json_copy(left);
  g_autoptr(json_t) other = json_copy(right);
  for (const char *const *key = (const char *const[]){"metadata-log", "last-updated-ms", NULL};
       *key != NULL; key++) {
    json_object_del(one, *key);
    json_object_del(other, *key);
  }
  return json_equal(one, other);
}

gboolean updates_are_in_effect(json_t *base, const json_t *updates) {
  g_autoptr(Roster) snapshots = roster_new(base, "snapshots", "snapshot-id");
  g_autoptr(json_t) ancestries = json_object();
  g_autoptr(json_t) others = json_array();
  FOR_EACH (update, updates) {
    if (is_action(update, "add-snapshot") || (is_action(update, "set-snapshot-ref") &&
                                              ref_has_passed(base, snapshots, ancestries, update)))
      continue;
    json_array_append(others, (json_t *)update);
  }
  const Occasion occasion = {.now = member_number(base, "last-updated-ms"), .new_uuid = ""};
  g_autoptr(GError) refusal = NULL;
  g_autoptr(json_t) again = metadata_update(TABLE_METADATA, base, others, &occasion, &refusal);
  return again != NULL && differ_only_in_logs(base, again);
}
