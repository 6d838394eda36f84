/* Durations counted in buckets, as Prometheus wants them. Starts zeroed, and needs no lock. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

enum { HISTOGRAM_BOUNDS = 12 };

typedef struct {
  /* The last is for what is above every bound. */
  atomic_uint_fast64_t buckets[HISTOGRAM_BOUNDS + 1];
  atomic_uint_fast64_t microseconds;
} Histogram;

void histogram_add(Histogram *self, gint64 microseconds);
guint64 histogram_count(const Histogram *self);

/* Appends its samples. `label` is such as method="lock", or NULL. */
void histogram_print(const Histogram *self, GString *page, const char *name, const char *label);

/* How long lock and check_lock replies were held back. */
extern Histogram lock_wait_times;
