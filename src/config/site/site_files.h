/* Which files a stock metastore reads, and in which order. */
#pragma once

#include "config/site/properties.h"

/* `path` is one of Hive's site files, or their folder. A file of another name takes the place of
 * hive-site.xml. */
gboolean site_files_load(Properties *into, const char *path, GPtrArray *warnings,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
