/* Which of a table's partitions an expression or a filter selects. It is worked out here, from
 * their names, and so alike for every type of key and every database. */
#pragma once

#include "hive/expression/condition.h"

typedef struct Selection Selection;

/* The keys' names and types are lists of text. All three lists are borrowed. */
Selection *selection_new(const GPtrArray *key_names, const GPtrArray *key_types,
                         const GPtrArray *partition_names);
void selection_free(Selection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Adds those that it selects. `best` gets the best match that it had. */
gboolean selection_add(Selection *self, const Expression *expression, Match *best,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean selection_add_filter(Selection *self, const Filter *filter,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;
Match selection_match(const Selection *self, guint place);

/* Sorts a GArray of places. `order` is the keys' positions, a colon and their signs: "1,0:+-". */
gboolean selection_sort(Selection *self, GArray *places, const char *order,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
