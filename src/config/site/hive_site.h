/* Settings taken from a stock server's site files. */
#pragma once

#include "config/site/site.h"

/* Fills in the settings that no other source has set, and warns of keys that are not honoured. */
gboolean hive_site_apply(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
