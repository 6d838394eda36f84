/* For a change that the server has worked out from a row that it read with nothing held. */
#pragma once

#include "catalog/change/unit.h"

/* As unit_hold, but fails with ERROR_CONFLICT if the row is gone, or has another pointer or
 * definition by now. */
Record *table_hold_as_read(Unit *unit, const Name *name, const HmsTable *as_read,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* A step that does only that. It borrows its arguments. */
Step table_expect_step(const Name *name, const HmsTable *as_read);
