/* A database as an Iceberg namespace. Its location, comment and owner are properties among its
 * parameters, as in Iceberg's HiveCatalog. These do no I/O. */
#pragma once

#include "hive/name.h"
#include "wire/types.h"

/* `user` may be NULL. */
HmsDatabase *namespace_new(const Name *name, const char *user);

GHashTable *namespace_properties(const HmsDatabase *database);

/* A NULL value removes it, or for the location brings back the usual one. */
gboolean namespace_set_property(HmsDatabase *database, const char *key, const char *value,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
