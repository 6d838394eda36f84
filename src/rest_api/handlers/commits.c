#include "rest_api/handlers/handlers.h"

#include "base/error.h"
#include "base/member.h"
#include "catalog/iceberg/commit.h"
#include "catalog/iceberg/plain_folders.h"
#include "rest_api/input.h"
#include "rest_api/output.h"
#include "rest_api/routes.h"

/* Each is a row of the lock, a file to write and a row to hold. */
enum { MOST_TABLES_IN_TRANSACTION = 1000 };

static gboolean commit(RestCall *call, const Edit *edits, guint count, GError **error) {
  const Commit commit = {edits, count, &call->turn, &call->reply->share};
  g_auto(MetadataText) result = {0};
  if (!commit_run(&call->change, &commit, &result, error))
    return FALSE;
  if (call->route->form == REPLY_METADATA)
    output_metadata(call->reply, &result, FALSE);
  return TRUE;
}

static Name *new_name(const RestCall *call, GError **error) {
  if (!input_check(call->body, "name", JSON_STRING, REQUIRED, error))
    return NULL;
  return name_new(NULL, call->name->database, member_text(call->body, "name"));
}

/* Nothing is stored. It is drafted as a create, so that the client hears of a fault before it
 * works.
 */
static gboolean stage(RestCall *call, const Edit *edit, GError **error) {
  g_auto(EntryDraft) draft = {0};
  if (!draft_make(&draft, &call->change, edit, &call->reply->share, error) ||
      !plain_folders_check(&call->change, &draft, 1, error))
    return FALSE;
  output_metadata(call->reply, &(MetadataText){.json = draft.text.json}, FALSE);
  return TRUE;
}

HANDLER(create_entry) {
  g_autoptr(Name) name = new_name(call, error);
  if (name == NULL || !input_check(call->body, "location", JSON_STRING, OPTIONAL, error) ||
      !input_check(call->body, "stage-create", JSON_TRUE, OPTIONAL, error))
    return FALSE;
  const Edit edit = {EDIT_CREATE, call->route->kind, name, call->body};
  if (route_stages(call->route, call->body))
    return stage(call, &edit, error);
  return commit(call, &edit, 1, error);
}

HANDLER(register_entry) {
  g_autoptr(Name) name = new_name(call, error);
  if (name == NULL || !input_check(call->body, "metadata-location", JSON_STRING, REQUIRED, error) ||
      !input_check(call->body, "overwrite", JSON_TRUE, OPTIONAL, error))
    return FALSE;
  return commit(call, &(Edit){EDIT_REGISTER, call->route->kind, name, call->body}, 1, error);
}

static gboolean check_update(const json_t *change, GError **error) {
  return input_check(change, "requirements", JSON_ARRAY, OPTIONAL, error) &&
         input_check(change, "updates", JSON_ARRAY, REQUIRED, error);
}

HANDLER(update_entry) {
  return check_update(call->body, error) &&
         commit(call, &(Edit){EDIT_UPDATE, call->route->kind, call->name, call->body}, 1, error);
}

/* `names` owns them, by their text. */
static gboolean add_edit(GArray *edits, GHashTable *names, const json_t *change, GError **error) {
  g_autoptr(Name) name = input_identifier(change, "identifier", error);
  if (name == NULL || !check_update(change, error))
    return FALSE;
  if (g_hash_table_contains(names, name->text))
    return fail(error, ERROR_META,
                "The transaction names %s twice; put all its updates in one change", name->text);
  g_array_append_vals(edits, &(Edit){EDIT_UPDATE, TABLE_METADATA, name, change}, 1);
  char *key = name->text;
  g_hash_table_insert(names, key, g_steal_pointer(&name));
  return TRUE;
}

HANDLER(commit_transaction) {
  const json_t *changes = json_object_get(call->body, "table-changes");
  if (!input_check(call->body, "table-changes", JSON_ARRAY, REQUIRED, error))
    return FALSE;
  if (json_array_size(changes) == 0 || json_array_size(changes) > MOST_TABLES_IN_TRANSACTION)
    return fail(error, ERROR_LIMIT, "A transaction's 'table-changes' must have from 1 to %d tables",
                MOST_TABLES_IN_TRANSACTION);
  g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(Edit));
  g_autoptr(GHashTable) names =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)name_free);
  for (size_t index = 0; index < json_array_size(changes); index++)
    if (!add_edit(edits, names, json_array_get(changes, index), error))
      return FALSE;
  return commit(call, (Edit *)(gpointer)edits->data, edits->len, error);
}
