#include "txn/rebuilds.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "config/settings.h"
#include "store/txn/rebuild_store.h"
#include "txn/snapshot.h"
#include "txn/write_ids.h"

#include <jansson.h>

static gboolean check_view(Db *db, const Name *view, GError **error) {
  return name_check(view, NAME_OF_OBJECT, error) && write_id_store_check_layout(db, error);
}

HmsLockResponse *rebuild_lock(Db *db, const Name *view, gint64 transaction, GError **error) {
  gboolean is_taken = FALSE;
  if (!check_view(db, view, error) || !db_begin(db, error))
    return NULL;
  if (!rebuild_store_take(db, (WrittenTable){view->database, view->object}, transaction,
                          settings()->lock_timeout, &is_taken, error) ||
      !db_commit(db, error))
    return NULL;
  HmsLockResponse *response = HMS_NEW(LOCK_RESPONSE);
  response->lockid = transaction;
  response->state = is_taken ? HMS_LOCK_STATE_ACQUIRED : HMS_LOCK_STATE_NOT_ACQUIRED;
  return response;
}

gboolean rebuild_heartbeat(Db *db, const Name *view, gint64 transaction, gboolean *is_held,
                           GError **error) {
  return check_view(db, view, error) &&
         rebuild_store_touch(db, (WrittenTable){view->database, view->object}, transaction, is_held,
                             error);
}

/* The write ids that the view was built from, by table. Hive writes "TXN$TABLE:IDS$TABLE:IDS",
 * since Hive 4 inside JSON. */
static GHashTable *lists_by_table(const char *text) {
  json_auto_t *object = json_loads(text, 0, NULL);
  g_auto(GStrv) entries = g_strsplit(text_or(member_text(object, "validTxnList"), text), "$", -1);
  GHashTable *lists = text_map_new();
  for (char **entry = entries; *entry != NULL; entry++) {
    g_auto(GStrv) parts = g_strsplit(*entry, ":", 2);
    if (g_strv_length(parts) == 2)
      text_map_set(lists, parts[0], parts[1]);
  }
  return lists;
}

static gboolean add_news(Db *db, const char *source, const char *list, TableNews *news,
                         GError **error) {
  g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
  g_auto(Snapshot) seen = {0};
  WrittenTable table;
  if (text_is_empty(list) || !snapshot_parse(&seen, list, NULL)) {
    news->changed_rows = TRUE;
    return TRUE;
  }
  return write_ids_split_name(source, texts, &table, error) &&
         write_id_store_add_news(db, table, snapshot_first_unseen(&seen), news, error);
}

HmsMaterialization *rebuild_survey_sources(Db *db, const HmsCreationMetadata *view,
                                           GError **error) {
  g_autoptr(GHashTable) lists = lists_by_table(text_or(view->validTxnList, ""));
  g_autoptr(GList) sources = g_hash_table_get_keys(view->tablesUsed);
  TableNews news = {.changed_rows = sources == NULL};
  if (!write_id_store_check_layout(db, error))
    return NULL;
  for (const GList *source = sources; source != NULL; source = source->next)
    if (!add_news(db, source->data, text_map_get(lists, source->data), &news, error))
      return NULL;
  HmsMaterialization *answer = HMS_NEW(MATERIALIZATION);
  answer->sourceTablesUpdateDeleteModified = news.changed_rows;
  answer->sourceTablesCompacted = news.was_compacted;
  return answer;
}
