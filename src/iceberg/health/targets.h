/* What a table's properties ask of its files and snapshots, or else Iceberg's defaults. */
#pragma once

#include "base/member.h"

typedef struct {
  gint64 file_size;
  gint64 manifest_size;
  gint64 manifests_to_merge;
  /* In milliseconds, and whether the table chose it. */
  gint64 snapshot_age;
  gboolean has_own_age;
  gint64 snapshots_kept;
  gboolean may_expire;
} Targets;

/* Trino refuses to expire younger snapshots, unless its catalog is set to. */
#define SHORTEST_TRINO_AGE (7 * G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND)

Targets targets_default(void);
/* Takes an object with any of the table's properties. */
void targets_take(Targets *self, const json_t *properties);

/* Files below this size are small. */
gint64 targets_small_size(const Targets *self);
