#include "catalog/table/expectation.h"

#include "base/text.h"
#include "catalog/table/request_digest.h"
#include "catalog/table/table_rules.h"

static gboolean is_as_read(const HmsTable *stored, const HmsTable *as_read) {
  if (!text_equal(table_parameter(stored, POINTER_KEY), table_parameter(as_read, POINTER_KEY)))
    return FALSE;
  g_autofree char *now = definition_digest(stored);
  g_autofree char *then = definition_digest(as_read);
  return text_equal(now, then);
}

Record *table_hold_as_read(Unit *unit, const Name *name, const HmsTable *as_read, GError **error) {
  g_autoptr(Record) stored = unit_hold(unit, name, NULL, error);
  if (stored == NULL && !error_forgive(error, ERROR_NO_SUCH_OBJECT))
    return NULL;
  if (stored == NULL || !is_as_read(stored->table, as_read))
    return fail_null(error, ERROR_CONFLICT, "Other writers keep changing %s", name->text);
  return g_steal_pointer(&stored);
}

typedef struct {
  const Name *name;
  const HmsTable *as_read;
} Expectation;

static Readiness prepare(gpointer expectation, Unit *unit, GError **error) {
  unit_will_hold(unit, ((Expectation *)expectation)->name, NULL);
  return STEP_READY;
}

static gboolean apply(gpointer expectation, Unit *unit, GError **error) {
  const Expectation *self = expectation;
  g_autoptr(Record) stored = table_hold_as_read(unit, self->name, self->as_read, error);
  return stored != NULL;
}

Step table_expect_step(const Name *name, const HmsTable *as_read) {
  static const StepKind kind = {prepare, apply, .free = g_free};
  return (Step){&kind, g_memdup2(&(Expectation){name, as_read}, sizeof(Expectation))};
}
