#include "store/files/claim_store.h"

#include "base/text.h"
#include "db/sql.h"
#include "db/write.h"
#include "store/stamp_watch.h"

#define CLAIMS "ICELATCH_FILE_CLAIMS"
#define BEFORE_LEASE " lease="

static const char *const kind_names[] = {
    [TASK_MOVE] = "move", [TASK_EMPTY] = "empty", [TASK_DELETE] = "delete", [TASK_PURGE] = "purge"};

gboolean claim_store_pass_gate(Db *db, gboolean claims, GError **error) {
  const DbHold gate = {.table = "ICELATCH_FORMAT", .is_shared = !claims};
  return !db_has_table(db, CLAIMS) || db_hold_unread(db, &gate, error);
}

gboolean claim_store_recent(Db *db, gint64 age, DbRows **rows, GError **error) {
  if (!db_has_table(db, CLAIMS))
    return TRUE;
  *rows = db_query(db, error,
                   "SELECT CLAIM, KIND, FOLDER, TARGET, FINISHED_AT, NOW_MS() FROM " CLAIMS
                   " WHERE FINISHED_AT IS NULL OR FINISHED_AT >= NOW_MS() - ?",
                   age);
  return *rows != NULL;
}

/* A kind from a later release is taken for an emptying, which is finished by doing nothing. */
TaskKind claim_store_kind(const DbRows *row) {
  for (TaskKind kind = 0; kind < G_N_ELEMENTS(kind_names); kind++)
    if (text_equal(db_text(row, CLAIM_KIND), kind_names[kind]))
      return kind;
  return TASK_EMPTY;
}

static gboolean change_held(Db *db, Sql *assignments, ClaimKey key, gboolean *is_held,
                            GError **error) {
  g_autoptr(Sql) sql = sql_new("UPDATE " CLAIMS " SET ");
  guint64 matched = 1;
  sql_add_sql(sql, assignments);
  sql_add(sql, " WHERE CLAIM = ? AND HOLDER = ? AND FINISHED_AT IS NULL", key.id, key.holder);
  gboolean done = !db_has_table(db, CLAIMS) ||
                  db_execute_values(db, sql->text->str, sql_values(sql), &matched, error);
  *is_held = done && matched > 0;
  return done;
}

gboolean claim_store_insert(Db *db, ClaimKey key, const GPtrArray *tasks, gboolean is_committed,
                            gint64 lease, GError **error) {
  if (!db_has_table(db, CLAIMS))
    return TRUE;
  g_autoptr(DbBatch) batch = db_batch_new(
      db, CLAIMS,
      "CLAIM, PLACE, KIND, FOLDER, TARGET, BOUNDARY, SKIPS_TRASH, DECIDED_AT, FOLDER_ID, "
      "IS_COMMITTED, HOLDER, LEASE_END");
  for (guint place = 0; place < tasks->len; place++) {
    const FileTask *task = tasks->pdata[place];
    db_batch_add(batch, key.id, place, kind_names[task->kind], task->folder, task->target,
                 task->boundary, task->purge, task->decided_at,
                 DB_VALUE_IF(task->is_ready, task->folder_id), is_committed, key.holder, 0);
  }
  if (!db_batch_insert(batch, error))
    return FALSE;
  return db_execute(db, error, "UPDATE " CLAIMS " SET LEASE_END = NOW_MS() + ? WHERE CLAIM = ?",
                    lease, key.id);
}

gboolean claim_store_note_ready(Db *db, ClaimKey key, const GPtrArray *tasks, GError **error) {
  for (guint place = 0; db_has_table(db, CLAIMS) && place < tasks->len; place++) {
    const FileTask *task = tasks->pdata[place];
    if (task->is_ready &&
        !db_execute(db, error, "UPDATE " CLAIMS " SET FOLDER_ID = ? WHERE CLAIM = ? AND PLACE = ?",
                    task->folder_id, key.id, place))
      return FALSE;
  }
  return TRUE;
}

gboolean claim_store_renew(Db *db, ClaimKey key, gint64 lease, gboolean *is_held, GError **error) {
  return claim_store_hand_over(db, key, key.holder, lease, is_held, error);
}

gboolean claim_store_hand_over(Db *db, ClaimKey key, const char *holder, gint64 lease,
                               gboolean *is_held, GError **error) {
  g_autoptr(Sql) assignments = sql_new(NULL);
  sql_add(assignments, "HOLDER = ?, LEASE_END = NOW_MS() + ?", holder, lease);
  return change_held(db, assignments, key, is_held, error);
}

gboolean claim_store_commit(Db *db, ClaimKey key, gboolean *is_held, GError **error) {
  g_autoptr(Sql) assignments = sql_new("IS_COMMITTED = 1");
  return change_held(db, assignments, key, is_held, error);
}

gboolean claim_store_finish(Db *db, ClaimKey key, GError **error) {
  g_autoptr(Sql) assignments = sql_new("FINISHED_AT = NOW_MS()");
  return change_held(db, assignments, key, &(gboolean){FALSE}, error);
}

enum { BOUNDARY = CLAIM_TARGET + 1, SKIPS_TRASH, DECIDED_AT, FOLDER_ID, IS_COMMITTED };

static FileTask *build_task(const DbRows *row) {
  FileTask *task = file_task_new(claim_store_kind(row), db_text(row, CLAIM_FOLDER));
  task->target = g_strdup(db_text(row, CLAIM_TARGET));
  task->boundary = g_strdup(db_text(row, BOUNDARY));
  task->purge = db_integer(row, SKIPS_TRASH) != 0;
  task->decided_at = db_integer(row, DECIDED_AT);
  task->is_ready = !db_is_null(row, FOLDER_ID);
  task->folder_id = db_integer(row, FOLDER_ID);
  return task;
}

GPtrArray *claim_store_tasks(Db *db, const char *id, gboolean *is_committed, GError **error) {
  g_autoptr(GPtrArray) tasks = file_task_list_new();
  if (!db_has_table(db, CLAIMS))
    return g_steal_pointer(&tasks);
  g_autoptr(DbRows) rows =
      db_query(db, error,
               "SELECT CLAIM, KIND, FOLDER, TARGET, BOUNDARY, SKIPS_TRASH, DECIDED_AT, FOLDER_ID,"
               " IS_COMMITTED FROM " CLAIMS " WHERE CLAIM = ? ORDER BY PLACE",
               id);
  while (rows != NULL && db_next(rows)) {
    g_ptr_array_add(tasks, build_task(rows));
    *is_committed = db_integer(rows, IS_COMMITTED) != 0;
  }
  return rows != NULL ? g_steal_pointer(&tasks) : NULL;
}

static void open_claim_clear(gpointer claim) {
  g_free(((OpenClaim *)claim)->key.id);
  g_free(((OpenClaim *)claim)->key.holder);
}

char *claim_store_name_holder(const char *process, const char *id, gint64 lease) {
  return g_strdup_printf("%s %s" BEFORE_LEASE "%" G_GINT64_FORMAT, process, id, lease);
}

/* After the clock was set back, a lease is over once it has gone unrenewed for its whole length. */
static gboolean has_lapsed(const char *id, const char *holder, gint64 lease_end, gint64 now) {
  const char *told = strstr(holder, BEFORE_LEASE);
  const gint64 lease =
      told != NULL ? g_ascii_strtoll(told + strlen(BEFORE_LEASE), NULL, 10) : CLAIM_LONGEST_PAUSE;
  return lease_end < now || stamp_age(g_str_hash(id), lease_end - lease, now) > lease;
}

GArray *claim_store_open(Db *db, const char *id, GError **error) {
  g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(OpenClaim));
  g_array_set_clear_func(claims, open_claim_clear);
  if (!db_has_table(db, CLAIMS))
    return g_steal_pointer(&claims);
  g_autoptr(Sql) sql = sql_new("SELECT CLAIM, HOLDER, LEASE_END, NOW_MS() FROM " CLAIMS
                               " WHERE FINISHED_AT IS NULL AND PLACE = 0");
  if (id != NULL)
    sql_add(sql, " AND CLAIM = ?", id);
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  while (rows != NULL && db_next(rows)) {
    const OpenClaim claim = {
        {g_strdup(db_text(rows, 0)), g_strdup(db_text(rows, 1))},
        has_lapsed(db_text(rows, 0), db_text(rows, 1), db_integer(rows, 2), db_integer(rows, 3))};
    g_array_append_val(claims, claim);
  }
  return rows != NULL ? g_steal_pointer(&claims) : NULL;
}

gboolean claim_store_redate(Db *db, GError **error) {
  gint64 newest = 0;
  if (db_has_table(db, CLAIMS) && !db_take_integer(db_query(db, error,
                                                            "SELECT MAX(FINISHED_AT) FROM " CLAIMS
                                                            " WHERE FINISHED_AT > NOW_MS()"),
                                                   &newest))
    return FALSE;
  return newest == 0 ||
         db_execute(db, error,
                    "UPDATE " CLAIMS " SET FINISHED_AT = NOW_MS() WHERE FINISHED_AT > NOW_MS()");
}

/* A plain read comes first, since in SQLite even a write that finds nothing waits for the writer.
 */
gboolean claim_store_prune(Db *db, gint64 max_age, GError **error) {
  gint64 newest = 0;
  if (db_has_table(db, CLAIMS) && !db_take_integer(db_query(db, error,
                                                            "SELECT MAX(FINISHED_AT) FROM " CLAIMS
                                                            " WHERE FINISHED_AT < NOW_MS() - ?",
                                                            max_age),
                                                   &newest))
    return FALSE;
  return newest == 0 ||
         db_execute(db, error, "DELETE FROM " CLAIMS " WHERE FINISHED_AT <= ?", newest);
}
