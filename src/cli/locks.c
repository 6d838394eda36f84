/* `icelatch locks` and `icelatch unlock`. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/admin_client.h"
#include "cli/display.h"
#include "cli/names.h"

static json_t *ended_as_json(gconstpointer item) {
  const HmsEndedLock *lock = item;
  return json_pack("{s:I, s:s, s:s?, s:s?, s:s, s:s?, s:s?, s:s?, s:I, s:s, s:s?, s:s?, s:I}", "id",
                   (json_int_t)lock->id, "database", lock->database, "table", lock->table,
                   "partition", lock->partition, "state", lock->acquired ? "acquired" : "waiting",
                   "user", lock->user, "host", lock->host, "agent", lock->agent, "silent_ms",
                   (json_int_t)lock->silence, "cause", lock->cause, "reason", lock->reason,
                   "ended_by", lock->ended_by, "ended_at_ms", (json_int_t)lock->ended_at);
}

static void print_ended(const GPtrArray *locks) {
  if (locks->len == 0) {
    print_line("No lock has expired or been forced.");
    return;
  }
  Grid *grid = grid_new();
  grid_add(grid, "ID", "TABLE", "ENDED", "CAUSE", "SILENT", "USER", "HOST", "AGENT", "BY",
           "REASON");
  for (guint index = 0; index < locks->len; index++) {
    const HmsEndedLock *lock = locks->pdata[index];
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, lock->id);
    g_autofree char *scope = lock_scope(lock->database, lock->table, lock->partition);
    g_autofree char *ago = text_ago(lock->ago);
    g_autofree char *silence = text_duration(lock->silence);
    grid_add(grid, id, scope, ago, lock->cause, silence, lock->user, lock->host, lock->agent,
             lock->ended_by, lock->reason);
  }
  grid_print(grid);
}

static json_t *transaction_as_json(gconstpointer item) {
  const HmsTransactionInfo *each = item;
  return json_pack("{s:I, s:s, s:s, s:s?, s:I, s:I, s:o}", "id", (json_int_t)each->id, "user",
                   each->user, "host", each->host, "agent", each->agent, "age_ms",
                   (json_int_t)each->age, "silent_ms", (json_int_t)each->silence, "time_left_ms",
                   NUMBER_OR_NULL(each, time_left));
}

static void print_transactions(const GPtrArray *transactions) {
  if (transactions->len == 0) {
    print_line("No transaction is open.");
    return;
  }
  Grid *grid = grid_new();
  grid_add(grid, "TRANSACTION", "AGE", "SILENT", "EXPIRES IN", "USER", "HOST", "AGENT");
  for (guint index = 0; index < transactions->len; index++) {
    const HmsTransactionInfo *each = transactions->pdata[index];
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, each->id);
    g_autofree char *age = text_duration(each->age);
    g_autofree char *silence = text_duration(each->silence);
    g_autofree char *left = each->__isset_time_left ? text_duration(each->time_left) : NULL;
    grid_add(grid, id, age, silence, left, each->user, each->host, each->agent);
  }
  grid_print(grid);
}

/* A table may be locked before it is created, so only an empty list casts doubt on the name. */
static gboolean check_name(const HmsLockQuery *query, const GPtrArray *locks, GError **error) {
  return locks->len > 0 || admin_require_name(query->database, query->table, error);
}

static gboolean show_ended(const HmsLockQuery *query, GError **error) {
  g_autoptr(HmsEndedLockList) list =
      admin_call("icelatch_ended_locks", query, HMS_TYPE_ENDED_LOCK_LIST, error);
  if (list == NULL || !check_name(query, list->locks, error))
    return FALSE;
  if (admin_wants_json())
    return print_json(json_list(list->locks, ended_as_json));
  print_ended(list->locks);
  return TRUE;
}

static gboolean show_locks(const HmsLockQuery *query, gboolean only_transactions, GError **error) {
  g_autoptr(HmsLockList) list = admin_call("icelatch_locks", query, HMS_TYPE_LOCK_LIST, error);
  if (list == NULL || !check_name(query, list->locks, error))
    return FALSE;
  if (admin_wants_json())
    return print_json(only_transactions ? json_list(list->transactions, transaction_as_json)
                                        : json_list(list->locks, lock_as_json));
  if (!only_transactions)
    print_locks(list->locks);
  if (!only_transactions && list->transactions->len > 0)
    print_line("%s", "");
  if (only_transactions || list->transactions->len > 0)
    print_transactions(list->transactions);
  return TRUE;
}

gboolean command_locks(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "locks",
      .operands = "[DB[.TABLE]]",
      .summary =
          "List the locks of every node: who holds each, who waits, and for how long. With no name,\n"
          "Hive's open transactions follow.",
      .examples =
          "Examples:\n  icelatch locks\n  icelatch locks sales.orders\n  icelatch locks sales --ended --json\n",
      .most_operands = 1};
  gboolean ended = FALSE;
  gboolean transactions = FALSE;
  const GOptionEntry entries[] = {
      {"ended", 0, 0, G_OPTION_ARG_NONE, &ended, "List those that expired or were forced", NULL},
      {"transactions", 0, 0, G_OPTION_ARG_NONE, &transactions, "List only Hive's open transactions",
       NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  g_autoptr(HmsLockQuery) query = HMS_NEW(LOCK_QUERY);
  if (operands == NULL ||
      (operands[0] != NULL &&
       !admin_split_name(operands[0], FALSE, &query->database, &query->table, error)))
    return FALSE;
  if (transactions && (ended || operands[0] != NULL))
    return fail(error, ERROR_USAGE,
                "--transactions lists all that are open, so it takes no name and no --ended");
  query->__isset_database = query->database != NULL;
  query->__isset_table = query->table != NULL;
  return ended ? show_ended(query, error) : show_locks(query, transactions, error);
}

static gboolean choose_table(HmsForceUnlockRequest *request, const char *text, GError **error) {
  if (!admin_split_name(text, TRUE, &request->database, &request->table, error))
    return FALSE;
  g_autoptr(HmsLockQuery) query = HMS_NEW(LOCK_QUERY);
  HMS_SET_TEXT(query, database, request->database);
  HMS_SET_TEXT(query, table, request->table);
  g_autoptr(HmsLockList) list = admin_call("icelatch_locks", query, HMS_TYPE_LOCK_LIST, error);
  return list != NULL && check_name(query, list->locks, error);
}

static gboolean choose_target(HmsForceUnlockRequest *request, const char *id, const char *table,
                              GError **error) {
  request->__isset_transaction = request->transaction != 0;
  if ((id != NULL) + (table != NULL) + request->__isset_transaction != 1)
    return fail(
        error, ERROR_USAGE,
        "give either a lock's id or --table DB.TABLE or --transaction ID; `icelatch locks` lists them");
  if (request->__isset_transaction)
    return TRUE;
  request->__isset_id = id != NULL;
  request->__isset_database = request->__isset_table = table != NULL;
  if (table != NULL)
    return choose_table(request, table, error);
  return g_ascii_string_to_signed(id, 10, 1, G_MAXINT64, &request->id, NULL) ||
         fail(error, ERROR_USAGE, "'%s' is not a lock's id; for a table, use --table %s", id, id);
}

static gboolean print_removed(const HmsLockList *removed) {
  const GPtrArray *locks = removed->locks;
  for (guint index = 0; index < removed->transactions->len; index++) {
    const HmsTransactionInfo *each = removed->transactions->pdata[index];
    print_line("Aborted transaction %" G_GINT64_FORMAT ", of %s on %s.", each->id, each->user,
               each->host);
  }
  for (guint index = 0; index < locks->len; index++) {
    const HmsLockInfo *lock = locks->pdata[index];
    g_autofree char *scope = lock_scope(lock->database, lock->table, lock->partition);
    print_line("Removed lock %" G_GINT64_FORMAT " on %s, of %s on %s.", lock->id, scope, lock->user,
               lock->host);
  }
  return TRUE;
}

gboolean command_unlock(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "unlock",
      .operands = "LOCK_ID | --table DB.TABLE | --transaction ID",
      .summary =
          "Remove a lock, or a table's holders and silent waiters. An Iceberg table stays safe: if the\n"
          "holder wakes up too late, its commit is refused. Nothing checks the writers of other tables.\n"
          "A lock of a Hive transaction goes by aborting that, with all its locks.",
      .examples =
          "Examples:\n  icelatch unlock 4211 --reason 'the job was killed'\n  icelatch unlock --table sales.orders --force\n",
      .most_operands = 1};
  g_autoptr(HmsForceUnlockRequest) request = HMS_NEW(FORCE_UNLOCK_REQUEST);
  g_autofree char *table = NULL;
  const GOptionEntry entries[] = {
      {"table", 0, 0, G_OPTION_ARG_STRING, &table, "Free this table", "DB.TABLE"},
      {"transaction", 0, 0, G_OPTION_ARG_INT64, &request->transaction,
       "Abort this Hive transaction", "ID"},
      {"reason", 0, 0, G_OPTION_ARG_STRING, &request->reason, "Why, for the record", "TEXT"},
      {"force", 0, 0, G_OPTION_ARG_NONE, &request->force,
       "Even if the holder still shows signs of life", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  if (operands == NULL || !choose_target(request, operands[0], table, error))
    return FALSE;
  HMS_MARK(request, force);
  request->__isset_reason = request->reason != NULL;
  g_autoptr(HmsLockList) removed =
      admin_call_with_token("icelatch_unlock", request, HMS_TYPE_LOCK_LIST, error);
  if (request->__isset_transaction)
    admin_explain_refusal("--transaction", error);
  return removed != NULL &&
         (admin_wants_json() ? print_json(json_list(removed->locks, lock_as_json))
                             : print_removed(removed));
}
