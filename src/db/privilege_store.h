#pragma once

#include "db/sql.h"
#include "wire/types.h"

/* Stores the privileges that come with a new table. They may be NULL. */
gboolean privilege_store_add_to_table(Db *db, gint64 table_id,
                                      const HmsPrincipalPrivilegeSet *privileges, GError **error);
