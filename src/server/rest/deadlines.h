/* Ends the REST door's connections that overstay. The HTTP library only times silence, so a client
 * that sends or reads a byte now and then could otherwise keep its memory for ever. */
#pragma once

#include "base/periodic.h"

/* A reply that its client has stopped reading is ended early, if another call needs its memory. */
typedef enum { PHASE_IDLE, PHASE_ASKING, PHASE_REPLYING } Phase;

/* One connection's. */
typedef struct {
  GList link;
  int descriptor;
  gint64 time;
  Phase phase;
  gint64 phase_began;
} Deadline;

typedef struct Deadlines Deadlines;

Deadlines *deadlines_start(GError **error) G_GNUC_WARN_UNUSED_RESULT;
void deadlines_free(Deadlines *self);

/* Times are monotonic. */
void deadlines_add(Deadlines *self, Deadline *deadline, int descriptor, gint64 time);
void deadlines_move(Deadlines *self, Deadline *deadline, gint64 time, Phase phase);
/* Before the descriptor is closed. */
void deadlines_remove(Deadlines *self, Deadline *deadline);

/* At a stop: none that has a deadline gets more than a few seconds, and an idle one only as long as
 * its client may still use it unchecked. It returns once all have been removed. */
void deadlines_drain(Deadlines *self);
gboolean deadlines_are_draining(Deadlines *self);
