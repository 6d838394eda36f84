/* What `icelatch table show` says of a table's metadata file. */
#pragma once

#include "wire/admin_types.h"

/* Sets the description's metadata, or else its metadata_error. It may wait 20 s for the file. */
void summary_add(HmsTableDescription *description);
