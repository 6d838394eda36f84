#include "lock/rules.h"

#include "base/text.h"

/* Hive 2 stores names as they were sent. Ignoring case can only make a request wait more. */
static gboolean names_overlap(const char *left, const char *right) {
  return left == NULL || right == NULL || text_equal_caseless(left, right);
}

static gboolean scopes_overlap(const LockRow *left, const LockRow *right) {
  return names_overlap(left->database, right->database) &&
         names_overlap(left->table, right->table) &&
         names_overlap(left->partition, right->partition);
}

static gboolean types_conflict(LockRules rules, LockType left, LockType right) {
  if (left == LOCK_EXCLUSIVE || right == LOCK_EXCLUSIVE)
    return TRUE;
  if (left == LOCK_SHARED_READ || right == LOCK_SHARED_READ)
    return FALSE;
  return !(rules == RULES_HIVE_4 && left == LOCK_SHARED_WRITE && right == LOCK_SHARED_WRITE);
}

/* Reading a database only keeps it from being dropped. */
static gboolean only_reads_database_of(const LockRow *reader, const LockRow *other) {
  return reader->table == NULL && reader->type == LOCK_SHARED_READ && other->table != NULL;
}

static gboolean is_excused(const LockRow *left, const LockRow *right) {
  return (left->transaction != 0 && left->transaction == right->transaction) ||
         only_reads_database_of(left, right) || only_reads_database_of(right, left);
}

gboolean lock_conflicts(LockRules rules, const LockRow *request, const LockRow *earlier) {
  return earlier->id < request->id && types_conflict(rules, request->type, earlier->type) &&
         scopes_overlap(request, earlier) &&
         !(rules >= RULES_HIVE_3 && is_excused(request, earlier));
}

gint64 lock_expiry(const LockPolicy *policy, const LockRow *lock, gboolean keeps_another_waiting) {
  if (lock->transaction != 0)
    return G_MAXINT64;
  if (lock->is_commit_lock && keeps_another_waiting && policy->lease > 0)
    return lock->heartbeat + MIN(policy->lease, policy->timeout);
  return lock->heartbeat + policy->timeout;
}

const LockRow *lock_nearest_blocker(LockRules rules, const LockRow *request,
                                    const LockRows *queue) {
  for (guint index = queue->count; index > 0; index--)
    if (lock_conflicts(rules, request, &queue->rows[index - 1]))
      return &queue->rows[index - 1];
  return NULL;
}

LockStanding lock_standing(const LockPolicy *policy, const LockRow *request, guint count,
                           const LockRows *queue) {
  LockStanding standing = {.expiry = G_MAXINT64};
  for (const LockRow *earlier = queue->rows; earlier < queue->rows + queue->count; earlier++) {
    gboolean conflicts = FALSE;
    for (guint index = 0; index < count && !conflicts; index++)
      conflicts = lock_conflicts(policy->rules, &request[index], earlier);
    if (!conflicts)
      continue;
    standing.blocker = MAX(standing.blocker, earlier->id);
    gint64 expiry = lock_expiry(policy, earlier, TRUE);
    if (expiry < standing.expiry) {
      standing.expiry = expiry;
      standing.first_to_expire = earlier;
    }
  }
  return standing;
}
