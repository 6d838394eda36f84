#include "catalog/table/tables.h"

#include "access/rights.h"
#include "base/error.h"
#include "base/text.h"
#include "catalog/change/events.h"
#include "catalog/files/trespass.h"
#include "catalog/recovery/kept_tables.h"
#include "catalog/recovery/protection.h"
#include "catalog/table/expectation.h"
#include "catalog/table/table_rules.h"
#include "store/partition/partition_store.h"
#include "store/table/history_events.h"
#include "store/table/materialization_store.h"
#include "store/table/table_deletion.h"
#include "store/table/table_store.h"
#include "warehouse/location.h"

typedef struct {
  Change change;
  const Name *name;
  gboolean delete_data;
  /* NULL to drop whatever has the name. */
  const HmsTable *as_read;
} Drop;

/* The FileTasks for its folders, if the drop deletes those. */
static GPtrArray *list_deletions(Db *db, const Record *stored, gboolean delete_data, gboolean purge,
                                 GError **error) {
  if (!delete_data || !table_owns_its_files(stored->table))
    return file_task_list_new();
  const char *own = stored->descriptor->location;
  g_autoptr(GPtrArray) partitions = stored->table->partitionKeys->len > 0
                                        ? partition_store_locations(db, stored->id, error)
                                        : text_list_new();
  if (partitions == NULL)
    return NULL;
  GPtrArray *tasks = file_task_list_new();
  for (guint index = 0; index < partitions->len; index++)
    if (!location_is_within(partitions->pdata[index], own) &&
        !location_is_within(own, partitions->pdata[index]))
      file_task_add_deletion(tasks, partitions->pdata[index], purge);
  file_task_add_deletion(tasks, own, purge);
  return tasks;
}

/* All but writing the rows. */
static gboolean begin_drop(Unit *unit, KeptTables *kept, const Record *stored, GPtrArray *deletions,
                           GError **error) {
  if (!table_check_not_transactional(stored->table, error))
    return FALSE;
  if (!kept_tables_add(kept, stored, deletions, error))
    return FALSE;
  event_table(unit, stored->table, NULL);
  return unit_spill_events(unit, error);
}

static gboolean end_drops(Unit *unit, KeptTables *kept, Record *const *tables, guint count,
                          GError **error) {
  if (!table_store_delete(unit->db, tables, count, error))
    return FALSE;
  if (!kept_tables_write(kept, error))
    return FALSE;
  return history_record_drops(unit->db, tables, count, &unit->change->caller, error);
}

static gboolean drop_together(Unit *unit, const Name *database, char *const *tables, guint count,
                              gboolean delete_data, GError **error) {
  g_autoptr(GPtrArray) held = unit_hold_many(unit, database, tables, count, error);
  if (held == NULL || held->len == 0)
    return held != NULL;
  g_autoptr(GPtrArray) deletions =
      g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(Trespass) trespass = trespass_new(unit->change, NULL);
  for (guint index = 0; index < held->len; index++) {
    const Record *stored = held->pdata[index];
    g_autoptr(Name) name =
        name_new(database->catalog, database->database, stored->table->tableName);
    trespass_add_own(trespass, name);
    GPtrArray *tasks = list_deletions(unit->db, stored, delete_data, FALSE, error);
    if (tasks == NULL)
      return FALSE;
    g_ptr_array_add(deletions, tasks);
  }
  if (!trespass_spare(trespass, (GPtrArray **)deletions->pdata, deletions->len, error))
    return FALSE;
  g_autoptr(KeptTables) kept = kept_tables_new(unit);
  for (guint index = 0; index < held->len; index++)
    if (!begin_drop(unit, kept, held->pdata[index], deletions->pdata[index], error))
      return FALSE;
  table_store_foresee_deletion(unit->db, (Record **)held->pdata, held->len);
  return end_drops(unit, kept, (Record **)held->pdata, held->len, error);
}

/* A statement takes only a small part of them. For most of an SQL table's rows, MySQL would read
 * them all, and wait for those of other tables that somebody holds. */
gboolean tables_drop_with_database(Unit *unit, const Name *database, const GPtrArray *tables,
                                   gboolean delete_data, GError **error) {
  enum { LEAST_BATCHES = 16, LARGEST_BATCH = 64 };
  const guint batch = CLAMP(tables->len / LEAST_BATCHES, 1, LARGEST_BATCH);
  for (guint start = 0; start < tables->len; start += batch)
    if (!drop_together(unit, database, (char **)tables->pdata + start,
                       MIN(tables->len - start, batch), delete_data, error))
      return FALSE;
  return TRUE;
}

static gboolean check_unused(Unit *unit, const Name *name, gint64 id, GError **error) {
  g_autoptr(GPtrArray) views = materialization_store_users(unit->db, id, error);
  if (views == NULL || views->len == 0)
    return views != NULL;
  const Name *view = views->pdata[0];
  if (!rights_show(unit->change->caller.rights, OBJECT_TABLE, view))
    return fail(error, ERROR_META, "Cannot drop %s: a materialized view uses it", name->text);
  return fail(error, ERROR_META, "Cannot drop %s: the materialized view %s uses it", name->text,
              view->object);
}

/* Protection comes first, since a stock server, to which the call may go, knows nothing of it. */
gboolean table_drop_held(Unit *unit, const Name *name, Record *stored, GPtrArray *deletions,
                         GError **error) {
  const gboolean purges =
      deletions->len > 0 && ((FileTask *)deletions->pdata[0])->kind == TASK_PURGE;
  materialization_store_foresee_users(unit->db, stored->id);
  table_store_foresee_deletion(unit->db, &stored, 1);
  if (!protection_check_drop(unit, stored, purges, error) ||
      !check_unused(unit, name, stored->id, error))
    return FALSE;
  g_autoptr(Trespass) trespass = trespass_new(unit->change, name);
  if (!trespass_spare(trespass, &deletions, 1, error))
    return FALSE;
  g_autoptr(KeptTables) kept = kept_tables_new(unit);
  if (!begin_drop(unit, kept, stored, deletions, error))
    return FALSE;
  return end_drops(unit, kept, &stored, 1, error);
}

static Readiness prepare(gpointer drop, Unit *unit, GError **error) {
  unit_will_hold(unit, ((Drop *)drop)->name, NULL);
  return STEP_READY;
}

static gboolean apply(gpointer drop, Unit *unit, GError **error) {
  const Drop *self = drop;
  g_autoptr(Record) stored = self->as_read != NULL
                                 ? table_hold_as_read(unit, self->name, self->as_read, error)
                                 : unit_hold(unit, self->name, NULL, error);
  if (stored == NULL)
    return FALSE;
  const gboolean purge = table_skips_trash(stored->table, self->change.context);
  g_autoptr(GPtrArray) deletions =
      list_deletions(unit->db, stored, self->delete_data, purge, error);
  return deletions != NULL && table_drop_held(unit, self->name, stored, deletions, error);
}

static Step step_of(Drop drop) {
  static const StepKind kind = {prepare, apply, .free = g_free};
  return (Step){&kind, g_memdup2(&drop, sizeof drop)};
}

Step table_drop_step(const Change *change, const Name *name, gboolean delete_data) {
  return step_of((Drop){*change, name, .delete_data = delete_data});
}

Step table_drop_as_read_step(const Change *change, const Name *name, const HmsTable *as_read) {
  return step_of((Drop){*change, name, .as_read = as_read});
}
