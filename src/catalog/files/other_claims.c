#include "catalog/files/other_claims.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/files/claim.h"
#include "config/settings.h"
#include "warehouse/folder_set.h"

/* Milliseconds. Ended claims are kept for far longer than a call takes to look at its files. */
enum { LATENCY_ALLOWED = 1000, LONGEST_PAUSE = 200, KEPT_AFTER_END = 60 * 60 * 1000 };

/* The claimed folders, by whom they stop. Each one's item is its place in the rows. */
typedef struct {
  DbRows *rows;
  FolderSet *against_locations;
  FolderSet *against_moves;
  FolderSet *against_deletions;
} Claimed;

static void claimed_clear(Claimed *self) {
  g_clear_pointer(&self->rows, db_rows_free);
  g_clear_pointer(&self->against_locations, folder_set_free);
  g_clear_pointer(&self->against_moves, folder_set_free);
  g_clear_pointer(&self->against_deletions, folder_set_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claimed, claimed_clear)

static void add_ends(FolderSet **set, const DbRows *row, guint place) {
  if (*set == NULL)
    *set = folder_set_new();
  folder_set_add(*set, db_text(row, CLAIM_FOLDER), GUINT_TO_POINTER(place));
  if (!db_is_null(row, CLAIM_TARGET))
    folder_set_add(*set, db_text(row, CLAIM_TARGET), GUINT_TO_POINTER(place));
}

static gint64 milliseconds_since(gint64 time) {
  return (g_get_monotonic_time() - time) / G_TIME_SPAN_MILLISECOND + 1;
}

static gboolean is_empty(const GPtrArray *list) {
  return list == NULL || list->len == 0;
}

static gboolean read_claimed(Claimed *self, Db *db, const Intention *intention, GError **error) {
  const gboolean places = !is_empty(intention->locations);
  const gint64 most_age = places ? milliseconds_since(intention->looked_at) + LATENCY_ALLOWED : 0;
  if (!claim_store_recent(db, most_age, &self->rows, error))
    return FALSE;
  const gint64 age = milliseconds_since(intention->looked_at);
  for (guint place = 0; self->rows != NULL && db_seek(self->rows, place); place++) {
    const DbRows *row = self->rows;
    const gboolean is_open = db_is_null(row, CLAIM_FINISHED_AT);
    if (text_equal(db_text(row, CLAIM_ID), intention->own_claim))
      continue;
    if (places &&
        (is_open || db_integer(row, CLAIM_FINISHED_AT) >= db_integer(row, CLAIM_NOW) - age))
      add_ends(&self->against_locations, row, place);
    if (is_open && !is_empty(intention->tasks))
      add_ends(&self->against_moves, row, place);
    if (is_open && !is_empty(intention->tasks) && !task_kind_deletes(claim_store_kind(row)))
      add_ends(&self->against_deletions, row, place);
  }
  return TRUE;
}

static gboolean check_clear(const Claimed *self, const FolderSet *set, const GPtrArray *locations,
                            char **obstacle, GError **error) {
  g_autoptr(FolderProbe) probe = set != NULL ? folder_probe_new(set) : NULL;
  for (guint index = 0; set != NULL && index < locations->len; index++) {
    const FolderMatches matches = folder_probe_ask(probe, locations->pdata[index]);
    const GPtrArray *places = matches.holding->len > 0 ? matches.holding : matches.within;
    if (places->len == 0 || !db_seek(self->rows, GPOINTER_TO_UINT(places->pdata[0])))
      continue;
    *obstacle = g_strdup(db_text(self->rows, CLAIM_ID));
    return fail(error, ERROR_AGAIN,
                "Another call is moving or deleting the files under %s; try again later",
                db_text(self->rows, CLAIM_FOLDER));
  }
  return TRUE;
}

gboolean other_claims_check(Db *db, const Intention *intention, char **obstacle, GError **error) {
  g_auto(Claimed) claimed = {0};
  if (!claim_store_pass_gate(db, !is_empty(intention->tasks), error))
    return FALSE;
  if (!read_claimed(&claimed, db, intention, error))
    return FALSE;
  g_autoptr(GPtrArray) moved = g_ptr_array_new();
  g_autoptr(GPtrArray) deleted = g_ptr_array_new();
  for (guint index = 0; intention->tasks != NULL && index < intention->tasks->len; index++) {
    const FileTask *task = intention->tasks->pdata[index];
    GPtrArray *ends = task_kind_deletes(task->kind) ? deleted : moved;
    g_ptr_array_add(ends, task->folder);
    g_ptr_array_add(ends, task->target);
  }
  return check_clear(&claimed, claimed.against_locations, intention->locations, obstacle, error) &&
         check_clear(&claimed, claimed.against_moves, moved, obstacle, error) &&
         check_clear(&claimed, claimed.against_deletions, deleted, obstacle, error);
}

static GArray *read_open(DbPool *pool, const char *id, GError **error) {
  g_autoptr(Db) db = db_new(pool);
  return claim_store_open(db, id, error);
}

static gboolean await_end(DbPool *pool, const char *id, gboolean *has_waited, GError **error) {
  const gint64 start = g_get_monotonic_time();
  for (gint64 pause = 2;; pause = MIN(pause * 2, LONGEST_PAUSE)) {
    g_autoptr(GArray) open = read_open(pool, id, error);
    if (open == NULL || open->len == 0)
      return open != NULL;
    *has_waited = TRUE;
    const OpenClaim *claim = &g_array_index(open, OpenClaim, 0);
    /* One that was put off until later has no holder, and is not put off for somebody who waits. */
    if (claim->has_lapsed || *claim->key.holder == '\0' || claim_is_deserted(claim))
      return claim_take_over(pool, claim, TRUE, error);
    if (milliseconds_since(start) > settings()->store_timeout + LONGEST_PAUSE)
      return fail(error, ERROR_AGAIN, "The claim is still held");
    g_usleep(pause * G_TIME_SPAN_MILLISECOND);
  }
}

static gboolean redate(DbPool *pool, GError **error) {
  g_autoptr(Db) db = db_new(pool);
  return claim_store_redate(db, error);
}

/* Times are whole milliseconds, so a look that came straight after the end would not be known to be
 * later, and the call would use up its attempts on a claim that is over. */
gboolean other_claims_await(DbPool *pool, const char *id, gboolean *has_waited, GError **error) {
  enum { ROUNDING = 3 };
  if (!await_end(pool, id, has_waited, error) || !redate(pool, error))
    return FALSE;
  g_usleep(ROUNDING * G_TIME_SPAN_MILLISECOND);
  return TRUE;
}

gboolean other_claims_tend(DbPool *pool, guint *open, GError **error) {
  g_autoptr(GArray) claims = read_open(pool, NULL, error);
  if (claims == NULL)
    return FALSE;
  *open = 0;
  for (guint index = 0; index < claims->len; index++) {
    const OpenClaim *claim = &g_array_index(claims, OpenClaim, index);
    /* Settling logs its own failures, and one claim's must not hold up the next. */
    const gboolean is_left = claim->has_lapsed || claim_is_deserted(claim);
    *open += !is_left || !claim_take_over(pool, claim, FALSE, NULL);
  }
  g_autoptr(Db) db = db_new(pool);
  return claim_store_prune(db, KEPT_AFTER_END, error);
}
