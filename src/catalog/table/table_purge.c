/* Dropping an Iceberg table with its files. The step only claims the table's folders, and
 * catalog/files/purge.h does the rest. */
#include "catalog/table/tables.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/table/expectation.h"
#include "catalog/table/table_rules.h"
#include "iceberg/pointer_name.h"
#include "iceberg/reach.h"
#include "store/files/former_location_store.h"
#include "store/table/table_store.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

enum { LONGEST_LOOK = 10 * G_TIME_SPAN_SECOND };

typedef struct {
  const Name *name;
  const HmsTable *as_read;
  /* Where the table may have written. */
  GPtrArray *folders;
  /* Why all of its files stay, or NULL. */
  const char *reason_to_leave;
} Purging;

static gboolean is_iceberg_table(const HmsTable *table) {
  return table_is_guarded(table) && !table_is_view(table) &&
         text_equal_caseless(table_parameter(table, FORMAT_KEY), "ICEBERG");
}

/* Trino keeps write paths only in the file. If a commit gets in after this look, the purge still
 * starts from the pointer that it holds. */
static Readiness prepare(gpointer purging, Unit *unit, GError **error) {
  Purging *self = purging;
  unit_will_hold(unit, self->name, NULL);
  g_autoptr(Record) stored = table_store_get(unit->db, self->name, error);
  if (stored == NULL)
    return STEP_FAILED;
  db_release(unit->db);
  g_auto(TableOutline) outline = {0};
  if (is_iceberg_table(stored->table) &&
      table_outline_read(&outline, table_parameter(stored->table, POINTER_KEY),
                         g_get_monotonic_time() + LONGEST_LOOK, NULL))
    g_ptr_array_extend_and_steal(self->folders, g_steal_pointer(&outline.folders));
  return STEP_READY;
}

static gboolean add_folders_of_row(GPtrArray *folders, Db *db, const Record *stored,
                                   GError **error) {
  const HmsTable *table = stored->table;
  g_ptr_array_add(folders, g_strdup(table->sd != NULL ? table->sd->location : NULL));
  g_ptr_array_add(folders, location_parent(table_parameter(table, POINTER_KEY)));
  for (const char *const *key = write_path_keys; *key != NULL; key++)
    g_ptr_array_add(folders, g_strdup(table_parameter(table, *key)));
  return former_locations_read(db, stored->id, folders, error);
}

static gboolean is_within_any(const char *folder, const GPtrArray *others) {
  for (guint index = 0; index < others->len; index++)
    if (location_is_within(folder, others->pdata[index]))
      return TRUE;
  return FALSE;
}

/* A whole warehouse is no table's own, and claiming one would hold up every create. */
static GPtrArray *choose_claimable(const GPtrArray *folders) {
  GPtrArray *chosen = text_list_new();
  for (guint index = 0; index < folders->len; index++) {
    g_autofree char *resolved = warehouse_resolve(folders->pdata[index]);
    if (resolved != NULL && !warehouse_holds_root(resolved) && !is_within_any(resolved, chosen))
      g_ptr_array_add(chosen, g_steal_pointer(&resolved));
  }
  return chosen;
}

static void plan(Purging *self, GPtrArray *tasks, const char *pointer) {
  if (pointer_is_published(pointer)) {
    self->reason_to_leave = "its writer commits in its folder, and not through the catalog";
    return;
  }
  g_autoptr(GPtrArray) chosen = choose_claimable(self->folders);
  if (chosen->len == 0)
    self->reason_to_leave = "it has no folder of its own that icelatch can reach";
  for (guint index = 0; index < chosen->len; index++) {
    FileTask *task = file_task_new(TASK_PURGE, chosen->pdata[index]);
    task->target = g_strdup(pointer);
    g_ptr_array_add(tasks, task);
  }
}

static gboolean apply(gpointer purging, Unit *unit, GError **error) {
  Purging *self = purging;
  g_autoptr(Record) stored = table_hold_as_read(unit, self->name, self->as_read, error);
  if (stored == NULL)
    return FALSE;
  if (!is_iceberg_table(stored->table))
    return fail(error, ERROR_NO_SUCH_OBJECT, "%s is not an Iceberg table", self->name->text);
  if (!add_folders_of_row(self->folders, unit->db, stored, error))
    return FALSE;
  g_autoptr(GPtrArray) tasks = file_task_list_new();
  plan(self, tasks, table_parameter(stored->table, POINTER_KEY));
  return table_drop_held(unit, self->name, stored, tasks, error);
}

static void succeeded(gpointer purging) {
  const Purging *self = purging;
  if (self->reason_to_leave != NULL)
    log_warning("the files of %s were left: %s", self->name->text, self->reason_to_leave);
}

static void purging_free(gpointer purging) {
  g_ptr_array_unref(((Purging *)purging)->folders);
  g_free(purging);
}

Step table_purge_step(const Name *name, const HmsTable *as_read) {
  static const StepKind kind = {prepare, apply, succeeded, .free = purging_free};
  return (Step){&kind,
                g_memdup2(&(Purging){name, as_read, text_list_new(), NULL}, sizeof(Purging))};
}
