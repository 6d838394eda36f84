/* Adding, removing and recognising snapshots. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"

static gboolean normalise_summary(json_t *snapshot, GError **error) {
  /* Java loads any operation, but PyIceberg only these. */
  static const char *const operations[] = {"append", "replace", "overwrite", "delete", NULL};
  if (json_object_size(member(snapshot, "summary")) == 0) {
    json_object_del(snapshot, "summary");
    return TRUE;
  }
  json_t *summary = json_copy(member(snapshot, "summary"));
  json_object_set_new(snapshot, "summary", summary);
  if (member(summary, "operation") == NULL)
    member_set_text(summary, "operation", "overwrite");
  return member_choose(summary, "operation", operations, error);
}

static gboolean normalise_numbers(json_t *snapshot, GError **error) {
  static const char *const counts[] = {"sequence-number", "timestamp-ms", "first-row-id",
                                       "added-rows"};
  for (gsize index = 0; index < G_N_ELEMENTS(counts); index++)
    if (member_number(snapshot, counts[index]) < 0)
      return fail(error, ERROR_INVALID_INPUT, "'%s' cannot be negative", counts[index]);
  if (member_number(snapshot, "snapshot-id") == NO_SNAPSHOT)
    return fail(error, ERROR_INVALID_INPUT, "'snapshot-id' cannot be -1, which means no snapshot");
  if (member(snapshot, "first-row-id") == NULL)
    json_object_del(snapshot, "added-rows");
  else if (member(snapshot, "added-rows") == NULL)
    return fail(error, ERROR_INVALID_INPUT, "'first-row-id' must come with 'added-rows'");
  if (member_number(snapshot, "sequence-number") == 0)
    json_object_del(snapshot, "sequence-number");
  return TRUE;
}

static json_t *normalise(const json_t *sent, GError **error) {
  static const Member members[] = {{"snapshot-id", A_LONG, NEEDED},
                                   {"parent-snapshot-id", A_LONG, OPTIONAL},
                                   {"sequence-number", A_LONG, OPTIONAL},
                                   {"timestamp-ms", A_LONG, NEEDED},
                                   {"manifest-list", A_TEXT, NEEDED},
                                   {"summary", A_TEXT_MAP, OPTIONAL},
                                   {"schema-id", AN_INT, OPTIONAL},
                                   {"first-row-id", A_LONG, OPTIONAL},
                                   {"added-rows", A_LONG, OPTIONAL},
                                   {"key-id", A_TEXT, OPTIONAL},
                                   {0}};
  g_autoptr(json_t) snapshot = members_copy(sent, members, "A snapshot", error);
  if (snapshot == NULL || !normalise_numbers(snapshot, error) ||
      !normalise_summary(snapshot, error))
    return NULL;
  return g_steal_pointer(&snapshot);
}

/* Two transactions that replace a table have no parent, and both take the next number. Java lets
 * such a snapshot lower the last number too, which would be given out twice. */
static gboolean take_sequence_number(Draft *draft, const json_t *snapshot, GError **error) {
  const gint64 number = member_number(snapshot, "sequence-number");
  if (draft_format(draft) == 1)
    return number == 0 ||
           fail(error, ERROR_INVALID_INPUT, "Format version 1 has no 'sequence-number'");
  const gint64 last = draft_number(draft, "last-sequence-number");
  if (number < last || (number == last && member(snapshot, "parent-snapshot-id") != NULL))
    return fail(error, ERROR_CONFLICT, "Its 'sequence-number' is %s, but the table has reached %s",
                ID_KEY(number), ID_KEY(last));
  draft_raise(draft, "last-sequence-number", number);
  return TRUE;
}

static gboolean take_row_ids(Draft *draft, const json_t *snapshot, GError **error) {
  if (draft_format(draft) < 3)
    return TRUE;
  if (member(snapshot, "first-row-id") == NULL)
    return fail(error, ERROR_INVALID_OBJECT, "Format version 3 needs a 'first-row-id'");
  const gint64 first = member_number(snapshot, "first-row-id");
  const gint64 count = member_number(snapshot, "added-rows");
  const gint64 next = draft_number(draft, "next-row-id");
  if (first < next)
    return fail(error, ERROR_CONFLICT, "Its 'first-row-id' is %s, but the table has reached %s",
                ID_KEY(first), ID_KEY(next));
  if (count > G_MAXINT64 - first)
    return fail(error, ERROR_INVALID_INPUT, "There are not enough row ids for its 'added-rows'");
  draft_raise(draft, "next-row-id", next + count);
  return TRUE;
}

gboolean add_snapshot(Draft *draft, const json_t *update, GError **error) {
  g_autoptr(json_t) snapshot = normalise(member(update, "snapshot"), error);
  if (snapshot == NULL)
    return FALSE;
  const IdKey id = id_key(member_number(snapshot, "snapshot-id"));
  if (roster_get(draft->lists[SNAPSHOTS], id.text) != NULL)
    return fail(error, ERROR_INVALID_OBJECT, "There is already a snapshot %s", id.text);
  if (!take_sequence_number(draft, snapshot, error) || !take_row_ids(draft, snapshot, error))
    return FALSE;
  roster_put(draft->lists[SNAPSHOTS], snapshot);
  key_set_add(draft->added, id.text);
  draft->has_changed = TRUE;
  return TRUE;
}

gboolean remove_snapshots(Draft *draft, const json_t *update, GError **error) {
  FOR_EACH (id, member(update, "snapshot-ids")) {
    const IdKey key = id_key(json_integer_value(id));
    if (!roster_remove(draft->lists[SNAPSHOTS], key.text))
      continue;
    roster_remove(draft->lists[STATISTICS], key.text);
    roster_remove(draft->lists[PARTITION_STATISTICS], key.text);
    refs_remove_to(draft, json_integer_value(id));
    draft->has_removed_snapshots = draft->has_changed = TRUE;
  }
  return TRUE;
}

gboolean updates_have_landed(const json_t *base, const json_t *updates) {
  g_autoptr(Roster) snapshots = roster_new((json_t *)base, "snapshots", "snapshot-id");
  gboolean adds_any = FALSE;
  FOR_EACH (update, updates) {
    if (!text_equal_caseless(member_text(update, "action"), "add-snapshot"))
      continue;
    const json_t *sent = member(update, "snapshot");
    const json_t *stored = roster_get(snapshots, ID_KEY(member_number(sent, "snapshot-id")));
    if (!json_equal(member(sent, "snapshot-id"), member(stored, "snapshot-id")) ||
        !json_equal(member(sent, "manifest-list"), member(stored, "manifest-list")))
      return FALSE;
    adds_any = TRUE;
  }
  return adds_any;
}

json_t *metadata_with_referenced_snapshots(json_t *metadata) {
  g_autoptr(json_t) referenced = json_object();
  const char *name;
  json_t *ref;
  json_object_foreach (member(metadata, "refs"), name, ref)
    key_set_add(referenced, ID_KEY(member_number(ref, "snapshot-id")));
  json_t *kept = json_array();
  FOR_EACH (snapshot, member(metadata, "snapshots"))
    if (key_set_has(referenced, ID_KEY(member_number(snapshot, "snapshot-id"))))
      json_array_append(kept, snapshot);
  json_t *trimmed = json_copy(metadata);
  json_object_set_new(trimmed, "snapshots", kept);
  return trimmed;
}
