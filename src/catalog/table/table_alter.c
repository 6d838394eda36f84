#include "catalog/table/tables.h"

#include "base/text.h"
#include "catalog/change/events.h"
#include "catalog/constraint/constraints.h"
#include "catalog/databases.h"
#include "catalog/partition/partition_rules.h"
#include "catalog/recovery/protection.h"
#include "catalog/statistics/file_statistics.h"
#include "catalog/statistics/statistics.h"
#include "catalog/table/alteration.h"
#include "catalog/table/alteration_facts.h"
#include "catalog/table/column_places.h"
#include "catalog/table/expectation.h"
#include "catalog/table/request_digest.h"
#include "catalog/table/table_locations.h"
#include "catalog/text_fitting.h"
#include "config/settings.h"
#include "iceberg/guard.h"
#include "store/database_store.h"
#include "store/partition/partition_store.h"
#include "store/record/descriptor_store.h"
#include "store/table/statistics_store.h"
#include "store/table/table_store.h"
#include "warehouse/location.h"

static gboolean context_says(const Alteration *self, const char *key) {
  return text_is_true(text_map_get(self->change.context, key));
}

static gboolean concerns_iceberg(const Alteration *self) {
  return table_is_guarded(self->stored->table) || table_is_guarded(self->wanted);
}

/* Before the transaction, because storage may be slow. */
static gboolean measure_files(Alteration *self, GError **error) {
  HmsTable *wanted = self->wanted;
  g_auto(TableGlance) stored = {0};
  if (self->change.knows_files)
    return TRUE;
  if (file_statistics_are_declined(wanted->parameters, self->change.context) || self->renames ||
      table_is_view(wanted) || table_is_guarded(wanted) || wanted->partitionKeys->len > 0)
    return TRUE;
  if (!table_store_glance(self->change.db, self->name, &stored, error))
    return FALSE;
  const RowMarks marks = {stored.type, stored.format, stored.handler, stored.provider,
                          stored.has_pointer};
  if (stored.id != 0 && !guard_covers(&marks))
    self->statistics = file_statistics_measure(self->change.db, wanted->sd->location);
  return TRUE;
}

/* An alter of a guarded row never goes to a stock server, which would not check it. */
static gboolean check_served_here(const Alteration *self, GError **error) {
  return table_is_guarded(self->stored->table) ||
         (table_check_not_transactional(self->stored->table, error) &&
          table_check_not_transactional(self->wanted, error));
}

/* Iceberg and Kudu track columns by id or by name, so their positions mean nothing. */
static gboolean checks_column_types(const Alteration *self) {
  const AutomaticChoice own = self->change.checks_column_types;
  if (concerns_iceberg(self) ||
      (own == CHOICE_AUTO ? !settings()->check_column_types : own == CHOICE_FALSE))
    return FALSE;
  const char *serde = table_serde(self->stored->table);
  g_auto(GStrv) unchecked = g_strsplit_set(settings()->unchecked_serdes, ", \t\r\n", -1);
  return text_is_empty(serde) || !g_strv_contains((const char *const *)unchecked, serde);
}

static gboolean check_hive_rules(const Alteration *self, GError **error) {
  const HmsTable *stored = self->stored->table;
  if (table_is_view(stored))
    return TRUE;
  return (!checks_column_types(self) || table_check_column_types(stored, self->wanted, error)) &&
         (context_says(self, "allow_partition_key_change") ||
          table_check_partition_keys(stored, self->wanted, error));
}

/* A stock Hive 4 makes a plain table external, and marks it so. Its folder still follows its name.
 */
static gboolean was_translated(const HmsTable *table) {
  return table_is_external(table) && text_is_true(table_parameter(table, "TRANSLATED_TO_EXTERNAL"));
}

/* Only such a table or a managed one moves, from its default place, if the request names no other.
 */
static gboolean moves_with_name(const Alteration *self, const HmsDatabase *old_database) {
  const HmsTable *stored = self->stored->table;
  const gboolean is_translated = was_translated(stored) && was_translated(self->wanted);
  if (table_is_view(stored) || (table_is_external(stored) && !is_translated) ||
      concerns_iceberg(self) || stored->sd == NULL)
    return FALSE;
  g_autofree char *usual = database_table_location(old_database, stored->tableName, is_translated);
  return location_equal(stored->sd->location, usual) &&
         (text_is_empty(self->wanted->sd->location) ||
          location_equal(self->wanted->sd->location, stored->sd->location));
}

static gboolean move_folder(Alteration *self, const HmsDatabase *new_database, FileWork *files,
                            GError **error) {
  Db *db = self->change.db;
  g_autoptr(HmsDatabase) old_database = text_equal(self->name->database, self->new_name->database)
                                            ? g_object_ref((HmsDatabase *)new_database)
                                            : database_get(db, self->name, error);
  if (old_database == NULL || !moves_with_name(self, old_database))
    return old_database != NULL;
  const char *from = self->stored->descriptor->location;
  g_autofree char *to = database_table_location(new_database, self->new_name->object,
                                                table_is_external(self->stored->table));
  HMS_SET_TEXT(self->wanted->sd, location, to);
  if (location_equal(from, to))
    return TRUE;
  g_autoptr(GArray) relocated = partition_store_relocate(db, self->stored->id, from, to, error);
  if (relocated == NULL)
    return FALSE;
  file_work_add_own(files, self->stored->ids.descriptor);
  for (guint index = 0; index < relocated->len; index++)
    file_work_add_own(files, g_array_index(relocated, gint64, index));
  return file_work_plan_move(files, from, to, error) != NULL;
}

static gboolean take_new_name(Alteration *self, Unit *unit, gint64 *database_id, GError **error) {
  Db *db = self->change.db;
  g_auto(TableGlance) taken = {0};
  table_store_foresee_glance(db, self->new_name);
  g_autoptr(StoredDatabase) database = database_store_get(db, self->new_name, error);
  if (database == NULL || !unit_take_name(unit, self->new_name, error) ||
      !table_store_glance(db, self->new_name, &taken, error))
    return FALSE;
  /* Iceberg looks for these words. */
  if (taken.id != 0)
    return fail(error, ERROR_INVALID_OPERATION, "new table %s already exists",
                self->new_name->text);
  *database_id = database->id;
  if (!protection_follow_table(db, self->stored, database->id, error))
    return FALSE;
  return move_folder(self, database->database, unit->files, error);
}

static gboolean follow_columns(const Alteration *self, GError **error) {
  const Record *stored = self->stored;
  Db *db = self->change.db;
  if (stored->descriptor == NULL || columns_equal(stored->descriptor->cols, self->wanted->sd->cols))
    return TRUE;
  const GPtrArray *before = stored->descriptor->cols;
  const GPtrArray *after = self->wanted->sd->cols;
  if (!constraints_follow_columns(db, stored->id, before, after, stored->ids.columns, error))
    return FALSE;
  if (!statistics_store_forget_changed(db, stored->id, before, after, error))
    return FALSE;
  gboolean cascades = context_says(self, "CASCADE") && stored->table->partitionKeys->len > 0;
  return !cascades || partition_store_share_columns(db, stored->id, stored->ids.columns, error);
}

/* The statistics of a column that goes or changes type are deleted, and one that changes place may
 * read other data, so no mark may vouch for them. */
static gboolean unmark_changed_columns(const Alteration *self, GError **error) {
  const HmsStorageDescriptor *before = self->stored->descriptor;
  const GPtrArray *after = self->wanted->sd->cols;
  if (before == NULL || concerns_iceberg(self) || columns_equal(before->cols, after))
    return TRUE;
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  g_autoptr(GHashTable) places = column_places_new(after);
  for (guint index = 0; index < before->cols->len; index++) {
    const HmsFieldSchema *column = before->cols->pdata[index];
    int place = column_places_find(places, column->name);
    if (place != (int)index ||
        !text_equal_caseless(((HmsFieldSchema *)after->pdata[place])->type, column->type))
      g_ptr_array_add(changed, column->name);
  }
  statistics_mark_columns(self->wanted->parameters, changed, FALSE);
  return partitions_unmark_columns(self->change.db, self->stored, changed, error);
}

/* PyIceberg describes every table with Hadoop's abstract formats, and leaves its storage handler in
 * place, after which Hive cannot write it. A client that means to part from Hive removes that. */
static void keep_handler_formats(HmsTable *wanted, const HmsTable *stored) {
  const char *handler = text_map_get(wanted->parameters, HANDLER_KEY);
  HmsStorageDescriptor *descriptor = wanted->sd;
  if (text_is_empty(handler) || stored->sd == NULL || !table_is_guarded(stored) ||
      !text_equal(handler, text_map_get(stored->parameters, HANDLER_KEY)) ||
      !text_equal(descriptor->inputFormat, "org.apache.hadoop.mapred.FileInputFormat") ||
      !text_equal(descriptor->outputFormat, "org.apache.hadoop.mapred.FileOutputFormat"))
    return;
  HMS_SET_TEXT(descriptor, inputFormat, stored->sd->inputFormat);
  HMS_SET_TEXT(descriptor, outputFormat, stored->sd->outputFormat);
  if (descriptor->serdeInfo != NULL && stored->sd->serdeInfo != NULL)
    HMS_SET_TEXT(descriptor->serdeInfo, serializationLib, stored->sd->serdeInfo->serializationLib);
}

static void fill_in(Alteration *self) {
  HmsTable *wanted = self->wanted;
  const HmsTable *stored = self->stored->table;
  wanted->createTime = stored->createTime;
  if (text_is_empty(wanted->sd->location) && !table_is_view(wanted) && stored->sd != NULL)
    HMS_SET_TEXT(wanted->sd, location, stored->sd->location);
  keep_handler_formats(wanted, stored);
  parameters_ensure_ddl_time(wanted->parameters);
  table_settle_type(wanted);
  text_fit_table(self->change.db, wanted, stored);
}

static gboolean write_rows(Alteration *self, gint64 database_id, GError **error) {
  if (!unmark_changed_columns(self, error))
    return FALSE;
  if (!table_store_update(self->change.db, self->stored, database_id, self->wanted, error))
    return FALSE;
  if (!follow_columns(self, error))
    return FALSE;
  return alteration_record(self, error);
}

static const char *expected_key(const Alteration *self) {
  return text_map_get(self->change.context, EXPECTED_KEY);
}

static gboolean alter(Alteration *self, Unit *unit, GError **error) {
  self->stored = self->as_read != NULL ? table_hold_as_read(unit, self->name, self->as_read, error)
                                       : unit_hold(unit, self->name, expected_key(self), error);
  if (self->stored == NULL ||
      !table_check_locations(self->trespass, self->stored->table, self->wanted, error) ||
      !check_served_here(self, error) || !alteration_check_pointer(self, error))
    return FALSE;
  if (alteration_writes_nothing(self))
    return TRUE;
  unit_credit_lock_holder(unit, self->name, self->stored);
  if (!concerns_iceberg(self))
    file_statistics_apply(self->statistics, self->wanted->parameters, self->change.context);
  if (!check_hive_rules(self, error))
    return FALSE;
  gint64 database_id = self->stored->parent_id;
  if (self->renames && !take_new_name(self, unit, &database_id, error))
    return FALSE;
  fill_in(self);
  if (!write_rows(self, database_id, error))
    return FALSE;
  if (!table_keep_former_locations(unit->db, self->stored, self->wanted, error))
    return FALSE;
  if (!statistics_store_from_table(unit, self->wanted, FALSE, error))
    return FALSE;
  table_note_locations(unit->files, self->stored->table, self->wanted);
  event_table(unit, self->stored->table, self->wanted);
  return TRUE;
}

static gboolean apply(gpointer alteration, Unit *unit, GError **error) {
  return alter(alteration, unit, error) ||
         error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_INVALID_OPERATION);
}

static gboolean check_request(Alteration *self, GError **error) {
  HmsTable *wanted = self->wanted;
  if (wanted->catName == NULL)
    HMS_SET_TEXT(wanted, catName, self->name->catalog);
  if (!table_prepare(wanted, ERROR_INVALID_OPERATION, error))
    return FALSE;
  return text_equal(wanted->catName, self->name->catalog) ||
         fail(error, ERROR_INVALID_OPERATION,
              "Tables cannot be moved between catalogs, from %s to %s", self->name->catalog,
              wanted->catName);
}

/* Before any file is looked at. A commit must not cost a reading of its row, so one that says that
 * it stays in its folder is believed until the row is held, which is before its file is judged. */
static gboolean check_locations_ahead(Alteration *self, GError **error) {
  self->trespass = self->change.knows_files ? NULL : trespass_new(&self->change, self->name);
  if (self->trespass == NULL)
    return TRUE;
  const GuardFacts facts = facts_of_request(self->wanted, self->change.context);
  /* It may be another table's file in a folder that the two share. */
  if (facts.is_manual)
    trespass_add_pointer(self->trespass, facts.requested, TOUCH_USE);
  else if (files_are_side_by_side(facts.requested, guard_base(&facts)))
    return TRUE;
  g_autoptr(Record) stored = table_store_get(self->change.db, self->name, error);
  if (stored == NULL && !error_forgive(error, ERROR_NO_SUCH_OBJECT))
    return FALSE;
  return table_check_locations(self->trespass, stored != NULL ? stored->table : NULL, self->wanted,
                               error);
}

static Readiness prepare(gpointer alteration, Unit *unit, GError **error) {
  Alteration *self = alteration;
  if (!name_check(self->name, NAME_OF_OBJECT, error))
    return STEP_FAILED;
  self->digest = request_digest(self->name, self->wanted, self->change.context);
  if (!check_request(self, error))
    return STEP_FAILED;
  self->new_name = name_new(self->wanted->catName, self->wanted->dbName, self->wanted->tableName);
  self->renames = !name_equal(self->name, self->new_name);
  if (!check_locations_ahead(self, error))
    return STEP_FAILED;
  alteration_verify(self, unit);
  unit_will_hold(unit, self->name, expected_key(self));
  return measure_files(self, error) ? STEP_READY : STEP_FAILED;
}

static gboolean reconsider(gpointer alteration, GError **error) {
  return alteration_reconsider(alteration, error);
}

static void succeeded(gpointer alteration) {
  alteration_report_success(alteration);
}

static void failed(gpointer alteration, const GError *error) {
  alteration_report_failure(alteration, error);
}

static void alteration_free(gpointer alteration) {
  Alteration *self = alteration;
  g_object_unref(self->wanted);
  g_clear_pointer(&self->new_name, name_free);
  g_free(self->digest);
  g_clear_pointer(&self->stored, record_free);
  g_clear_pointer(&self->trespass, trespass_free);
  outside_move_clear(&self->outside_move);
  g_free(self);
}

Step table_alter_step(const Change *change, const Name *name, HmsTable *wanted) {
  static const StepKind kind = {prepare, apply, succeeded, failed, alteration_free, reconsider};
  Alteration *self = g_new(Alteration, 1);
  *self = (Alteration){.change = *change, .name = name, .wanted = g_object_ref(wanted)};
  return (Step){&kind, self};
}

Step table_revise_step(const Change *change, const Name *name, const HmsTable *as_read,
                       HmsTable *wanted) {
  const Step step = table_alter_step(change, name, wanted);
  ((Alteration *)step.data)->as_read = as_read;
  return step;
}
