#include "server/console/timeline.h"

#include "base/member.h"
#include "base/text.h"

enum { LONGEST_READ = 20 * G_TIME_SPAN_SECOND, MOST_POINTS = 100 * 1000 };

const char *const snapshot_operations[] = {"append",  "overwrite", "delete",
                                           "replace", "other",     NULL};

static const char *known_operation(const char *operation) {
  const char *const *known = snapshot_operations;
  while (known[1] != NULL && !text_equal(*known, operation))
    known++;
  return *known;
}

static void take_piece(const char *key, json_t *piece, gpointer timeline) {
  Timeline *self = timeline;
  if (!text_equal(key, "snapshots"))
    return;
  self->snapshots++;
  const json_t *summary = member(piece, "summary");
  const SnapshotPoint point = {.id = member_number(piece, "snapshot-id"),
                               .time = member_number(piece, "timestamp-ms"),
                               .operation = known_operation(member_text(summary, "operation")),
                               .rows = member_count(summary, "total-records"),
                               .added_rows = member_count(summary, "added-records"),
                               .deleted_rows = member_count(summary, "deleted-records"),
                               .data_files = member_count(summary, "total-data-files")};
  if (self->points->len == MOST_POINTS)
    g_array_remove_range(self->points, 0, MOST_POINTS / 2);
  if (point.time > 0)
    g_array_append_val(self->points, point);
}

static int compare_times(gconstpointer left, gconstpointer right) {
  const SnapshotPoint *one = left;
  const SnapshotPoint *other = right;
  return (one->time > other->time) - (one->time < other->time);
}

Timeline *timeline_read(const char *pointer, GError **error) {
  g_autoptr(Timeline) self = g_new0(Timeline, 1);
  self->points = g_array_new(FALSE, FALSE, sizeof(SnapshotPoint));
  self->metadata = metadata_read_visiting(pointer, g_get_monotonic_time() + LONGEST_READ,
                                          take_piece, self, error);
  g_array_sort(self->points, compare_times);
  return self->metadata != NULL ? g_steal_pointer(&self) : NULL;
}

void timeline_free(Timeline *self) {
  metadata_free(self->metadata);
  g_array_unref(self->points);
  g_free(self);
}
