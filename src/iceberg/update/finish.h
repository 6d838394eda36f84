/* The end of a request: the checks that only its last state must pass, and what follows from it. */
#pragma once

#include "iceberg/update/draft.h"

/* The new metadata, or the base if nothing changed. */
json_t *draft_finish(Draft *draft, GError **error) G_GNUC_WARN_UNUSED_RESULT;
