#include "server/rest/rest_message.h"

#include "auth/bearer.h"
#include "base/error.h"
#include "base/text.h"
#include "wire/tls.h"

static const char *header(struct MHD_Connection *connection, const char *name) {
  return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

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
                        .if_none_match = header(connection, "If-None-Match"),
                        .idempotency_key = header(connection, "Idempotency-Key"),
                        .origin = header(connection, "Origin"),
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

/* PyIceberg sends "None" if it has no token. */
static char *token_of(struct MHD_Connection *connection) {
  const char *value = text_or(header(connection, "Authorization"), "");
  if (g_ascii_strncasecmp(value, "Bearer ", strlen("Bearer ")) != 0)
    return NULL;
  g_autofree char *token = g_strstrip(g_strdup(value + strlen("Bearer ")));
  return text_is_empty(token) || text_equal(token, "None") ? NULL : g_steal_pointer(&token);
}

gboolean rest_sign_in(struct MHD_Connection *connection, Identity *identity, GError **error) {
  g_autofree char *token = bearer_is_on() ? token_of(connection) : NULL;
  if (token != NULL)
    return bearer_sign_in(token, identity, error);
  if (settings()->tls_client_ca != NULL) {
    identity->proof = PROVED_BY_CERTIFICATE;
    identity->name = tls_client_name(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
    return identity->name != NULL ||
           fail(error, ERROR_NOT_SIGNED_IN, "This catalog needs a client certificate");
  }
  return !bearer_is_on() ||
         fail(error, ERROR_NOT_SIGNED_IN,
              "This catalog needs a bearer token. Set the client's token, or its credential and "
              "oauth2-server-uri");
}

guint64 rest_announced_length(struct MHD_Connection *connection) {
  return g_ascii_strtoull(text_or(header(connection, "Content-Length"), "0"), NULL, 10);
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

enum MHD_Result rest_reply_send(const RestReply *reply, struct MHD_Connection *connection) {
  const char *const headers[][2] = {
      {"Content-Type", reply->body != NULL ? "application/json" : NULL},
      {"Cache-Control", "private, no-cache"},
      {"X-Content-Type-Options", "nosniff"},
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
