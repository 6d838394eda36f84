/* A column's initial-default and write-default. */
#pragma once

#include "iceberg/update/types.h"

/* The value as Java writes it, or NULL if it is not one of the type. Java cannot load a default of
 * a struct, list, map, variant or spatial type, so those have none. */
json_t *default_value_normalise(Type type, json_t *value);
