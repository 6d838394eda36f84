/* Putting the sources together: site files, the config file, the environment and flags. */
#pragma once

#include "config/site/site.h"

/* `chosen` has what the flags set. `config` and `definitions`, which are those of -D, may be NULL.
 */
gboolean layers_apply(Settings *chosen, const char *config, char **definitions, Purpose purpose,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
