#include "server/rest/rest_message.h"

#include "base/text.h"
#include "server/http/http_sign_in.h"

static enum MHD_Result add_argument(void *query, enum MHD_ValueKind kind, const char *key,
                                    const char *value) {
  text_map_set(query, key, text_or(value, ""));
  return MHD_YES;
}

/* A proxy may send the whole URL. */
static const char *without_origin(const char *target) {
  const char *host = *target != '/' ? strstr(target, "://") : NULL;
  return host != NULL ? text_or(strchr(host + strlen("://"), '/'), "/") : target;
}

void rest_request_begin(RestRequest *self, struct MHD_Connection *connection, const char *method,
                        const char *path) {
  *self = (RestRequest){.method = method,
                        .path = without_origin(path),
                        .query = text_map_new(),
                        .if_none_match = http_header(connection, "If-None-Match"),
                        .idempotency_key = http_header(connection, "Idempotency-Key"),
                        .origin = http_header(connection, "Origin"),
                        .body = g_string_new(NULL)};
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, self->query);
}

void rest_request_clear(RestRequest *self) {
  g_clear_pointer(&self->query, g_hash_table_unref);
  if (self->body != NULL)
    g_string_free(self->body, TRUE);
  wire_budget_release(&self->budget);
  *self = (RestRequest){0};
}

guint64 rest_announced_length(struct MHD_Connection *connection) {
  return g_ascii_strtoull(text_or(http_header(connection, "Content-Length"), "0"), NULL, 10);
}

/* The library sends one buffer together with the headers, and a list of pieces after them. */
static struct MHD_Response *response_in_one_piece(const GPtrArray *body, gsize size) {
  char *joined = g_malloc(size + 1);
  char *end = joined;
  for (guint index = 0; body != NULL && index < body->len; index++)
    end = mempcpy(end, g_bytes_get_data(body->pdata[index], NULL),
                  g_bytes_get_size(body->pdata[index]));
  return MHD_create_response_from_buffer_with_free_callback(size, joined, g_free);
}

static struct MHD_Response *response_new(const RestReply *reply) {
  enum { LARGEST_COPY = 128 * 1024 };
  GPtrArray *body = reply->body;
  if (rest_reply_size(reply) <= LARGEST_COPY)
    return response_in_one_piece(body, rest_reply_size(reply));
  g_autofree struct MHD_IoVec *pieces = g_new(struct MHD_IoVec, body->len);
  for (guint index = 0; index < body->len; index++)
    pieces[index].iov_base = g_bytes_get_data(body->pdata[index], &pieces[index].iov_len);
  struct MHD_Response *response = MHD_create_response_from_iovec(
      pieces, body->len, (MHD_ContentReaderFreeCallback)g_ptr_array_unref, body);
  if (response != NULL)
    g_ptr_array_ref(body);
  return response;
}

enum MHD_Result rest_reply_send(const RestReply *reply, gboolean is_last,
                                struct MHD_Connection *connection) {
  const char *const headers[][2] = {
      {"Content-Type", reply->body != NULL ? "application/json" : NULL},
      {"Cache-Control", "private, no-cache"},
      {"X-Content-Type-Options", "nosniff"},
      {"Connection", is_last ? "close" : NULL},
      {"ETag", reply->etag},
      {"Retry-After", reply->invites_retry ? "1" : NULL},
      {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL}};
  struct MHD_Response *response = response_new(reply);
  if (response == NULL)
    return MHD_NO;
  for (guint index = 0; index < G_N_ELEMENTS(headers); index++)
    if (headers[index][1] != NULL)
      MHD_add_response_header(response, headers[index][0], headers[index][1]);
  const enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
  MHD_destroy_response(response);
  return result;
}
