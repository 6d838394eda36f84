/* Making the database itself. */
#pragma once

#include "db/address.h"

gboolean postgres_create_database(const DbAddress *address,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
