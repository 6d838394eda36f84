#include "lock/request.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "lock/expiry.h"

/* Each is a row, which every sign of life must write. */
enum { MOST_COMPONENTS = 10000 };

static const LockType stored_types[] = {[HMS_LOCK_TYPE_SHARED_READ] = LOCK_SHARED_READ,
                                        [HMS_LOCK_TYPE_SHARED_WRITE] = LOCK_SHARED_WRITE,
                                        [HMS_LOCK_TYPE_EXCLUSIVE] = LOCK_EXCLUSIVE,
                                        [HMS_LOCK_TYPE_EXCL_WRITE] = LOCK_EXCLUSIVE_WRITE};

HmsLockType lock_type_on_wire(LockType type) {
  for (guint wire = 1; wire < G_N_ELEMENTS(stored_types); wire++)
    if (stored_types[wire] == type)
      return wire;
  return HMS_LOCK_TYPE_EXCLUSIVE;
}

static const char *keep_folded(GStringChunk *texts, const char *name) {
  g_autofree char *folded = text_is_empty(name) ? NULL : text_fold(name);
  return folded != NULL ? g_string_chunk_insert_const(texts, folded) : NULL;
}

/* Hive puts a partition's name in lower case here, but a value may end in a space. */
static const char *keep_lowered(GStringChunk *texts, const char *name) {
  g_autofree char *lowered = text_is_empty(name) ? NULL : g_utf8_strdown(name, -1);
  return lowered != NULL ? g_string_chunk_insert_const(texts, lowered) : NULL;
}

/* These only describe the holder, so a character that the column lacks must not stop a commit. */
static const char *keep_label(Db *db, GStringChunk *texts, const char *column, const char *label) {
  if (db_comparable(db, column, label) != NULL)
    return label;
  g_autofree char *approximate = db_column_approximate(db_column(db, column), label);
  return g_string_chunk_insert(texts, approximate);
}

static gboolean fill_scope(LockRow *row, const HmsLockComponent *component, LockRules rules,
                           GStringChunk *texts, GError **error) {
  if (component->type < 1 || (guint)component->type >= G_N_ELEMENTS(stored_types))
    return fail(error, ERROR_META, "%d is not a type of lock", (int)component->type);
  row->type = stored_types[component->type];
  /* Older stock servers throw on reading that letter. */
  if (row->type == LOCK_EXCLUSIVE_WRITE && rules < RULES_HIVE_4)
    row->type = LOCK_EXCLUSIVE;
  row->database = keep_folded(texts, component->dbname);
  row->table = keep_folded(texts, component->tablename);
  row->partition = keep_lowered(texts, component->partitionname);
  return row->database != NULL || fail(error, ERROR_META, "A lock needs the name of a database");
}

/* A client that does not say whether the table is transactional is taken to mean that it is. */
static void note_write(LockRow *row, const HmsLockComponent *component) {
  static const WriteKind kinds[] = {[HMS_DATA_OPERATION_TYPE_INSERT] = WRITE_INSERT,
                                    [HMS_DATA_OPERATION_TYPE_UPDATE] = WRITE_UPDATE,
                                    [HMS_DATA_OPERATION_TYPE_DELETE] = WRITE_DELETE};
  if (row->transaction == 0 || (guint)component->operationType >= G_N_ELEMENTS(kinds) ||
      (component->__isset_isTransactional && !component->isTransactional))
    return;
  row->write = kinds[component->operationType];
  row->writes_any_partition = component->isDynamicPartitionWrite;
}

static gboolean looks_like_commit(const HmsLockComponent *component, const LockRow *row) {
  return component->level == HMS_LOCK_LEVEL_TABLE && row->table != NULL && row->partition == NULL &&
         (row->type == LOCK_EXCLUSIVE || row->type == LOCK_EXCLUSIVE_WRITE) &&
         (component->operationType == 0 ||
          component->operationType == HMS_DATA_OPERATION_TYPE_UNSET);
}

/* The first row speaks for the lock. */
static void note_lease(const HmsLockRequest *request, LockOrigin origin, LockRows *lock) {
  LockRow *first = &lock->rows[0];
  first->has_lease = settings()->guard == GUARD_ENFORCE && first->transaction == 0;
  for (guint index = 0; first->has_lease && index < lock->count; index++)
    first->has_lease = looks_like_commit(request->component->pdata[index], &lock->rows[index]);
  first->is_commit_lock = first->has_lease && origin == LOCK_OF_OWN_COMMIT;
}

LockRows *lock_request_rows(Db *db, const HmsLockRequest *request, LockOrigin origin,
                            GStringChunk *texts, GError **error) {
  if (request->component->len == 0)
    return fail_null(error, ERROR_META, "A lock request needs at least one component");
  if (request->component->len > MOST_COMPONENTS)
    return fail_null(error, ERROR_LIMIT,
                     "A lock may have at most %d components; lock the whole table instead",
                     MOST_COMPONENTS);
  const LockRow holder = {.transaction = MAX(request->txnid, 0),
                          .user = keep_label(db, texts, "HIVE_LOCKS.HL_USER", request->user),
                          .host = keep_label(db, texts, "HIVE_LOCKS.HL_HOST", request->hostname),
                          .agent = keep_label(db, texts, "HIVE_LOCKS.HL_AGENT_INFO",
                                              text_or(request->agentInfo, "Unknown"))};
  g_autoptr(LockRows) lock = lock_rows_new(request->component->len);
  for (guint index = 0; index < lock->count; index++) {
    lock->rows[index] = holder;
    lock->rows[index].component = index + 1;
    note_write(&lock->rows[index], request->component->pdata[index]);
    if (!fill_scope(&lock->rows[index], request->component->pdata[index], lock_policy(db).rules,
                    texts, error))
      return NULL;
  }
  note_lease(request, origin, lock);
  return g_steal_pointer(&lock);
}
