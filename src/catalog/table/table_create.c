#include "catalog/table/tables.h"

#include "base/counters.h"
#include "base/text.h"
#include "catalog/change/events.h"
#include "catalog/constraint/constraints.h"
#include "catalog/databases.h"
#include "catalog/statistics/file_statistics.h"
#include "catalog/statistics/statistics.h"
#include "catalog/table/file_users.h"
#include "catalog/table/materialized_views.h"
#include "catalog/table/request_digest.h"
#include "catalog/table/table_locations.h"
#include "catalog/table/table_rules.h"
#include "catalog/text_fitting.h"
#include "iceberg/guard.h"
#include "iceberg/verify.h"
#include "store/database_store.h"
#include "store/privilege/privilege_store.h"
#include "store/table/history_store.h"
#include "store/table/table_store.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

typedef struct {
  Change change;
  HmsTable *table;
  HmsSQLAllTableConstraints *constraints;
  Name *name;
  char *digest;
  gint64 database_id;
  gboolean is_resend;
} Creation;

static gboolean fill_in(HmsTable *table, const HmsDatabase *database, GError **error) {
  if (database->type == HMS_DATABASE_TYPE_REMOTE)
    return fail(error, ERROR_META, "Create table in REMOTE database %s is not allowed",
                database->name);
  if (!table_is_view(table) && text_is_empty(table->sd->location))
    HMS_TAKE_TEXT(table->sd, location,
                  database_table_location(database, table->tableName, table_is_external(table)));
  if (!table_is_view(table) && location_is_root(table->sd->location))
    return fail(error, ERROR_INVALID_OBJECT, "%s location must not be root path", table->tableName);
  table->createTime = seconds_now();
  parameters_ensure_ddl_time(table->parameters);
  table_settle_type(table);
  return TRUE;
}

/* Returns the table's database. */
static StoredDatabase *complete(Db *db, const Name *name, HmsTable *table, GError **error) {
  if (!table_prepare(table, ERROR_INVALID_OBJECT, error) ||
      !table_check_not_transactional(table, error))
    return NULL;
  g_autoptr(StoredDatabase) database = database_store_get(db, name, error);
  error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_INVALID_OBJECT);
  return database != NULL && fill_in(table, database->database, error) ? g_steal_pointer(&database)
                                                                       : NULL;
}

gboolean table_rehearse_create(Db *db, HmsTable *table, GError **error) {
  g_autoptr(Name) name = name_of_table(table);
  g_autoptr(StoredDatabase) database = complete(db, name, table, error);
  return database != NULL;
}

/* Clients delete their files on AlreadyExistsException, so a resent create must not get one. */
static gboolean accept_as_resend(Creation *self, Db *db, gint64 existing, GError **error) {
  if (self->digest != NULL &&
      !history_has_recent_create(db, existing, self->digest, &self->is_resend, error))
    return FALSE;
  return self->is_resend ||
         fail(error, ERROR_ALREADY_EXISTS, "Table %s already exists", self->name->text);
}

static gboolean prepare_folder(const Creation *self, Unit *unit, GError **error) {
  HmsTable *table = self->table;
  gboolean had_files = FALSE;
  /* Iceberg makes its own folders, and a commit must not wait for slow storage. */
  if (table_is_view(table) || self->change.knows_files ||
      (table_is_guarded(table) && warehouse_is_remote(table->sd->location)))
    return TRUE;
  gboolean declined = file_statistics_are_declined(table->parameters, self->change.context);
  if (!file_work_make_folder(unit->files, table->sd->location, &had_files, error))
    return FALSE;
  const gboolean is_requested = file_statistics_are_requested(table);
  const gboolean counts_files = had_files && !declined && table->partitionKeys->len == 0 &&
                                !file_statistics_are_present(table->parameters);
  if (table_is_guarded(table) || !(is_requested || counts_files))
    return TRUE;
  const FileStatistics found = file_statistics_measure(unit->db, table->sd->location);
  if (is_requested && found.known && found.files == 0)
    file_statistics_start(found, table);
  else if (counts_files)
    file_statistics_apply(found, table->parameters, self->change.context);
  return TRUE;
}

/* The server's own rows have been checked, before their files were written. */
static gboolean check_rights(const Creation *self, GError **error) {
  if (self->change.knows_files)
    return TRUE;
  g_autoptr(Trespass) trespass = trespass_new(&self->change, self->name);
  return materialized_view_check_sources(self->change.caller.rights, self->name->catalog,
                                         self->table->creationMetadata, error) &&
         table_check_locations(trespass, NULL, self->table, error);
}

static gboolean check_file(const Creation *self, Unit *unit, GError **error) {
  const char *pointer =
      table_is_guarded(self->table) ? table_parameter(self->table, POINTER_KEY) : NULL;
  return verification_judge(unit_verify(unit, pointer, NULL), self->name->text, FALSE, error);
}

static void check_forwarded(const Creation *self, GError **error) {
  g_autoptr(Trespass) trespass =
      error_is(*error, ERROR_FORWARD) ? trespass_new(&self->change, self->name) : NULL;
  if (trespass == NULL)
    return;
  g_autoptr(HmsDatabase) database = database_get(self->change.db, self->name, NULL);
  g_autofree char *usual =
      database != NULL ? database_table_location(database, self->name->object, FALSE) : NULL;
  const char *chosen = self->table->sd->location;
  trespass_add(trespass, text_is_empty(chosen) ? usual : chosen, TOUCH_USE);
  trespass_check_forwarded(trespass, error);
}

/* Nothing in the database is held meanwhile. The unique key on the name settles a race, and the
 * loser's second attempt finds the winner here. */
static Readiness prepare(gpointer creation, Unit *unit, GError **error) {
  Creation *self = creation;
  table_store_foresee_glance(unit->db, self->name);
  g_autoptr(StoredDatabase) database = complete(unit->db, self->name, self->table, error);
  g_auto(TableGlance) existing = {0};
  if (database == NULL)
    check_forwarded(self, error);
  if (database == NULL || !unit_take_name(unit, self->name, error) ||
      !table_store_glance(unit->db, self->name, &existing, error))
    return STEP_FAILED;
  if (existing.id != 0)
    return accept_as_resend(self, unit->db, existing.id, error) ? STEP_NOT_NEEDED : STEP_FAILED;
  if (!check_rights(self, error) || !check_file(self, unit, error) ||
      !prepare_folder(self, unit, error))
    return STEP_FAILED;
  self->database_id = database->id;
  text_fit_table(unit->db, self->table, NULL);
  return STEP_READY;
}

static gboolean apply(gpointer creation, Unit *unit, GError **error) {
  const Creation *self = creation;
  HistoryEntry entry = {.name = self->name,
                        .kind = HISTORY_CREATE,
                        .new_pointer = table_parameter(self->table, POINTER_KEY),
                        .digest = self->digest};
  if (!unit_take_name(unit, self->name, error))
    return FALSE;
  if (!table_store_insert(unit->db, self->database_id, self->table, &entry.table_id, error))
    return FALSE;
  if (!privilege_store_add_to_table(unit->db, entry.table_id, self->table->privileges, error))
    return FALSE;
  const Caller caller = caller_or_owner(self->change.caller, self->table->owner);
  if (self->digest != NULL && !history_add(unit->db, &entry, &caller, error))
    return FALSE;
  event_table(unit, NULL, self->table);
  if (!constraints_add_with_table(unit, self->name, self->constraints, error))
    return FALSE;
  if (!statistics_store_from_table(unit, self->table, TRUE, error))
    return FALSE;
  table_note_locations(unit->files, NULL, self->table);
  return TRUE;
}

/* Java deletes the file that it sent on either of these errors, so a late resend must get another.
 * A different request keeps them, since programs that register a table twice rely on them. */
static gboolean protect_file(gpointer creation, GError **error) {
  const Creation *self = creation;
  if (!table_is_guarded(self->table) ||
      !(error_is(*error, ERROR_ALREADY_EXISTS) || error_is(*error, ERROR_INVALID_OBJECT)))
    return FALSE;
  g_autoptr(GError) refusal = g_steal_pointer(error);
  const FileQuestion question = {.name = self->name,
                                 .pointer = table_parameter(self->table, POINTER_KEY),
                                 .digest = self->digest};
  FileUsers users = {0};
  if (!file_users_find(self->change.db, &question, &users, error))
    return FALSE;
  if (users.took_create && users.is_needed)
    return fail(error, ERROR_META, "%s. Keep '%s': a table needs that file", refusal->message,
                question.pointer);
  g_propagate_error(error, g_steal_pointer(&refusal));
  return FALSE;
}

static void count_resend(gpointer creation) {
  if (((Creation *)creation)->is_resend)
    counter_increment(COUNTER_RESENDS);
}

static void creation_free(gpointer creation) {
  Creation *self = creation;
  name_free(self->name);
  g_free(self->digest);
  g_free(self);
}

Step table_create_step(const Change *change, HmsTable *table,
                       HmsSQLAllTableConstraints *constraints) {
  static const StepKind kind = {prepare, apply, .succeeded = count_resend, .free = creation_free,
                                .reconsider = protect_file};
  Creation *self = g_new(Creation, 1);
  Name *name = name_of_table(table);
  char *digest = table_is_mirror(table) ? NULL : request_digest(name, table, NULL);
  *self = (Creation){*change, table, constraints, name, .digest = digest};
  return (Step){&kind, self};
}
