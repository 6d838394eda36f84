/* A schema's JSON by itself. What depends on its columns together is in columns.h. */
#pragma once

#include "iceberg/update/types.h"

/* A checked copy, in Java's spelling. It shares no field or nested type with the original. */
json_t *schema_normalise(const json_t *schema, gint64 format_version,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Numbers the columns of such a copy from 1, and gives their new ids by the ID_KEY of the old. */
json_t *schema_renumber(json_t *schema);

/* A Describe. It takes any JSON, as stored schemas are not checked. */
void schema_describe(const json_t *schema, GString *description);
