#include "catalog/files/purge.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/files/purge_scope.h"
#include "iceberg/reach.h"
#include "warehouse/warehouse.h"

/* As many as S3 takes in one request. */
enum { BATCH = 1000 };

typedef struct {
  const PurgeOrder *order;
  PurgeScope *scope;
  GPtrArray *doomed[RANK_COUNT];
  /* The first deletion that failed. From then on only leaves go, so the rest can be found again. */
  GError *refusal;
  /* Files that stay: how many, and why the first does. */
  guint64 left;
  char *first_left;
} Purge;

static void purge_clear(Purge *self) {
  for (FileRank rank = 0; rank < RANK_COUNT; rank++)
    g_ptr_array_unref(self->doomed[rank]);
  g_clear_error(&self->refusal);
  g_free(self->first_left);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Purge, purge_clear)

static void note_left(Purge *self, const char *location, const char *reason) {
  if (self->left++ == 0)
    self->first_left = g_strdup_printf("%s: %s", location, reason);
}

static gboolean delete_doomed(Purge *self, FileRank highest, GError **error) {
  for (FileRank rank = 0; rank <= highest; rank++) {
    GPtrArray *files = self->doomed[rank];
    if (!self->order->check_held(self->order->data, error))
      return FALSE;
    if (self->refusal == NULL || rank == RANK_LEAF)
      warehouse_delete_files(files, self->refusal == NULL ? &self->refusal : NULL);
    g_ptr_array_set_size(files, 0);
  }
  return TRUE;
}

static gboolean doom(FileRank rank, const char *location, gpointer purge, GError **error) {
  Purge *self = purge;
  if (purge_scope_has(self->scope, location))
    g_ptr_array_add(self->doomed[rank], g_strdup(location));
  else
    note_left(self, location, "it is outside the table's own folders, or somebody else needs it");
  return self->doomed[rank]->len < BATCH || delete_doomed(self, rank, error);
}

/* A missing file is one that an earlier attempt has dealt with. */
static gboolean forgives(const char *location, const GError *cause, gpointer purge) {
  if (error_is(cause, ERROR_STORAGE))
    return FALSE;
  if (!error_is(cause, ERROR_FILE_MISSING))
    note_left(purge, location, cause->message);
  return TRUE;
}

static gboolean delete_reached(Purge *self, const char *pointer, gboolean owns_data,
                               GError **error) {
  for (FileRank rank = 0; rank < RANK_COUNT; rank++)
    self->doomed[rank] = text_list_new();
  if (!reach_walk(pointer, &(ReachVisitor){owns_data, doom, forgives, self}, error) ||
      !delete_doomed(self, RANK_POINTER, error))
    return FALSE;
  if (self->left > 0)
    log_warning("the purge of %s left %" G_GUINT64_FORMAT " files, such as %s", pointer, self->left,
                self->first_left);
  return self->refusal == NULL || fail(error, ERROR_STORAGE, "%s", self->refusal->message);
}

gboolean purge_run(Db *db, const PurgeOrder *order, GError **error) {
  const char *pointer = order->pointer;
  g_auto(TableOutline) outline = {0};
  g_autoptr(GError) cause = NULL;
  if (!table_outline_read(&outline, pointer, 0, &cause))
    return fail(error, error_is(cause, ERROR_STORAGE) ? ERROR_STORAGE : ERROR_META, "%s: %s",
                pointer, cause->message);
  g_autoptr(PurgeScope) scope = purge_scope_find(db, order->folders, outline.uuid, error);
  if (scope == NULL)
    return FALSE;
  g_auto(Purge) self = {.order = order, .scope = scope};
  return delete_reached(&self, pointer, outline.owns_data, error);
}
