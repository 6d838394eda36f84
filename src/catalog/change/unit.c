#include "catalog/change/unit.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/change/busy_tables.h"
#include "config/settings.h"
#include "store/table/table_store.h"

typedef struct {
  Name *table;
  char *other_key;
  /* Until a step takes it. NULL too if there is no such table. */
  Record *record;
} Hold;

static void hold_clear(gpointer data) {
  Hold *self = data;
  name_free(self->table);
  g_free(self->other_key);
  g_clear_pointer(&self->record, record_free);
}

static Unit unit_new(const Change *change) {
  Unit self = {.change = change,
               .db = change->db,
               .files = file_work_new(change),
               .holds = g_array_new(FALSE, FALSE, sizeof(Hold)),
               .events = event_writer_new(change->db),
               .audit = audit_new(AUDIT_DONE),
               .writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                (GDestroyNotify)record_free)};
  g_array_set_clear_func(self.holds, hold_clear);
  return self;
}

static void unit_clear(Unit *self) {
  file_work_free(self->files);
  g_array_unref(self->holds);
  event_writer_free(self->events);
  audit_free(self->audit);
  g_clear_pointer(&self->audited, name_free);
  g_hash_table_unref(self->writers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unit, unit_clear)

void unit_will_hold(Unit *self, const Name *table, const char *other_key) {
  /* unit_hold says what is wrong with it. */
  if (name_check(table, NAME_OF_OBJECT, NULL))
    g_array_append_vals(self->holds, &(Hold){name_copy(table), g_strdup(other_key), NULL}, 1);
}

const Verification *unit_verify(Unit *self, const char *pointer, const char *base) {
  WorkAhead *ahead = self->change->ahead;
  const gboolean verifies = settings()->verifies && !self->change->knows_files;
  if (pointer == NULL || !(verifies || ahead->has_met_claim))
    return NULL;
  if (ahead->verifications == NULL)
    ahead->verifications =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)verification_free);
  g_autofree char *key = g_strdup_printf("%zu %s%s", strlen(pointer), pointer, text_or(base, ""));
  Verification *verification = g_hash_table_lookup(ahead->verifications, key);
  if (verification != NULL)
    return verification;
  db_release(self->db);
  verification = verification_run(pointer, base);
  g_hash_table_insert(ahead->verifications, g_steal_pointer(&key), verification);
  return verification;
}

gboolean unit_take_name(Unit *self, const Name *table, GError **error) {
  const Name *kept = file_work_add_table(self->files, table);
  if (busy_tables_is_free(table))
    return TRUE;
  self->busy = kept;
  return fail(error, ERROR_AGAIN,
              "Another call is moving or deleting the files of %s; try again later", table->text);
}

void unit_credit_lock_holder(Unit *self, const Name *table, const Record *record) {
  if (record->lock_user == NULL)
    return;
  const Record holder = {.lock_user = g_strdup(record->lock_user),
                         .lock_agent = g_strdup(record->lock_agent)};
  g_hash_table_insert(self->writers, g_strdup(table->text), g_memdup2(&holder, sizeof holder));
}

/* Behind a pooler, whoever held a row may have let it go in order to work on its files. */
static gboolean may_have_let_go(const Unit *self) {
  return db_pool_has_pooler(db_pool(self->db));
}

static Record *hold_now(Unit *self, const Name *table, const char *other_key, GError **error) {
  if (!name_check(table, NAME_OF_OBJECT, error) || !unit_take_name(self, table, error))
    return NULL;
  g_autoptr(Record) record = table_store_lock(self->db, table, other_key, error);
  if (record != NULL && may_have_let_go(self) && !unit_take_name(self, table, error))
    return NULL;
  return g_steal_pointer(&record);
}

/* The step that takes a record may change the table, so no other copy of it can be used. */
Record *unit_hold(Unit *self, const Name *table, const char *other_key, GError **error) {
  Record *record = NULL;
  for (guint index = 0; index < self->holds->len; index++) {
    Hold *hold = &g_array_index(self->holds, Hold, index);
    if (hold->record == NULL || !name_equal(hold->table, table))
      continue;
    if (record == NULL && g_strcmp0(hold->other_key, other_key) == 0)
      record = g_steal_pointer(&hold->record);
    g_clear_pointer(&hold->record, record_free);
  }
  return record != NULL ? record : hold_now(self, table, other_key, error);
}

static gboolean take_names(Unit *self, const Name *database, char *const *tables, guint count,
                           GError **error) {
  for (guint index = 0; index < count; index++) {
    g_autoptr(Name) name = name_new(database->catalog, database->database, tables[index]);
    if (!unit_take_name(self, name, error))
      return FALSE;
  }
  return TRUE;
}

GPtrArray *unit_hold_many(Unit *self, const Name *database, char *const *tables, guint count,
                          GError **error) {
  if (!take_names(self, database, tables, count, error))
    return NULL;
  g_autoptr(GPtrArray) records = table_store_lock_many(self->db, database, tables, count, error);
  if (records != NULL && may_have_let_go(self) && !take_names(self, database, tables, count, error))
    return NULL;
  return g_steal_pointer(&records);
}

static Caller writer_of(const Unit *self, const Name *object, const char *owner) {
  const Record *holder = object != NULL ? g_hash_table_lookup(self->writers, object->text) : NULL;
  const Caller *caller = &self->change->caller;
  return caller_or_owner(holder != NULL ? record_writer(holder, caller) : *caller, owner);
}

void unit_audit(Unit *self, const char *what, const Name *object, const char *detail) {
  const Caller writer = writer_of(self, object, NULL);
  audit_add(self->audit, &writer, what, object, detail);
  g_clear_pointer(&self->audited, name_free);
  self->audited = object != NULL ? name_copy(object) : NULL;
}

void unit_audit_event(Unit *self, const char *what, const Name *object, const char *detail,
                      const char *owner) {
  const Caller writer = writer_of(self, object, owner);
  if (self->audited == NULL || !name_equal(self->audited, object))
    audit_add(self->audit, &writer, what, object, detail);
}

static gboolean write_audit(Unit *self, GError **error) {
  const Change *change = self->change;
  if (audit_is_empty(self->audit) && change->declared != NULL && db_has_written(self->db))
    audit_add_declared(self->audit, &change->caller, change->declared);
  return audit_write(self->audit, self->db, error);
}

void unit_add_event(Unit *self, HmsNotificationEvent *event) {
  event_writer_add(self->events, event);
}

gboolean unit_spill_events(Unit *self, GError **error) {
  return event_writer_spill(self->events, error);
}

static int compare_holds(gconstpointer left, gconstpointer right) {
  const Hold *one = left;
  const Hold *other = right;
  int order = name_compare(one->table, other->table);
  return order != 0 ? order : g_strcmp0(one->other_key, other->other_key);
}

/* Two units that want the same tables take them in the same order, so one simply waits. */
static gboolean hold_tables(Unit *self, GError **error) {
  g_array_sort(self->holds, compare_holds);
  for (guint index = 0; index < self->holds->len; index++) {
    Hold *hold = &g_array_index(self->holds, Hold, index);
    if (index > 0 && compare_holds(hold - 1, hold) == 0)
      continue;
    hold->record = hold_now(self, hold->table, hold->other_key, error);
    if (hold->record == NULL && !error_forgive(error, ERROR_NO_SUCH_OBJECT))
      return FALSE;
  }
  return TRUE;
}

/* Gathers those of the steps that have something to apply. */
static gboolean prepare(Unit *self, const Step *steps, guint count, GPtrArray *ready,
                        GError **error) {
  for (const Step *step = steps; step < steps + count; step++) {
    Readiness readiness =
        step->kind->prepare != NULL ? step->kind->prepare(step->data, self, error) : STEP_READY;
    if (readiness == STEP_FAILED)
      return FALSE;
    if (readiness == STEP_READY)
      g_ptr_array_add(ready, (gpointer)step);
  }
  return TRUE;
}

/* Events are numbered last, which holds the one counter that every change needs. A unit that held
 * it while it waited for a table would deadlock with that table's holder. */
static gboolean transact(Unit *self, const GPtrArray *steps, GError **error) {
  if (!db_begin(self->db, error))
    return FALSE;
  if (!hold_tables(self, error))
    return FALSE;
  for (guint index = 0; index < steps->len; index++) {
    const Step *step = steps->pdata[index];
    if (!step->kind->apply(step->data, self, error))
      return FALSE;
  }
  const Receipt *receipt = self->change->receipt;
  if (receipt != NULL && !receipt_store_add(self->db, receipt, error))
    return FALSE;
  if (!write_audit(self, error))
    return FALSE;
  if (!event_writer_stage(self->events, error))
    return FALSE;
  if (!file_work_before_commit(self->files, error))
    return FALSE;
  if (!event_writer_number(self->events, error))
    return FALSE;
  return db_commit(self->db, error);
}

static gboolean carry_out(const Change *change, const Step *steps, guint count, GError **error) {
  g_auto(Unit) self = unit_new(change);
  g_autoptr(GPtrArray) ready = g_ptr_array_new();
  gboolean done = prepare(&self, steps, count, ready, error);
  if (done && ready->len > 0)
    done = transact(&self, ready, error);
  db_release(self.db);
  if (done) {
    audit_log(self.audit);
    file_work_after_commit(self.files);
    return TRUE;
  }
  file_work_after_failure(self.files, error);
  if (self.busy != NULL && !busy_tables_await(self.busy))
    error_recast(error, ERROR_AGAIN, ERROR_META);
  return FALSE;
}

gboolean unit_run(const Change *change, const Step *steps, guint count, GError **error) {
  gboolean done = carry_out(change, steps, count, error);
  if (!done && count == 1 && steps->kind->reconsider != NULL)
    done = steps->kind->reconsider(steps->data, error);
  for (const Step *step = steps; step < steps + count; step++) {
    if (done && step->kind->succeeded != NULL)
      step->kind->succeeded(step->data);
    if (!done && step->kind->failed != NULL)
      step->kind->failed(step->data, *error);
    if (step->kind->free != NULL)
      step->kind->free(step->data);
  }
  return done;
}

gboolean unit_run_step(const Change *change, const StepKind *kind, gpointer data, GError **error) {
  return unit_run(change, &(Step){kind, data}, 1, error);
}

gboolean unit_apply(const Change *change, ApplyFunc apply, gpointer data, GError **error) {
  return unit_run_step(change, &(StepKind){.apply = apply}, data, error);
}
