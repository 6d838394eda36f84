#include "catalog/history/rewind_plan.h"

#include "base/moment.h"
#include "base/text.h"
#include "catalog/history/past_pointer.h"
#include "catalog/table/table_admin.h"
#include "catalog/table/table_rules.h"
#include "iceberg/pointer_name.h"
#include "store/database_store.h"
#include "store/table/table_lists.h"
#include "store/table/table_store.h"
#include "warehouse/parallel.h"

enum { READ_TOGETHER = 256, TABLES_AT_ONCE = 4 };

typedef struct {
  HmsRewindPlan *plan;
  Db *db;
  const Name *scope;
  const Rights *rights;
  /* The names of the tables that are meant, or none for all. */
  const GPtrArray *only;
  gboolean force;
  gint64 now;
  gint64 deadline;
  GPtrArray *tables;
  /* Their Destinations whose metadata file could be read. */
  GPtrArray *readable;
} Planner;

static void rewind_table_free(gpointer table) {
  RewindTable *self = table;
  name_free(self->name);
  g_free(self->present_pointer);
  history_cut_clear(&self->cut);
  destination_clear(&self->destination);
  g_free(self);
}

static HmsRewindStep *add_step(Planner *self, const char *database, const char *table) {
  HmsRewindStep *step = HMS_NEW(REWIND_STEP);
  step->database = g_strdup(database);
  step->table = g_strdup(table);
  step->verdict = g_strdup(REWIND_STAY);
  g_ptr_array_add(self->plan->steps, step);
  return step;
}

static void add_note(HmsRewindStep *step, const char *note) {
  HMS_TAKE_TEXT(step, note,
                step->note != NULL ? g_strjoin("; ", step->note, note, NULL) : g_strdup(note));
}

static void set_verdict(HmsRewindStep *step, const char *verdict, const char *note) {
  g_free(step->verdict);
  step->verdict = g_strdup(verdict);
  if (note != NULL)
    add_note(step, note);
}

static gboolean add_table(Planner *self, const Record *stored, GError **error) {
  const HmsTable *row = stored->table;
  RewindTable *table = g_new0(RewindTable, 1);
  g_ptr_array_add(self->tables, table);
  table->name = name_of_table(row);
  table->present_pointer = g_strdup(table_parameter(row, POINTER_KEY));
  table->created_at = (gint64)row->createTime * 1000;
  table->destination.table_id = stored->id;
  table->destination.present_pointer = table->present_pointer;
  table->step = add_step(self, table->name->database, table->name->object);
  HMS_SET_TEXT(table->step, old_pointer, table->present_pointer);
  return history_read_cut(self->db, stored->id, self->plan->time, &table->cut, error);
}

static gboolean add_named_table(Planner *self, const Name *name, GError **error) {
  g_autoptr(Record) stored = table_store_get(self->db, name, error);
  if (stored == NULL)
    return table_fail_not_found(name, error) != NULL;
  return table_check_has_pointer(stored->table, name, error) && add_table(self, stored, error);
}

static gboolean add_chosen_tables(Planner *self, GError **error) {
  g_autoptr(GHashTable) seen = text_map_new();
  for (guint index = 0; index < self->only->len; index++) {
    g_autoptr(Name) name =
        name_new(self->scope->catalog, self->scope->database, self->only->pdata[index]);
    if (g_hash_table_insert(seen, g_strdup(name->text), NULL) &&
        !add_named_table(self, name, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean add_tables_of_database(Planner *self, GError **error) {
  g_autoptr(StoredDatabase) database = database_store_get(self->db, self->scope, error);
  if (database == NULL && error_forgive(error, ERROR_NO_SUCH_OBJECT))
    return fail(error, ERROR_NO_SUCH_OBJECT, "There is no database %s", self->scope->database);
  g_autoptr(GPtrArray) names =
      database != NULL ? table_list_names(self->db, self->scope, NULL, NULL, error) : NULL;
  for (guint start = 0; names != NULL && start < names->len; start += READ_TOGETHER) {
    g_autoptr(GPtrArray) rows =
        table_store_get_many(self->db, self->scope, (char **)names->pdata + start,
                             MIN(names->len - start, READ_TOGETHER), error);
    if (rows == NULL)
      return FALSE;
    for (guint index = 0; index < rows->len; index++) {
      const Record *stored = rows->pdata[index];
      if (!table_is_guarded(stored->table))
        HMS_SET(self->plan, plain_tables, self->plan->plain_tables + 1);
      else if (!add_table(self, stored, error))
        return FALSE;
    }
  }
  return names != NULL;
}

static gboolean add_tables(Planner *self, GError **error) {
  if (self->scope->object == NULL)
    return self->only->len > 0 ? add_chosen_tables(self, error)
                               : add_tables_of_database(self, error);
  if (self->only->len > 0)
    return fail(error, ERROR_INVALID_INPUT,
                "--only chooses among the tables of a database, so name a database");
  return add_named_table(self, self->scope, error);
}

/* A table that is newer than the time is no obstacle to the rest of its database. */
static gboolean locate(guint index, gpointer planner, GError **error) {
  const Planner *self = planner;
  RewindTable *table = self->tables->pdata[index];
  const PastQuestion question = {self->plan->time,       self->now,         &table->cut,
                                 table->present_pointer, table->created_at, self->deadline};
  const PastPointer past = past_pointer_find(&question);
  if (past.pointer == NULL) {
    const gboolean is_passed_over = self->scope->object == NULL && (past.is_newer || self->force);
    set_verdict(table->step, is_passed_over ? REWIND_STAY : REWIND_BLOCKED, past.note);
  } else if (!pointers_equal(past.pointer, table->present_pointer)) {
    table->destination.pointer = past.pointer;
    destination_inspect(&table->destination, self->deadline);
  }
  return TRUE;
}

/* Each has a share of the time that is left, so that a few large tables do not use up all of it. */
static gboolean find_files(guint index, gpointer planner, GError **error) {
  const Planner *self = planner;
  const gint64 now = g_get_monotonic_time();
  const gint64 rounds = (self->readable->len - index - 1) / TABLES_AT_ONCE + 1;
  const gint64 share = MAX((self->deadline - now) / rounds, G_TIME_SPAN_SECOND);
  destination_find_files(self->readable->pdata[index], MIN(now + share, self->deadline));
  return TRUE;
}

/* Where each table stood is settled first, since the plan cannot do without that. */
static gboolean look_at_files(Planner *self, GError **error) {
  self->deadline = g_get_monotonic_time() + DESTINATION_PATIENCE;
  if (!parallel_run(self->tables->len, TABLES_AT_ONCE, locate, self, error))
    return FALSE;
  for (guint index = 0; index < self->tables->len; index++) {
    RewindTable *table = self->tables->pdata[index];
    if (table->destination.content != NULL)
      g_ptr_array_add(self->readable, &table->destination);
  }
  return parallel_run(self->readable->len, TABLES_AT_ONCE, find_files, self, error);
}

/* The search for an owner reads the whole catalog, and a step back in its own folder needs none. */
static gboolean judge(const Planner *self, RewindTable *table, GError **error) {
  Destination *destination = &table->destination;
  HmsRewindStep *step = table->step;
  const gboolean stays_at_home =
      (destination->is_same_table || destination->uuid == NULL) &&
      pointers_may_share_folder(destination->pointer, table->present_pointer);
  if (!stays_at_home &&
      !destination_find_owner(destination, self->db, self->rights, self->deadline, error))
    return FALSE;
  HMS_SET_TEXT(step, new_pointer, destination->pointer);
  step->changes = (gint32)CLAMP(table->cut.count_after, 1, G_MAXINT32);
  if (destination->fault != NULL)
    set_verdict(step, self->force && self->scope->object == NULL ? REWIND_STAY : REWIND_BLOCKED,
                destination->fault);
  else if (destination->objection != NULL)
    set_verdict(step, self->force ? REWIND_MOVE : REWIND_BLOCKED, destination->objection);
  else
    set_verdict(step, REWIND_MOVE, text_or(destination->content, "its files could not be checked"));
  if (destination->content != NULL && destination->objection == NULL && !destination->is_whole)
    add_note(step, "not all of its files could be looked for: run `icelatch table check`");
  return TRUE;
}

static void note_departure(Planner *self, GHashTable *steps, const HmsPointerChange *event) {
  g_autofree char *name = g_strjoin(".", event->database, event->table, NULL);
  HmsRewindStep *step = g_hash_table_lookup(steps, name);
  g_autoptr(Name) table = name_new(self->scope->catalog, event->database, event->table);
  if (step == NULL && (self->scope->object != NULL || self->only->len > 0 ||
                       !rights_show(self->rights, OBJECT_TABLE, table)))
    return;
  if (step == NULL) {
    step = add_step(self, event->database, event->table);
    g_hash_table_insert(steps, g_steal_pointer(&name), step);
  }
  g_autofree char *note =
      history_kind_parse(event->kind) == HISTORY_RENAME
          ? g_strdup_printf("it was %s since, which a rewind does not undo", event->what)
          : g_strdup("a table of this name was dropped since: see `icelatch table undrop`");
  if (step->note == NULL || strstr(step->note, note) == NULL)
    add_note(step, note);
}

static gboolean note_departures(Planner *self, GError **error) {
  g_autoptr(GPtrArray) events =
      history_read_departures(self->db, self->scope, self->plan->time, error);
  g_autoptr(GHashTable) steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint index = 0; index < self->plan->steps->len; index++) {
    HmsRewindStep *step = self->plan->steps->pdata[index];
    g_hash_table_insert(steps, g_strjoin(".", step->database, step->table, NULL), step);
  }
  for (guint index = 0; events != NULL && index < events->len; index++)
    note_departure(self, steps, events->pdata[index]);
  return events != NULL;
}

static gboolean settle_time(Planner *self, const HmsMoment *moment, GError **error) {
  if (!moment->__isset_time && !moment->__isset_ago)
    return fail(error, ERROR_INVALID_INPUT, "Give the time to rewind to");
  if (!history_read_time(self->db, moment, &self->plan->time, error) ||
      !history_read_time(self->db, NULL, &self->now, error))
    return FALSE;
  g_autofree char *time = moment_text(self->plan->time);
  g_autofree char *now = moment_text(self->now);
  if (self->plan->time < 0)
    return fail(error, ERROR_INVALID_INPUT, "Give a time after 1970");
  return self->plan->time <= self->now ||
         fail(error, ERROR_INVALID_INPUT, "%s is in the future: it is now %s", time, now);
}

static int compare_steps(gconstpointer left, gconstpointer right) {
  const HmsRewindStep *one = *(HmsRewindStep *const *)left;
  const HmsRewindStep *other = *(HmsRewindStep *const *)right;
  const int order = strcmp(one->database, other->database);
  return order != 0 ? order : strcmp(one->table, other->table);
}

GPtrArray *rewind_plan_make(HmsRewindPlan *plan, const Change *change, const Name *scope,
                            const HmsRewindRequest *request, GError **error) {
  g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(rewind_table_free);
  g_autoptr(GPtrArray) readable = g_ptr_array_new();
  Planner self = {.plan = plan,
                  .db = change->db,
                  .scope = scope,
                  .rights = change->caller.rights,
                  .only = request->only,
                  .force = request->force,
                  .tables = tables,
                  .readable = readable};
  if (!settle_time(&self, request->moment, error) || !add_tables(&self, error))
    return NULL;
  db_release(self.db);
  if (!look_at_files(&self, error))
    return NULL;
  for (guint index = 0; index < tables->len; index++) {
    RewindTable *table = tables->pdata[index];
    if (table->destination.pointer != NULL && !judge(&self, table, error))
      return NULL;
  }
  if (!note_departures(&self, error))
    return NULL;
  g_ptr_array_sort(plan->steps, compare_steps);
  return g_steal_pointer(&tables);
}
