/* What a call's attempts have in common. */
#pragma once

#include <glib.h>

/* Times are monotonic. */
typedef struct {
  gint64 began;
  /* Until then, a write waits for leave to wait for rows, rather than go ahead without it. */
  gint64 patient_until;
  /* For a read that may be long: any address that stands for reads of its kind. */
  gconstpointer reading;
} DbTurn;
