/* `icelatch locks` and `icelatch unlock`. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/admin_client.h"
#include "cli/display.h"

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

static gboolean show_locks(const HmsLockQuery *query, gboolean ended, GError **error) {
  g_autoptr(GObject) result =
      ended ? admin_call("icelatch_ended_locks", query, HMS_TYPE_ENDED_LOCK_LIST, error)
            : admin_call("icelatch_locks", query, HMS_TYPE_LOCK_LIST, error);
  if (result == NULL)
    return FALSE;
  const GPtrArray *locks =
      ended ? HMS_ENDED_LOCK_LIST(result)->locks : HMS_LOCK_LIST(result)->locks;
  if (admin_wants_json())
    return print_json(json_list(locks, ended ? ended_as_json : lock_as_json));
  (ended ? print_ended : print_locks)(locks);
  return TRUE;
}

gboolean command_locks(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "locks",
      .operands = "[DB[.TABLE]]",
      .summary = "List the locks of every node: who holds each, who waits, and for how long.",
      .examples =
          "Examples:\n  icelatch locks\n  icelatch locks sales.orders\n  icelatch locks sales --ended --json\n",
      .most_operands = 1};
  gboolean ended = FALSE;
  const GOptionEntry entries[] = {
      {"ended", 0, 0, G_OPTION_ARG_NONE, &ended, "List those that expired or were forced", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  g_autoptr(HmsLockQuery) query = HMS_NEW(LOCK_QUERY);
  if (operands == NULL ||
      (operands[0] != NULL &&
       !admin_split_name(operands[0], FALSE, &query->database, &query->table, error)))
    return FALSE;
  query->__isset_database = query->database != NULL;
  query->__isset_table = query->table != NULL;
  return show_locks(query, ended, error);
}

static gboolean choose_target(HmsForceUnlockRequest *request, const char *id, const char *table,
                              GError **error) {
  if ((id == NULL) == (table == NULL))
    return fail(error, ERROR_USAGE,
                "give either a lock's id or --table DB.TABLE; `icelatch locks` lists them");
  request->__isset_id = id != NULL;
  request->__isset_database = request->__isset_table = table != NULL;
  if (table != NULL)
    return admin_split_name(table, TRUE, &request->database, &request->table, error);
  return g_ascii_string_to_signed(id, 10, 1, G_MAXINT64, &request->id, NULL) ||
         fail(error, ERROR_USAGE, "'%s' is not a lock's id; for a table, use --table %s", id, id);
}

static gboolean print_removed(const GPtrArray *locks) {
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
      .operands = "LOCK_ID | --table DB.TABLE",
      .summary =
          "Remove a lock, or a table's holders and silent waiters. An Iceberg table stays safe: if the\n"
          "holder wakes up too late, its commit is refused. Nothing checks the writers of other tables.",
      .examples =
          "Examples:\n  icelatch unlock 4211 --reason 'the job was killed'\n  icelatch unlock --table sales.orders --force\n",
      .most_operands = 1};
  g_autoptr(HmsForceUnlockRequest) request = HMS_NEW(FORCE_UNLOCK_REQUEST);
  g_autofree char *table = NULL;
  const GOptionEntry entries[] = {
      {"table", 0, 0, G_OPTION_ARG_STRING, &table, "Free this table", "DB.TABLE"},
      {"reason", 0, 0, G_OPTION_ARG_STRING, &request->reason, "Why, for the record", "TEXT"},
      {"force", 0, 0, G_OPTION_ARG_NONE, &request->force,
       "Even if the holder still shows signs of life", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  if (operands == NULL || !choose_target(request, operands[0], table, error))
    return FALSE;
  HMS_MARK(request, force);
  request->__isset_reason = request->reason != NULL;
  HMS_SET(request, credentials, admin_credentials(error));
  g_autoptr(HmsLockList) removed =
      request->credentials != NULL
          ? admin_call("icelatch_unlock", request, HMS_TYPE_LOCK_LIST, error)
          : NULL;
  return removed != NULL &&
         (admin_wants_json() ? print_json(json_list(removed->locks, lock_as_json))
                             : print_removed(removed->locks));
}
