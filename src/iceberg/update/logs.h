/* A table's snapshot log and metadata log. Java cannot load a file in which either of them, or
 * last-updated-ms after it, steps back by more than a minute. */
#pragma once

#include "iceberg/update/draft.h"

/* Moves the draft's time on, if the base was written by a clock that is ahead of ours. */
void logs_begin(Draft *draft);

/* The main branch was set to this snapshot. */
void logs_note_current(Draft *draft, const json_t *snapshot);

gboolean logs_finish(Draft *draft, GError **error) G_GNUC_WARN_UNUSED_RESULT;
