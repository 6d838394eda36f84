#include "base/counters.h"

#include <stdatomic.h>

static atomic_uint_fast64_t counters[COUNTER_COUNT];

void counter_increment(Counter counter) {
  atomic_fetch_add_explicit(&counters[counter], 1, memory_order_relaxed);
}

guint64 counter_value(Counter counter) {
  return atomic_load_explicit(&counters[counter], memory_order_relaxed);
}
