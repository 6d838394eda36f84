#include "catalog/iceberg/spare_files.h"

#include "base/log.h"
#include "base/text.h"
#include "catalog/files/trespass.h"
#include "catalog/table/table_rules.h"
#include "iceberg/pointer_name.h"
#include "store/table/history_search.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

void spare_files_discard(GPtrArray *locations) {
  g_autoptr(GError) error = NULL;
  if (locations->len > 0 && !warehouse_delete_files(locations, &error))
    log_warning("a metadata file that no table needs was left: %s", error->message);
}

/* A registered file's log may name anything at all. */
static gboolean is_own_metadata(const EntryDraft *draft, const char *file) {
  g_autofree char *folder = location_parent(table_parameter(draft->stored, POINTER_KEY));
  return strstr(pointer_file_name(file), ".metadata.json") != NULL && pointer_is_plausible(file) &&
         (location_is_within(file, draft->wanted->sd->location) ||
          (folder != NULL && location_is_within(file, folder)));
}

static gboolean is_pointed_at(DbRows *rows, const char *file) {
  for (guint place = 0; db_seek(rows, place); place++)
    if (pointers_may_be_one_file(file, db_text(rows, NEAR_POINTER)))
      return TRUE;
  return FALSE;
}

static gboolean is_alone_in_folder(DbRows *rows, const char *file, const char *own_pointer) {
  for (guint place = 0; db_seek(rows, place); place++) {
    const char *pointer = db_text(rows, NEAR_POINTER);
    if (!text_equal(pointer, own_pointer) && pointers_may_share_folder(file, pointer))
      return FALSE;
  }
  return files_are_side_by_side(file, own_pointer);
}

/* The search covers a whole folder, and the files are nearly always in one. */
static gboolean select_spare(Db *db, const EntryDraft *draft, GPtrArray *spare, Trespass *trespass,
                             GError **error) {
  g_autoptr(DbRows) near = NULL;
  g_autofree char *searched = NULL;
  for (guint index = 0; index < draft->let_go->len; index++) {
    const char *file = draft->let_go->pdata[index];
    if (!is_own_metadata(draft, file))
      continue;
    g_autofree char *folder = location_parent(file);
    if (!text_equal(folder, searched)) {
      g_clear_pointer(&near, db_rows_free);
      hms_replace_text(&searched, g_steal_pointer(&folder));
      if ((near = pointers_read_near(db, file, error)) == NULL)
        return FALSE;
    }
    if (is_pointed_at(near, file))
      continue;
    g_ptr_array_add(spare, g_strdup(file));
    if (trespass != NULL && !is_alone_in_folder(near, file, draft->text.location))
      trespass_add(trespass, file, TOUCH_PRUNE);
  }
  return TRUE;
}

void spare_files_let_go(const Change *change, const EntryDraft *committed) {
  if (committed->let_go == NULL)
    return;
  g_autoptr(GPtrArray) spare = text_list_new();
  g_autoptr(GError) error = NULL;
  const HmsTable *row = committed->wanted;
  g_autoptr(Name) name = name_of_table(row);
  g_autoptr(Trespass) trespass = trespass_new(change, name);
  const gboolean may_go = select_spare(change->db, committed, spare, trespass, &error) &&
                          trespass_check(trespass, &error);
  db_release(change->db);
  if (may_go)
    spare_files_discard(spare);
  else
    log_warning("old metadata files of %s were left: %s", name->text, error->message);
}
