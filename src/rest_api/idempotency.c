#include "rest_api/idempotency.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "catalog/iceberg/entries.h"
#include "catalog/receipts.h"
#include "rest_api/failures.h"
#include "rest_api/output.h"
#include "rest_api/routes.h"

static char *digest_of(const char *const *parts, guint count) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  for (guint index = 0; index < count; index++) {
    const char *part = text_or(parts[index], "");
    g_checksum_update(checksum, (const guchar *)part, (gssize)strlen(part) + 1);
  }
  return g_strdup(g_checksum_get_string(checksum));
}

static char *request_digest(const RestCall *call) {
  g_autofree char *body = json_dumps(call->body, JSON_COMPACT | JSON_SORT_KEYS);
  g_autofree char *purges =
      text_fold(text_or(text_map_get(call->request->query, "purgeRequested"), "false"));
  const char *const parts[] = {call->route->name, call->name != NULL ? call->name->text : NULL,
                               purges, body};
  return digest_of(parts, G_N_ELEMENTS(parts));
}

static gboolean has_key(const RestCall *call) {
  return !text_is_empty(call->request->idempotency_key);
}

static gboolean adds_snapshots(const json_t *body) {
  const json_t *changes = json_object_get(body, "table-changes");
  for (size_t index = 0; index < json_array_size(changes); index++)
    if (updates_add_snapshots(json_object_get(json_array_get(changes, index), "updates")))
      return TRUE;
  return updates_add_snapshots(json_object_get(body, "updates"));
}

void idempotency_prepare(RestCall *call, const char *user) {
  if (!route_changes(call->route) ||
      !(has_key(call) || (call->route->action == ACTION_WRITE && adds_snapshots(call->body))))
    return;
  call->receipt.digest = request_digest(call);
  /* One user's key must not bring up another's answer. */
  const char *const key[] = {user, call->request->idempotency_key,
                             has_key(call) ? NULL : call->receipt.digest};
  call->receipt.key = digest_of(key, G_N_ELEMENTS(key));
}

/* If later commits have deleted the file, the client gets the present one. The change has landed,
 * so no failure here may look like a refusal. */
static gboolean replay_metadata(RestCall *call, const char *pointer, GError **error) {
  const char *created = member_text(call->body, "name");
  g_autoptr(Name) name = name_new(NULL, call->name->database, text_or(call->name->object, created));
  g_auto(MetadataText) text = {.location = g_strdup(pointer)};
  g_autoptr(GError) failure = NULL;
  if (!entry_load(call->change.db, call->route->kind, name, &text, &call->reply->share, &failure))
    return fail(error, ERROR_STORAGE, "This request has succeeded, but its reply is lost: %s",
                failure->message);
  output_metadata(call->reply, &text, FALSE);
  return TRUE;
}

typedef enum { RESULT_NOTHING, RESULT_POINTER, RESULT_JSON } ResultKind;

/* What the call's receipt holds, if it has this status. Metadata may be large, so only its pointer
 * is kept, unless it is staged and so has no file. */
static ResultKind result_kind(const RestCall *call, gint64 status) {
  if (status == 204)
    return RESULT_NOTHING;
  const gboolean has_metadata = status == 200 && call->route->form == REPLY_METADATA;
  return has_metadata && !route_stages(call->route, call->body) ? RESULT_POINTER : RESULT_JSON;
}

static gboolean replay(RestCall *call, const Receipt *found, GError **error) {
  if (!text_equal(found->digest, call->receipt.digest))
    return fail(error, ERROR_META, "This Idempotency-Key was used for another request");
  counter_increment(COUNTER_RESENDS);
  rest_reply_clear(call->reply);
  call->reply->status = found->status;
  const ResultKind kind = result_kind(call, found->status);
  if (kind == RESULT_POINTER)
    return replay_metadata(call, found->result, error);
  if (kind == RESULT_JSON)
    rest_reply_add_text(call->reply, found->result);
  return TRUE;
}

/* Escaped, it fits a store of any character set. */
static char *as_ascii(const RestReply *reply) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint index = 0; index < reply->body->len; index++) {
    GBytes *piece = reply->body->pdata[index];
    g_string_append_len(text, g_bytes_get_data(piece, NULL), (gssize)g_bytes_get_size(piece));
  }
  g_autoptr(json_t) json = json_loadb(text->str, text->len, 0, NULL);
  return json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static gboolean record_alone(RestCall *call, const RestReply *reply, GError **error) {
  call->receipt.status = reply->status;
  hms_replace_text(&call->receipt.result, as_ascii(reply));
  return receipt_record_alone(call->change.db, &call->receipt, error);
}

static gboolean record_refusal(RestCall *call, GError **error) {
  g_autoptr(GError) reason = g_steal_pointer(error);
  RestReply refusal = {.status = call->reply->status};
  failure_put(&refusal, call->route, reason);
  if (record_alone(call, &refusal, error))
    g_propagate_error(error, g_steal_pointer(&reason));
  rest_reply_clear(&refusal);
  return FALSE;
}

static gboolean run_handler(RestCall *call, gboolean leaves_receipt, GError **error) {
  call->receipt.status = call->reply->status;
  call->change.receipt = leaves_receipt ? &call->receipt : NULL;
  return call->route->handler(call, error);
}

static gboolean serve_with_key(RestCall *call, GError **error) {
  g_auto(Receipt) found = {0};
  if (!receipt_find(call->change.db, call->receipt.key, &found, error))
    return FALSE;
  if (found.key != NULL)
    return replay(call, &found, error);
  if (!run_handler(call, TRUE, error))
    return failure_is_final(*error) && record_refusal(call, error);
  /* A staged create runs no unit of work that would write its receipt. */
  return !route_stages(call->route, call->body) || record_alone(call, call->reply, error);
}

/* The same request may land again, as in a table that was made anew. So its receipt only turns a
 * failure into a success, and a usual commit does not look for one. */
static gboolean serve_as_own_key(RestCall *call, GError **error) {
  Db *db = call->change.db;
  g_auto(Receipt) found = {0};
  if (call->attempts > 1 && !receipt_find(db, call->receipt.key, &found, error))
    return FALSE;
  g_autoptr(GError) failure = NULL;
  if (run_handler(call, found.key == NULL, &failure))
    return TRUE;
  db_release(db);
  const gboolean may_be_resend = failure_is_final(failure) || error_is(failure, ERROR_BUSY) ||
                                 error_is(failure, ERROR_PARTLY_THERE);
  if (may_be_resend && found.key == NULL && !receipt_find(db, call->receipt.key, &found, error))
    return FALSE;
  if (may_be_resend && found.key != NULL)
    return replay(call, &found, error);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

gboolean idempotency_serve(RestCall *call, GError **error) {
  if (call->receipt.key == NULL || !receipts_are_kept(call->change.db))
    return run_handler(call, FALSE, error);
  return has_key(call) ? serve_with_key(call, error) : serve_as_own_key(call, error);
}
