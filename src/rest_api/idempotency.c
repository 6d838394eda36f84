#include "rest_api/idempotency.h"

#include "base/counters.h"
#include "base/error.h"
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

void idempotency_prepare(RestCall *call, const char *user) {
  const RestRequest *request = call->request;
  if (text_is_empty(request->idempotency_key) || !route_changes(call->route))
    return;
  /* One user's key must not bring up another's answer. */
  const char *const key[] = {user, request->idempotency_key};
  g_autofree char *body = json_dumps(call->body, JSON_COMPACT | JSON_SORT_KEYS);
  const char *const whole[] = {call->route->name, call->name != NULL ? call->name->text : NULL,
                               text_map_get(request->query, "purgeRequested"), body};
  call->receipt.key = digest_of(key, G_N_ELEMENTS(key));
  call->receipt.digest = digest_of(whole, G_N_ELEMENTS(whole));
}

/* If later commits have deleted the file, the client gets the present one. The change has landed,
 * so no failure here may look like a refusal. */
static gboolean replay_metadata(RestCall *call, const char *pointer, GError **error) {
  const char *created = json_string_value(json_object_get(call->body, "name"));
  g_autoptr(Name) name = name_new(NULL, call->name->database, text_or(call->name->object, created));
  g_auto(MetadataText) text = {.location = g_strdup(pointer)};
  g_autoptr(GError) failure = NULL;
  if (!entry_load(call->change.db, call->route->kind, name, &text, &call->reply->share, &failure))
    return fail(error, ERROR_STORAGE, "This request has succeeded, but its reply is lost: %s",
                failure->message);
  output_metadata(call->reply, &text, FALSE);
  return TRUE;
}

static gboolean replay(RestCall *call, const Receipt *found, GError **error) {
  if (!text_equal(found->digest, call->receipt.digest))
    return fail(error, ERROR_META, "This Idempotency-Key was used for another request");
  counter_increment(COUNTER_RESENDS);
  call->reply->status = found->status;
  if (found->status == 200 && call->route->form == REPLY_METADATA)
    return replay_metadata(call, found->result, error);
  if (found->status != 204)
    rest_reply_add_text(call->reply, found->result);
  return TRUE;
}

/* Escaped, it fits a store of any character set. */
static char *as_ascii(const RestReply *reply) {
  gsize size = 0;
  const char *text = g_bytes_get_data(reply->body->pdata[0], &size);
  g_autoptr(json_t) json = json_loadb(text, size, 0, NULL);
  return json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static gboolean record_refusal(RestCall *call, GError **error) {
  RestReply refusal = {.status = call->reply->status};
  failure_put(&refusal, call->route, *error);
  call->receipt.status = refusal.status;
  g_free(call->receipt.result);
  call->receipt.result = as_ascii(&refusal);
  rest_reply_clear(&refusal);
  g_autoptr(GError) failure = NULL;
  if (!receipt_record_alone(call->change.db, &call->receipt, &failure)) {
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&failure));
  }
  return FALSE;
}

gboolean idempotency_serve(RestCall *call, GError **error) {
  Db *db = call->change.db;
  if (call->receipt.key == NULL || !receipts_are_kept(db))
    return call->route->handler(call, error);
  g_auto(Receipt) found = {0};
  if (!receipt_find(db, call->receipt.key, &found, error))
    return FALSE;
  if (found.key != NULL)
    return replay(call, &found, error);
  call->receipt.status = call->reply->status;
  call->change.receipt = &call->receipt;
  if (call->route->handler(call, error))
    return TRUE;
  return failure_is_final(*error) && record_refusal(call, error);
}
