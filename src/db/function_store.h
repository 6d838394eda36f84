#pragma once

#include "db/sql.h"
#include "wire/types.h"

/* The HmsFunctions of a catalog, or of its database or with its name if `name` has those parts. */
GPtrArray *function_store_read(Db *db, const Name *name, GError **error);
