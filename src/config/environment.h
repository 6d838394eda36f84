/* Settings from variables: ICELATCH_STORE_POOL_SIZE is store.pool-size. An empty variable counts as
 * unset, and one that names no setting is ignored. */
#pragma once

#include "config/settings.h"

gboolean environment_apply(Settings *into, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Those for one bucket or proxy user. A variable cannot spell every name, so this comes after the
 * other sources, and takes its spelling from them. */
gboolean environment_apply_named(Settings *into, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The variables that begin as a section's do, but are neither a setting's nor a service's. */
GPtrArray *environment_misspellings(void);
