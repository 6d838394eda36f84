#include "rest_api/output.h"

#include "iceberg/text/dump.h"

json_t *output_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

void output_json(RestReply *reply, json_t *value) {
  rest_reply_add(reply, dump_json(value));
  json_decref(value);
}

gboolean output_pay(RestReply *reply, GError **error) {
  return metadata_share_grow(&reply->share, rest_reply_size(reply), error);
}

char *output_etag(const char *pointer, gboolean is_trimmed) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, pointer, -1);
  return g_strdup_printf("\"%.32s%s\"", digest, is_trimmed ? "-refs" : "");
}

/* The file's own bytes go out, so a load parses nothing. */
void output_metadata(RestReply *reply, const MetadataText *text, gboolean is_trimmed) {
  g_autoptr(json_t) location = text->location != NULL ? output_text(text->location) : NULL;
  g_autofree char *quoted = json_dumps(location, JSON_ENCODE_ANY);
  g_autofree char *head = quoted != NULL
                              ? g_strdup_printf("{\"metadata-location\":%s,\"metadata\":", quoted)
                              : g_strdup("{\"metadata\":");
  rest_reply_add_text(reply, head);
  rest_reply_add(reply, g_bytes_ref(text->json));
  rest_reply_add_text(reply, ",\"config\":{}}");
  if (text->location != NULL)
    reply->etag = output_etag(text->location, is_trimmed);
}
