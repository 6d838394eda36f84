/* Catalogs: the level of names above databases. */
#pragma once

#include "catalog/change.h"
#include "wire/types.h"

HmsCatalog *catalog_get(Db *db, const char *name, GError **error);

/* Makes its folder and its default database too. */
gboolean catalog_create(const Change *change, HmsCatalog *catalog, GError **error);
gboolean catalog_alter(Db *db, const char *name, const HmsCatalog *wanted, GError **error);

/* It may hold nothing but an empty default database. */
gboolean catalog_drop(const Change *change, const char *name, GError **error);
