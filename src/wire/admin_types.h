/* The generated types of the admin service, used as those in wire/types.h are. */
#pragma once

#include "wire/types.h"

#include <hms_icelatch_admin_types.h>
