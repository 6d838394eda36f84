#include "base/histogram.h"

#include "base/text.h"

static const gint64 bounds[HISTOGRAM_BOUNDS] = {
    500, 1000, 2500, 5000, 10000, 25000, 100000, 250000, 1000000, 2500000, 10000000, 60000000};

Histogram lock_wait_times;

void histogram_add(Histogram *self, gint64 microseconds) {
  guint bucket = 0;
  while (bucket < HISTOGRAM_BOUNDS && microseconds > bounds[bucket])
    bucket++;
  atomic_fetch_add_explicit(&self->buckets[bucket], 1, memory_order_relaxed);
  atomic_fetch_add_explicit(&self->microseconds, microseconds, memory_order_relaxed);
}

guint64 histogram_count(const Histogram *self) {
  guint64 count = 0;
  for (guint bucket = 0; bucket <= HISTOGRAM_BOUNDS; bucket++)
    count += self->buckets[bucket];
  return count;
}

void histogram_print(const Histogram *self, GString *page, const char *name, const char *label) {
  guint64 count = 0;
  for (guint bucket = 0; bucket <= HISTOGRAM_BOUNDS; bucket++) {
    g_autofree char *bound = bucket < HISTOGRAM_BOUNDS
                                 ? g_strdup_printf("%g", (double)bounds[bucket] / 1e6)
                                 : g_strdup("+Inf");
    count += self->buckets[bucket];
    g_string_append_printf(page, "%s_bucket{%s%sle=\"%s\"} %" G_GUINT64_FORMAT "\n", name,
                           text_or(label, ""), label != NULL ? "," : "", bound, count);
  }
  g_autofree char *labels = label != NULL ? g_strdup_printf("{%s}", label) : g_strdup("");
  g_string_append_printf(page, "%s_sum%s %.6f\n%s_count%s %" G_GUINT64_FORMAT "\n", name, labels,
                         (double)self->microseconds / 1e6, name, labels, count);
}
