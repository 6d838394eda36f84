/* Whether any table needs the metadata file of a request that is being refused. Clients delete that
 * file on some refusals, and the name that they sent may be another table's by now. */
#pragma once

#include "store/record/record.h"

typedef struct {
  const Name *name;
  /* The row under that name, or NULL. */
  const Record *stored;
  const char *pointer;
  /* What the request builds on, and its digest. Either may be NULL. */
  const char *base;
  const char *digest;
} FileQuestion;

typedef struct {
  /* A recorded swap of some table has the digest. */
  gboolean took_request;
  /* The same, of a recorded create. */
  gboolean took_create;
  /* A table is known to point at the file, or to have done so. */
  gboolean is_needed;
  /* No table can have it in its chain. Never said without a stored row. */
  gboolean is_spare;
} FileUsers;

/* Reads every table's pointer, and then the history of the few tables in the file's folder. */
gboolean file_users_find(Db *db, const FileQuestion *question, FileUsers *users,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
