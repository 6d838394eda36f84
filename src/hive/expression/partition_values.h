/* The values in a list of partitions' names, key by key, in the forms in which they compare. Each
 * form is made once, when it is first asked for. */
#pragma once

#include "hive/value.h"

typedef struct PartitionValues PartitionValues;

/* `types` has one ValueType for each key. Both lists are borrowed. */
PartitionValues *partition_values_new(const GPtrArray *names, const GArray *types);
void partition_values_free(PartitionValues *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartitionValues, partition_values_free)

/* For each partition, its value as it is stored. */
const char *const *partition_values_stored(PartitionValues *self, guint key);
/* For each partition, its value_sort_key as the kind `cast` and then `as`, which may be NULL. */
const char *const *partition_values_keys(PartitionValues *self, guint key, ValueKind cast,
                                         ValueKind as);
/* For each partition, its value_loose_sort_key, which may be NULL. */
const char *const *partition_values_loose_keys(PartitionValues *self, guint key);
/* The places of the partitions that have this sort key, or that have none. Each is NULL if empty.
 */
const GArray *partition_values_find(PartitionValues *self, const char *const *keys,
                                    const char *key);
