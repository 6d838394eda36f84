#include "lock/lease.h"

#include "base/text.h"
#include "iceberg/guard.h"
#include "store/table/table_glance.h"

typedef enum { TABLE_UNSEEN, TABLE_MISSING, TABLE_UNGUARDED, TABLE_GUARDED } TableState;

struct LeaseJudge {
  Db *db;
  GHashTable *states;
};

LeaseJudge *lease_judge_new(Db *db) {
  LeaseJudge *self = g_new(LeaseJudge, 1);
  *self = (LeaseJudge){db, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return self;
}

void lease_judge_free(LeaseJudge *self) {
  g_hash_table_unref(self->states);
  g_free(self);
}

static Name *table_of(const LockRow *row) {
  return name_new(NULL, row->database, row->table);
}

/* TABLE_UNSEEN if it fails. */
static TableState read_state(Db *db, const LockRow *row, GError **error) {
  g_autoptr(Name) name = table_of(row);
  g_auto(TableGlance) table = {0};
  if (!table_store_glance(db, name, &table, error))
    return TABLE_UNSEEN;
  if (table.id == 0)
    return TABLE_MISSING;
  const RowMarks marks = {table.type, table.format, table.handler, table.provider,
                          table.has_pointer};
  return guard_covers(&marks) ? TABLE_GUARDED : TABLE_UNGUARDED;
}

static gboolean judge_row(LeaseJudge *self, const LockRow *row, gboolean *is_due, GError **error) {
  char *key =
      g_strdup_printf("%zu %s%s", strlen(row->database), row->database, text_or(row->table, ""));
  TableState state = GPOINTER_TO_INT(g_hash_table_lookup(self->states, key));
  if (state == TABLE_UNSEEN)
    state = read_state(self->db, row, error);
  g_hash_table_insert(self->states, key, GINT_TO_POINTER(state));
  *is_due = state == TABLE_GUARDED || (state == TABLE_MISSING && lock_agent_is_iceberg(row->agent));
  return state != TABLE_UNSEEN;
}

gboolean lease_judge_rows(LeaseJudge *self, const LockRows *lock, gboolean *is_due,
                          GError **error) {
  *is_due = TRUE;
  for (guint index = 0; *is_due && index < lock->count; index++)
    if (!judge_row(self, &lock->rows[index], is_due, error))
      return FALSE;
  return TRUE;
}

/* The rows at hand may be only some of the lock's. */
static gboolean judge_stored(LeaseJudge *self, const LockRow *row, gboolean *is_due,
                             GError **error) {
  if (!judge_row(self, row, is_due, error))
    return FALSE;
  if (!*is_due)
    return TRUE;
  g_autoptr(LockRows) whole = lock_store_read(self->db, row->id, error);
  return whole != NULL && lease_judge_rows(self, whole, is_due, error);
}

gboolean lease_confirm(LeaseJudge *self, LockRows *locks, const LockRow *row, GError **error) {
  gboolean is_due = FALSE;
  if (row->has_lease && !judge_stored(self, row, &is_due, error))
    return FALSE;
  LockRow *first = locks->rows + (row - locks->rows);
  while (first > locks->rows && first[-1].id == row->id)
    first--;
  for (guint count = lock_row_count(locks, first); count > 0; count--)
    first[count - 1].has_lease = is_due;
  return TRUE;
}

static gboolean awaits_decision(const LockRows *request) {
  return request->rows[0].has_lease && !request->rows[0].is_commit_lock;
}

void lease_foresee_decision(Db *db, const LockRows *request) {
  for (guint index = 0; awaits_decision(request) && index < request->count; index++) {
    g_autoptr(Name) name = table_of(&request->rows[index]);
    table_store_foresee_glance(db, name);
  }
}

gboolean lease_decide(LeaseJudge *self, LockRows *request, GError **error) {
  gboolean is_due = FALSE;
  if (!awaits_decision(request))
    return TRUE;
  const gboolean done = lease_judge_rows(self, request, &is_due, error);
  request->rows[0].is_commit_lock = done && is_due;
  return done;
}
