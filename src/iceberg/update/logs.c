#include "iceberg/update/logs.h"

#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"

enum { MINUTE = 60 * 1000, DEFAULT_PREVIOUS_VERSIONS = 100 };

static gint64 time_of(const json_t *entry) {
  return member_number(entry, "timestamp-ms");
}

static gint64 earliest_after(const json_t *entry) {
  return MAX(time_of(entry), 0) - MINUTE;
}

/* Catching up with the logs altogether would let a fast client push the time on at each commit. */
void logs_begin(Draft *draft) {
  draft->now = MAX(draft->now, member_number(draft->base, "last-updated-ms"));
  draft->now = MAX(draft->now, earliest_after(last_of(member(draft->base, "snapshot-log"))));
  draft->now = MAX(draft->now, earliest_after(last_of(member(draft->base, "metadata-log"))));
}

void logs_note_current(Draft *draft, const json_t *snapshot) {
  const gint64 id = member_number(snapshot, "snapshot-id");
  const gboolean is_added = key_set_has(draft->added, ID_KEY(id));
  if (is_added)
    key_set_add(draft->added_to_main, ID_KEY(id));
  json_array_append_new(draft_edit(draft, "snapshot-log"),
                        json_pack("{sIsI}", "timestamp-ms",
                                  (json_int_t)(is_added ? time_of(snapshot) : draft->now),
                                  "snapshot-id", (json_int_t)id));
}

/* A snapshot that one request both added and superseded was never current for any reader. An entry
 * of a removed one takes all before it along, or time travel would find the wrong snapshot. */
static void prune_snapshot_log(Draft *draft) {
  json_object_del(draft->added_to_main, ID_KEY(draft_number(draft, "current-snapshot-id")));
  if (!draft->has_removed_snapshots && json_object_size(draft->added_to_main) == 0)
    return;
  json_t *kept = json_array();
  FOR_EACH (entry, member(draft->metadata, "snapshot-log")) {
    const IdKey id = id_key(member_number(entry, "snapshot-id"));
    const gboolean exists = roster_get(draft->lists[SNAPSHOTS], id.text) != NULL;
    if (exists && !key_set_has(draft->added_to_main, id.text))
      json_array_append(kept, entry);
    else if (!exists && draft->has_removed_snapshots)
      json_array_clear(kept);
  }
  json_object_set_new(draft->metadata, "snapshot-log", kept);
}

static gboolean refuse_step(const json_t *entry, const char *relation, gint64 other,
                            GError **error) {
  return fail(error, ERROR_INVALID_INPUT,
              "The 'timestamp-ms' of snapshot %s, %s, is more than a minute %s, %s",
              ID_KEY(member_number(entry, "snapshot-id")), ID_KEY(time_of(entry)), relation,
              ID_KEY(other));
}

/* A step that the base has already is let be, or such a table could never be written again. */
static gboolean check_snapshot_log(const Draft *draft, GError **error) {
  const json_t *log = member(draft->metadata, "snapshot-log");
  const json_t *old_log = member(draft->base, "snapshot-log");
  const json_t *previous = NULL;
  gsize place = 0;
  FOR_EACH (entry, log) {
    while (place < json_array_size(old_log) && json_array_get(old_log, place) != entry)
      place++;
    const gboolean is_old_step =
        place < json_array_size(old_log) && json_array_get(old_log, place - 1) == previous;
    if (previous != NULL && !is_old_step && time_of(entry) < earliest_after(previous))
      return refuse_step(entry, "before the last in the log", time_of(previous), error);
    previous = entry;
  }
  if (draft->now < earliest_after(previous))
    return refuse_step(previous, "after the server's time", draft->now, error);
  return TRUE;
}

static void extend_metadata_log(Draft *draft) {
  const json_t *old_log = member(draft->base, "metadata-log");
  const gsize count = json_array_size(old_log);
  const gint64 limit = property_number(draft->metadata, "write.metadata.previous-versions-max",
                                       DEFAULT_PREVIOUS_VERSIONS);
  json_t *log = json_array();
  for (gsize index = count - MIN(count, (gsize)MAX(limit, 1) - 1); index < count; index++)
    json_array_append(log, json_array_get(old_log, index));
  const gint64 time =
      MAX(member_number(draft->base, "last-updated-ms"), earliest_after(last_of(old_log)));
  json_array_append_new(log, json_pack("{sIss}", "timestamp-ms", (json_int_t)time, "metadata-file",
                                       draft->occasion->base_location));
  json_object_set_new(draft->metadata, "metadata-log", log);
}

gboolean logs_finish(Draft *draft, GError **error) {
  member_set_number(draft->metadata, "last-updated-ms", draft->now);
  if (!draft->is_new && draft->occasion->base_location != NULL)
    extend_metadata_log(draft);
  prune_snapshot_log(draft);
  return check_snapshot_log(draft, error);
}

GPtrArray *metadata_files_let_go(const json_t *base, const json_t *updated) {
  GPtrArray *files = text_list_new();
  if (!text_is_true(property_text(updated, "write.metadata.delete-after-commit.enabled")))
    return files;
  g_autoptr(json_t) seen = json_object();
  FOR_EACH (entry, member(updated, "metadata-log"))
    key_set_add(seen, member_text(entry, "metadata-file"));
  FOR_EACH (entry, member(base, "metadata-log"))
    if (key_set_add(seen, member_text(entry, "metadata-file")))
      g_ptr_array_add(files, g_strdup(member_text(entry, "metadata-file")));
  return files;
}
