/* The transforms of partition fields and sort fields. */
#pragma once

#include "iceberg/update/columns.h"

/* Respells the field's "transform" as Java writes it. Fails for one that is not in the format. */
gboolean transform_normalise(json_t *field, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Appends the field's source and transform, for a Describe. */
void transform_describe(const json_t *field, GString *description);

gboolean transform_is_void(const json_t *field);

/* Whether the field's source is a primitive column that its transform takes. One that is stored and
 * unknown takes any. */
gboolean transform_check_source(const json_t *field, const Columns *columns,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
