#include "catalog/partition/partition_locations.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/partition/partition_rules.h"
#include "catalog/table/table_locations.h"
#include "catalog/table/table_rules.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

static gboolean is_in_usual_place(const Record *table, const HmsPartition *partition) {
  if (table->descriptor == NULL || table->descriptor->location == NULL)
    return FALSE;
  g_autofree char *name = partition_name_of(table->table, partition->values);
  g_autofree char *usual = location_child(table->descriptor->location, name);
  return location_equal(usual, partition->sd->location);
}

/* An external table may have been put on a folder by one who could only read it. */
static gboolean makes_folder_unasked(const Change *change, const Record *table,
                                     const char *folder) {
  if (table_touch(table->table) != TOUCH_VISIT || db_in_transaction(change->db))
    return FALSE;
  FileStatus status = {0};
  db_release(change->db);
  return warehouse_status(folder, &status, NULL) && status.kind == FILE_MISSING;
}

gboolean partitions_check_locations(const Change *change, const Record *table,
                                    Record *const *stored, HmsPartition *const *wanted, guint count,
                                    GError **error) {
  const HmsTable *row = table->table;
  g_autoptr(Name) name = name_of_table(row);
  g_autoptr(Trespass) trespass = trespass_new(change, name);
  for (guint index = 0; trespass != NULL && index < count; index++) {
    const char *folder = wanted[index]->sd != NULL ? wanted[index]->sd->location : NULL;
    const HmsStorageDescriptor *before = stored != NULL ? stored[index]->descriptor : NULL;
    if (folder == NULL || (before != NULL && text_equal(before->location, folder)))
      continue;
    if (!is_in_usual_place(table, wanted[index]) || makes_folder_unasked(change, table, folder))
      trespass_add(trespass, folder, table_touch(row));
  }
  return trespass_check(trespass, error);
}

void partitions_check_forwarded(const Change *change, const Name *table,
                                HmsPartition *const *wanted, guint count, GError **error) {
  g_autoptr(Trespass) trespass =
      error_is(*error, ERROR_FORWARD) ? trespass_new(change, table) : NULL;
  for (guint index = 0; trespass != NULL && index < count; index++)
    if (wanted[index]->sd != NULL)
      trespass_add(trespass, wanted[index]->sd->location, TOUCH_USE);
  trespass_check_forwarded(trespass, error);
}
