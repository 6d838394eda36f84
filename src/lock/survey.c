#include "lock/survey.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "hive/name.h"
#include "lock/expiry.h"
#include "lock/lease.h"
#include "lock/rivals.h"
#include "lock/waiters.h"
#include "store/lock/ended_lock_store.h"
#include "store/stamp_watch.h"
#include "txn/upkeep.h"

/* In a long queue every lock blocks all behind it, so whole lists would grow with its square. */
enum { MOST_NEIGHBOURS = 10 };

/* PyIceberg and Iceberg's Java client stay silent this long while they wait. */
enum { SILENCE_OF_THE_LIVING = 15000 };

static const char *type_name(LockType type) {
  switch (type) {
  case LOCK_SHARED_READ:
    return "shared_read";
  case LOCK_SHARED_WRITE:
    return "shared_write";
  case LOCK_EXCLUSIVE_WRITE:
    return "excl_write";
  default:
    return "exclusive";
  }
}

/* Holders come first among those in a waiter's way: they are what the operator is looking for. */
static void find_place(const LockIndex *index, const LockRow *row, HmsLockInfo *info) {
  info->place = row->acquired ? 0 : 1;
  Rivals earlier = rivals_of(index, row, RIVALS_EARLIER);
  for (const LockRow *other = NULL; !row->acquired && (other = rivals_next(&earlier)) != NULL;) {
    g_array_prepend_val(info->blocked_by, other->id);
    g_array_set_size(info->blocked_by, MIN(info->blocked_by->len, MOST_NEIGHBOURS));
    info->place += !other->acquired;
  }
  Rivals later = rivals_of(index, row, RIVALS_LATER);
  for (const LockRow *other = NULL;
       info->blocks->len < MOST_NEIGHBOURS && (other = rivals_next(&later)) != NULL;)
    if (!other->acquired)
      g_array_append_val(info->blocks, other->id);
}

/* A time from before the clock was set back gives no span. */
static HmsLockInfo *describe(const LockPolicy *policy, const LockIndex *index, const LockRow *row,
                             gint64 now) {
  HmsLockInfo *info = HMS_NEW(LOCK_INFO);
  info->id = row->id;
  info->database = g_strdup(row->database);
  info->type = g_strdup(type_name(row->type));
  info->acquired = row->acquired;
  info->commit_lock = row->has_lease;
  info->user = g_strdup(row->user);
  info->host = g_strdup(row->host);
  HMS_SET_TEXT(info, table, row->table);
  HMS_SET_TEXT(info, partition, row->partition);
  HMS_SET_TEXT(info, agent, row->agent);
  find_place(index, row, info);
  gint64 since = row->acquired ? row->acquired_at : row->requested_at;
  if (since > 0 && !stamp_is_ahead(since, now))
    HMS_SET(info, age, MAX(now - since, 0));
  if (row->transaction != 0)
    HMS_SET(info, transaction, row->transaction);
  if (lock_expiry(policy, row, FALSE) == G_MAXINT64)
    return info;
  if (!stamp_is_ahead(row->heartbeat, now))
    HMS_SET(info, silence, now - row->silent_since);
  HMS_SET(info, time_left, MAX(lock_expiry(policy, row, info->blocks->len > 0) - now, 0));
  return info;
}

static gboolean is_about(const LockRow *row, const char *table) {
  return table == NULL || row->table == NULL || text_equal_caseless(row->table, table);
}

static gboolean confirm_leases(Db *db, LockRows *locks, const char *table, GError **error) {
  g_autoptr(LeaseJudge) judge = lease_judge_new(db);
  gint64 confirmed = 0;
  for (const LockRow *row = locks->rows; row < locks->rows + locks->count; row++) {
    if (row->id == confirmed || !is_about(row, table))
      continue;
    if (!lease_confirm(judge, locks, row, error))
      return FALSE;
    confirmed = row->id;
  }
  return TRUE;
}

GPtrArray *lock_survey(Db *db, const char *database, const char *table, GError **error) {
  const LockPolicy policy = lock_policy(db);
  g_autoptr(LockRows) locks = lock_store_list(db, database, NULL, NULL, error);
  if (locks == NULL || !confirm_leases(db, locks, table, error))
    return NULL;
  g_autoptr(LockIndex) index = lock_index_new(policy.rules, locks->rows, locks->count);
  GPtrArray *infos = hms_list_new();
  for (const LockRow *row = locks->rows; row < locks->rows + locks->count; row++)
    if (is_about(row, table))
      g_ptr_array_add(infos, describe(&policy, index, row, locks->now));
  return infos;
}

GPtrArray *lock_survey_ended(Db *db, const char *database, const char *table, gint64 limit,
                             GError **error) {
  return ended_locks_read(db, database, table, limit, error);
}

static gboolean check_may_end(Db *db, const LockPolicy *policy, const LockRow *lock, gint64 now,
                              gboolean force, GError **error) {
  if (lock->transaction != 0)
    return txn_check_may_force(db, lock->transaction, force, error);
  gint64 patience = MIN(policy->lease > 0 ? policy->lease : SILENCE_OF_THE_LIVING, policy->timeout);
  const gint64 silence = now - lock->silent_since;
  if (force || silence >= patience)
    return TRUE;
  if (stamp_is_ahead(lock->heartbeat, now)) {
    g_autofree char *step = text_duration(lock->heartbeat - now);
    return fail(error, ERROR_INVALID_OPERATION,
                "Lock %" G_GINT64_FORMAT
                ", of %s on %s, may be alive: its last heartbeat is dated %s"
                " ahead, so the database's clock was set back. Try again in %d s, or add --force",
                lock->id, lock->user, lock->host, step, (int)((patience - silence) / 1000 + 1));
  }
  g_autofree char *ago = text_ago(silence);
  return fail(error, ERROR_INVALID_OPERATION,
              "Lock %" G_GINT64_FORMAT
              ", of %s on %s, showed a sign of life %s. Stop that writer, or add --force",
              lock->id, lock->user, lock->host, ago);
}

static LockRows *read_targets(Db *db, const HmsForceUnlockRequest *request, GError **error) {
  g_autoptr(Name) name = name_new(NULL, request->database, request->table);
  const gboolean has_table = name->database != NULL && name->object != NULL;
  if (!!request->__isset_id + has_table + !!request->__isset_transaction != 1 ||
      (request->__isset_transaction && request->transaction < 1))
    return fail_null(error, ERROR_INVALID_INPUT,
                     "Give either a lock's id, or a database and a table, or a transaction's id");
  if (request->__isset_transaction)
    return txn_check_may_force(db, request->transaction, request->force, error)
               ? lock_store_read_of_transaction(db, request->transaction, error)
               : NULL;
  g_autoptr(LockRows) locks = request->__isset_id
                                  ? lock_store_read(db, request->id, error)
                                  : lock_store_list(db, name->database, name->object, NULL, error);
  if (locks != NULL && locks->count == 0 && !request->__isset_id)
    return fail_null(
        error, ERROR_NO_SUCH_LOCK,
        "%s.%s has no lock of its own. If `icelatch locks` lists one on its whole database, remove that by its id",
        name->database, name->object);
  if (locks != NULL && locks->count == 0)
    return fail_null(
        error, ERROR_NO_SUCH_LOCK,
        "There is no such lock. `icelatch locks` lists those that exist, and --ended those that were removed");
  return g_steal_pointer(&locks);
}

/* By table, the waiters that are alive are spared: they are who the operator wants to let in. */
static gboolean is_meant(Db *db, const LockPolicy *policy, const HmsForceUnlockRequest *request,
                         const LockRow *lock, gint64 now) {
  return request->__isset_id || request->__isset_transaction || lock->acquired ||
         check_may_end(db, policy, lock, now, FALSE, NULL);
}

static gboolean end_one(Db *db, const LockRow *lock, const LockEnding *ending, gboolean *ended,
                        GPtrArray *aborted, GError **error) {
  if (lock->transaction != 0)
    return *ended = txn_force(db, lock->transaction, ending, aborted, error);
  if (!lock_end(db, lock, ending, ended, error))
    return FALSE;
  if (!*ended)
    return TRUE;
  log_warning("lock %" G_GINT64_FORMAT " on %s.%s, of %s on %s, was forced by %s: %s", lock->id,
              lock->database, text_or(lock->table, "*"), lock->user, lock->host, ending->by,
              text_or(ending->reason, "no reason given"));
  counter_increment(COUNTER_LOCKS_FORCED);
  waiters_wake(lock->id);
  return TRUE;
}

static HmsLockList *list_of(GPtrArray *locks, GPtrArray *transactions) {
  HmsLockList *list = HMS_NEW(LOCK_LIST);
  HMS_SET_LIST(list, locks, locks);
  HMS_SET_LIST(list, transactions, transactions);
  return list;
}

HmsLockList *lock_survey_with_transactions(Db *db, const char *database, const char *table,
                                           GError **error) {
  g_autoptr(GPtrArray) locks = lock_survey(db, database, table, error);
  if (locks == NULL)
    return NULL;
  g_autoptr(GPtrArray) transactions = database == NULL ? txn_survey(db, error) : hms_list_new();
  return transactions != NULL ? list_of(locks, transactions) : NULL;
}

HmsLockList *lock_force(Db *db, const HmsForceUnlockRequest *request, const Caller *caller,
                        GError **error) {
  const LockPolicy policy = lock_policy(db);
  g_autoptr(LockRows) locks = read_targets(db, request, error);
  if (locks == NULL || !confirm_leases(db, locks, NULL, error))
    return NULL;
  for (const LockRow *lock = locks->rows; lock < locks->rows + locks->count;
       lock += lock_row_count(locks, lock))
    if (is_meant(db, &policy, request, lock, locks->now) &&
        !check_may_end(db, &policy, lock, locks->now, request->force, error))
      return NULL;
  g_autofree char *by =
      g_strdup_printf("%s at %s", text_or(caller->user, "an unknown user"), caller->peer);
  const LockEnding ending = {"forced", request->reason, by, request->force, caller};
  g_autoptr(LockIndex) index = lock_index_new(policy.rules, locks->rows, locks->count);
  g_autoptr(GPtrArray) removed = hms_list_new();
  g_autoptr(GPtrArray) aborted = hms_list_new();
  if (locks->count == 0 && !txn_force(db, request->transaction, &ending, aborted, error))
    return NULL;
  for (const LockRow *lock = locks->rows; lock < locks->rows + locks->count;
       lock += lock_row_count(locks, lock)) {
    gboolean ended = FALSE;
    if (is_meant(db, &policy, request, lock, locks->now) &&
        !end_one(db, lock, &ending, &ended, aborted, error)) {
      /* A second attempt could remove the next holder. */
      error_recast(error, removed->len > 0 ? ERROR_RETRY : ERROR_STORE, ERROR_STORE);
      if (removed->len > 0)
        g_prefix_error(
            error,
            "%u of the locks were removed, which `icelatch locks --ended` lists. The next was not: ",
            removed->len);
      return NULL;
    }
    if (ended)
      g_ptr_array_add(removed, describe(&policy, index, lock, locks->now));
  }
  if (removed->len + aborted->len == 0 && request->__isset_transaction)
    return fail_null(error, ERROR_NO_SUCH_TXN, "Transaction %" G_GINT64_FORMAT " is not open",
                     request->transaction);
  if (removed->len + aborted->len == 0)
    return fail_null(
        error, ERROR_NO_SUCH_LOCK,
        "No lock was removed: none is held there, or its owner has just used it. Look again with `icelatch locks`");
  return list_of(removed, aborted);
}
