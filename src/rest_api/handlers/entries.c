#include "rest_api/handlers/handlers.h"

#include "access/sight.h"
#include "base/error.h"
#include "base/log.h"
#include "base/member.h"
#include "base/text.h"
#include "call/call.h"
#include "catalog/iceberg/entry_changes.h"
#include "iceberg/text/dump.h"
#include "rest_api/input.h"
#include "rest_api/output.h"
#include "rest_api/pages.h"

/* As text, since a tree of a million identifiers would take ten times as much. */
static GBytes *identifiers(const char *namespace, const GPtrArray *names) {
  g_autoptr(json_t) identifier = json_pack("{s[o]}", "namespace", output_text(namespace));
  GString *list = g_string_new(NULL);
  for (guint index = 0; index < names->len; index++) {
    json_object_set_new(identifier, "name", output_text(names->pdata[index]));
    g_autofree char *text = json_dumps(identifier, JSON_COMPACT);
    g_string_append(g_string_append(list, index > 0 ? "," : ""), text);
  }
  return g_string_free_to_bytes(list);
}

HANDLER(list_entries) {
  g_auto(Page) page = {0};
  if (!page_read(&page, call->request, error))
    return FALSE;
  const Rights *rights = call->change.caller.rights;
  const gint64 limit = page.size > 0 && !rights_hide_some(rights) ? (gint64)page.size + 1 : -1;
  g_autoptr(GPtrArray) names =
      entry_list(call->change.db, call->route->kind, call->name, page.after, limit, error);
  if (sight_filter_names(rights, call->name, names) == NULL)
    return FALSE;
  call_release_store(call->change.db);
  g_autoptr(json_t) next = page_cut(&page, names);
  g_autofree char *token = json_dumps(next, JSON_ENCODE_ANY);
  g_autofree char *end = g_strdup_printf("],\"next-page-token\":%s}", token);
  rest_reply_add_text(call->reply, "{\"identifiers\":[");
  rest_reply_add(call->reply, identifiers(call->name->database, names));
  rest_reply_add_text(call->reply, end);
  return output_pay(call->reply, error);
}

/* Our tags have no commas, so one that is in the list as text is in it as a tag, weak or not. */
static gboolean client_has(const RestRequest *request, const char *etag) {
  const char *tags = text_or(request->if_none_match, "");
  return strstr(tags, etag) != NULL || text_equal(tags, "*");
}

static gboolean trim_snapshots(MetadataText *text, MetadataShare *share, GError **error) {
  g_autoptr(json_t) whole = metadata_text_parse(text, TABLE_METADATA, share, error);
  if (whole == NULL)
    return FALSE;
  g_autoptr(json_t) trimmed = metadata_with_referenced_snapshots(whole);
  g_bytes_unref(text->json);
  text->json = dump_json(trimmed);
  return TRUE;
}

HANDLER(load_entry) {
  const MetadataKind kind = call->route->kind;
  RestReply *reply = call->reply;
  gboolean trims = FALSE;
  if (kind == TABLE_METADATA &&
      !input_choice(call->request, "snapshots", "all", "refs", &trims, error))
    return FALSE;
  g_auto(MetadataText) text = {.location = entry_pointer(call->change.db, kind, call->name, error)};
  if (text.location == NULL)
    return FALSE;
  g_autofree char *etag = output_etag(text.location, trims);
  if (client_has(call->request, etag) && !entry_file_is_missing(call->change.db, text.location)) {
    reply->status = 304;
    reply->etag = g_steal_pointer(&etag);
    return TRUE;
  }
  if (!entry_load(call->change.db, kind, call->name, &text, &reply->share, error) ||
      (trims && !trim_snapshots(&text, &reply->share, error)))
    return FALSE;
  output_metadata(reply, &text, trims);
  return TRUE;
}

HANDLER(find_entry) {
  g_autofree char *pointer = entry_pointer(call->change.db, call->route->kind, call->name, error);
  return pointer != NULL;
}

static const char *name_as_sent(const RestCall *call, const char *key) {
  return member_text(json_object_get(call->body, key), "name");
}

HANDLER(rename_entry) {
  g_autoptr(Name) from = input_identifier(call->body, "source", error);
  g_autoptr(Name) to = from != NULL ? input_identifier(call->body, "destination", error) : NULL;
  if (to == NULL)
    return FALSE;
  if (entry_rename(&call->change, call->route->kind, from, to, error))
    return TRUE;
  /* Iceberg's compatibility kit expects its own capitals back. */
  if (error_is(*error, ERROR_ALREADY_EXISTS))
    g_prefix_error(error, "Cannot rename %s.%s to %s.%s. ", from->database,
                   name_as_sent(call, "source"), to->database, name_as_sent(call, "destination"));
  return FALSE;
}

HANDLER(drop_entry) {
  const MetadataKind kind = call->route->kind;
  gboolean purges = FALSE;
  if (kind == TABLE_METADATA &&
      !input_choice(call->request, "purgeRequested", "false", "true", &purges, error))
    return FALSE;
  return entry_drop(&call->change, kind, call->name, purges, error);
}

/* A report's filter may quote a table's data, so only its measures are logged. The table need not
 * exist: Java reports a staged create's rows before it commits, and logs a stack trace for a 404.
 */
HANDLER(take_report) {
  if (!input_check(call->body, "report-type", JSON_STRING, REQUIRED, error))
    return FALSE;
  g_autofree char *measures = json_dumps(json_object_get(call->body, "metrics"), JSON_COMPACT);
  log_debug("%.32s on %s from %s: %.4096s", member_text(call->body, "report-type"),
            call->name->text, call->change.caller.peer, text_or(measures, "{}"));
  return TRUE;
}
