/* The metastore's row for a metadata file, as Iceberg's HiveCatalog writes it. It does no I/O. */
#pragma once

#include "hive/name.h"
#include "iceberg/update/metadata_update.h"
#include "wire/types.h"

typedef struct {
  MetadataKind kind;
  const Name *name;
  const json_t *metadata;
  const char *pointer;
  /* Both are NULL for a new entry. The second is also NULL if the old file could not be read. */
  const HmsTable *stored;
  const json_t *old_metadata;
  /* The owner of a new entry whose properties name none. */
  const char *user;
  /* Whether the store's Hive has a type for a timestamp with a zone. */
  gboolean has_zoned_type;
} RowSource;

HmsTable *entry_row_build(const RowSource *source);
