/* The tables of a copy: Hive's and icelatch's, cut to hold whatever the source's hold.
 *
 * Sites widen columns, forks add some, and upgrades leave old tables behind. */
#pragma once

#include "store/schema/blueprint.h"

/* It has each of Hive's tables that the source has, and all of icelatch's. Only those that the
 * source lacks keep their first rows. It fails on a column whose name cannot be carried over. */
Blueprint *tailor_to(const DbLayout *source, GError **error) G_GNUC_WARN_UNUSED_RESULT;
