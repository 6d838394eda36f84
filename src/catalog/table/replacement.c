#include "catalog/table/replacement.h"

#include "base/text.h"
#include "catalog/table/table_rules.h"
#include "iceberg/pointer_name.h"
#include "iceberg/verify.h"
#include "store/table/history_search.h"

typedef struct {
  const char *pointer;
  const char *uuid;
  gboolean is_in_own_folder;
  gint64 deadline;
} NewFile;

/* If a neighbour's file cannot be read, the folder decides. */
static gboolean is_owner(const NewFile *file, const char *pointer, const char *previous) {
  if (pointers_may_be_one_file(file->pointer, pointer) ||
      pointers_may_be_one_file(file->pointer, previous))
    return TRUE;
  if (!pointers_may_share_folder(file->pointer, pointer))
    return FALSE;
  g_autofree char *uuid = verification_read_uuid(pointer, file->deadline);
  return uuid != NULL ? text_equal_caseless(uuid, file->uuid) : !file->is_in_own_folder;
}

gboolean replacement_find_owner(Db *db, const Record *stored, const char *pointer, const char *uuid,
                                gboolean *has_owner, GError **error) {
  if (!tables_have_uuid(db, uuid, stored->id, has_owner, error))
    return FALSE;
  g_autoptr(DbRows) rows = pointers_read_near(db, pointer, error);
  const NewFile file = {
      pointer, uuid,
      pointers_may_share_folder(pointer, table_parameter(stored->table, POINTER_KEY)),
      g_get_monotonic_time() + G_TIME_SPAN_SECOND};
  while (rows != NULL && !*has_owner && db_next(rows))
    *has_owner = db_integer(rows, NEAR_TABLE_ID) != stored->id &&
                 is_owner(&file, db_text(rows, NEAR_POINTER), db_text(rows, NEAR_PREVIOUS_POINTER));
  return rows != NULL;
}
