/* An Iceberg schema as Hive's columns. They only describe it: engines read the metadata file. */
#pragma once

#include "wire/types.h"

#include <jansson.h>

/* Appends HmsFieldSchema. Hive 2 has no type for a timestamp with a zone. */
void hive_columns_add(GPtrArray *columns, const json_t *schema, gboolean has_zoned_type);
