/* The changes to an entry that write no metadata. Like Iceberg's own, they take no lock. */
#pragma once

#include "catalog/iceberg/entries.h"

gboolean entry_rename(const Change *change, MetadataKind kind, const Name *from, const Name *to,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Only a purge, which is for tables, deletes any file. */
gboolean entry_drop(const Change *change, MetadataKind kind, const Name *name, gboolean purges,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
