/* What a client wants of each table or partition. Whatever it did not ask for is not sent. */
#pragma once

#include "wire/types.h"

typedef struct Projection Projection;

/* Fields are named by their paths, such as sd.serdeInfo.name, and a path takes in all below it.
 * `spec` may be NULL, and no fields mean them all. As in Hive, a partition keeps its table's names,
 * and a table comes whole once a list or a map is among the fields. */
Projection *projection_of_tables(const HmsGetProjectionsSpec *spec,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;
Projection *projection_of_partitions(const HmsGetProjectionsSpec *spec,
                                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
void projection_free(Projection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projection, projection_free)

gboolean projection_is_whole(const Projection *self);
void projection_apply(const Projection *self, gpointer object);

/* Keeps the keys that are like `include` and not like `exclude`. Each is a pattern of SQL's LIKE,
 * or empty. */
void projection_select_parameters(GHashTable *parameters, const char *include, const char *exclude);
