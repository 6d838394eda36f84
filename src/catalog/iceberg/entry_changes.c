#include "catalog/iceberg/entry_changes.h"

#include "catalog/iceberg/races.h"
#include "catalog/table/table_rules.h"
#include "catalog/table/tables.h"
#include "wire/protocol.h"

typedef struct {
  Change change;
  MetadataKind kind;
  const Name *name;
  const Name *new_name;
  gboolean purges;
} Request;

static HmsTable *read_entry(const Request *self, GError **error) {
  g_autoptr(HmsTable) row = entry_get(self->change.db, self->kind, self->name, error);
  return row != NULL && entry_check_changeable(row, self->name, error) ? g_steal_pointer(&row)
                                                                       : NULL;
}

static gboolean run(Race (*once)(gpointer, GError **), Request request, GError **error) {
  request.change.knows_files = TRUE;
  return race_until_won(once, &request, error);
}

static Race run_unit(const Request *self, Step step, GError **error) {
  if (unit_run(&self->change, &step, 1, error))
    return RACE_WON;
  return error_is(*error, ERROR_CONFLICT) ? RACE_LOST : RACE_FAILED;
}

static gboolean check_destination(const Request *self, GError **error) {
  Db *db = self->change.db;
  g_autoptr(HmsDatabase) namespace = namespace_get(db, self->new_name, error);
  g_autoptr(HmsTable) taken = NULL;
  if (namespace == NULL || !entry_read_row(db, self->new_name, &taken, error))
    return FALSE;
  return taken == NULL || fail(error, ERROR_ALREADY_EXISTS, "%s already exists",
                               table_is_view(taken) ? "View" : "Table");
}

static Race rename_once(gpointer request, GError **error) {
  const Request *self = request;
  g_autoptr(HmsTable) row = read_entry(self, error);
  if (row == NULL || !check_destination(self, error))
    return RACE_FAILED;
  g_autoptr(HmsTable) wanted = wire_copy(row);
  HMS_SET_TEXT(wanted, dbName, self->new_name->database);
  HMS_SET_TEXT(wanted, tableName, self->new_name->object);
  if (!table_prepare(wanted, ERROR_INVALID_INPUT, error))
    return RACE_FAILED;
  const Step step = table_revise_step(&self->change, self->name, row, wanted);
  const Race outcome = run_unit(self, step, error);
  /* The new name has been taken meanwhile, or its namespace dropped. */
  g_autoptr(GError) obstacle = NULL;
  return error_is(*error, ERROR_INVALID_OPERATION) && !check_destination(self, &obstacle)
             ? RACE_LOST
             : outcome;
}

gboolean entry_rename(const Change *change, MetadataKind kind, const Name *from, const Name *to,
                      GError **error) {
  return run(rename_once, (Request){*change, kind, from, .new_name = to}, error);
}

static Race drop_once(gpointer request, GError **error) {
  const Request *self = request;
  g_autoptr(HmsTable) row = read_entry(self, error);
  if (row == NULL)
    return RACE_FAILED;
  const Step step = self->purges ? table_purge_step(self->name, row)
                                 : table_drop_as_read_step(&self->change, self->name, row);
  return run_unit(self, step, error);
}

gboolean entry_drop(const Change *change, MetadataKind kind, const Name *name, gboolean purges,
                    GError **error) {
  return run(drop_once, (Request){*change, kind, name, .purges = purges}, error);
}
