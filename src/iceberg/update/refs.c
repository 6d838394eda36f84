/* The actions on branches and tags. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"
#include "iceberg/update/logs.h"

static const Member ref_members[] = {{"snapshot-id", A_LONG, NEEDED},
                                     {"type", A_TEXT, NEEDED},
                                     {"max-ref-age-ms", A_LONG, OPTIONAL},
                                     {"max-snapshot-age-ms", A_LONG, OPTIONAL},
                                     {"min-snapshots-to-keep", AN_INT, OPTIONAL},
                                     {0}};

static gboolean check_retention(const json_t *ref, const char *name, gboolean is_allowed,
                                GError **error) {
  if (member(ref, name) == NULL)
    return TRUE;
  if (!is_allowed)
    return fail(error, ERROR_INVALID_INPUT, "A tag cannot have '%s'", name);
  return member_number(ref, name) > 0 ||
         fail(error, ERROR_INVALID_INPUT, "'%s' must be positive", name);
}

static gboolean check_ref(const char *name, const json_t *ref, GError **error) {
  const gboolean is_branch = text_equal(member_text(ref, "type"), "branch");
  if (strlen(name) > LONGEST_KEY)
    return fail(error, ERROR_INVALID_INPUT, "'ref-name' can have only %d bytes", LONGEST_KEY);
  if (!is_branch && text_equal(name, MAIN_BRANCH))
    return fail(error, ERROR_INVALID_INPUT, MAIN_BRANCH " must be a branch");
  return check_retention(ref, "max-ref-age-ms", TRUE, error) &&
         check_retention(ref, "max-snapshot-age-ms", is_branch, error) &&
         check_retention(ref, "min-snapshots-to-keep", is_branch, error);
}

static json_t *ref_from_update(const json_t *update, GError **error) {
  static const char *const types[] = {"branch", "tag", NULL};
  g_autoptr(json_t) ref = members_copy(update, ref_members, "The update", error);
  if (ref == NULL || !member_choose(ref, "type", types, error) ||
      !check_ref(member_text(update, "ref-name"), ref, error))
    return NULL;
  json_object_del(ref, "action");
  json_object_del(ref, "ref-name");
  return g_steal_pointer(&ref);
}

static gboolean refs_equal(const json_t *left, const json_t *right) {
  for (const Member *known = ref_members; known->name != NULL; known++) {
    const json_t *one = member(left, known->name);
    const json_t *other = member(right, known->name);
    if (one != other && !json_equal(one, other))
      return FALSE;
  }
  return TRUE;
}

/* Java's clients remove snapshots with one update for each, so none may search all the refs. Names
 * stay in this index when their refs move on. */
static void index_ref(Draft *draft, const char *name, const json_t *ref) {
  const IdKey id = id_key(member_number(ref, "snapshot-id"));
  if (!key_set_has(draft->ref_names_by_snapshot, id.text))
    json_object_set_new(draft->ref_names_by_snapshot, id.text, json_array());
  json_array_append_new(member(draft->ref_names_by_snapshot, id.text), json_string(name));
}

static void index_refs(Draft *draft) {
  if (draft->ref_names_by_snapshot != NULL)
    return;
  draft->ref_names_by_snapshot = json_object();
  const char *name;
  json_t *ref;
  json_object_foreach (member(draft->metadata, "refs"), name, ref)
    index_ref(draft, name, ref);
}

static json_t *find_ref(const Draft *draft, const char *name) {
  return member(member(draft->metadata, "refs"), name);
}

gboolean set_snapshot_ref(Draft *draft, const json_t *update, GError **error) {
  const char *name = member_text(update, "ref-name");
  g_autoptr(json_t) ref = ref_from_update(update, error);
  if (ref == NULL)
    return FALSE;
  if (refs_equal(ref, find_ref(draft, name)))
    return TRUE;
  const IdKey id = id_key(member_number(ref, "snapshot-id"));
  const json_t *snapshot = roster_get(draft->lists[SNAPSHOTS], id.text);
  if (snapshot == NULL)
    return fail(error, ERROR_INVALID_OBJECT, "There is no snapshot %s for '%s'", id.text, name);
  json_object_set(draft_edit(draft, "refs"), name, ref);
  if (draft->ref_names_by_snapshot != NULL)
    index_ref(draft, name, ref);
  if (text_equal(name, MAIN_BRANCH))
    logs_note_current(draft, snapshot);
  return TRUE;
}

gboolean remove_snapshot_ref(Draft *draft, const json_t *update, GError **error) {
  const char *name = member_text(update, "ref-name");
  if (find_ref(draft, name) != NULL)
    json_object_del(draft_edit(draft, "refs"), name);
  return TRUE;
}

void refs_remove_to(Draft *draft, gint64 snapshot_id) {
  index_refs(draft);
  const IdKey id = id_key(snapshot_id);
  FOR_EACH (name, member(draft->ref_names_by_snapshot, id.text)) {
    const json_t *ref = find_ref(draft, json_string_value(name));
    if (ref != NULL && member_number(ref, "snapshot-id") == snapshot_id)
      json_object_del(draft_edit(draft, "refs"), json_string_value(name));
  }
  json_object_del(draft->ref_names_by_snapshot, id.text);
}
