#include "server/rest/rest_port.h"

#include "auth/bearer.h"
#include "auth/identities.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/log.h"
#include "lock/turn_keeper.h"
#include "rest_api/dispatch.h"
#include "rest_api/input.h"
#include "server/admission.h"
#include "server/descriptors.h"
#include "server/http/http_daemon.h"
#include "server/http/http_sign_in.h"
#include "server/listener.h"
#include "server/rest/deadlines.h"
#include "server/rest/rest_message.h"
#include "wire/reply/reply_memory.h"

#include <fcntl.h>
#include <unistd.h>

/* The first is for a request's headers, with a token that lists many groups. */
enum { CONNECTION_MEMORY = 64 * 1024, REFUSAL_MILLISECONDS = 2000 };

struct RestPort {
  Service *service;
  struct MHD_Daemon *daemon;
  Deadlines *deadlines;
  Periodic *turn_keeper;
  /* Atomic: connections that are only being told why they cannot stay. */
  int refused;
};

typedef struct {
  RestPort *port;
  Deadline deadline;
  TlsCredentials *credentials;
  char *peer;
  /* NULL if it is to be served. */
  char *refusal;

  /* Of the request in progress. */
  Identity identity;
  RestRequest request;
  RestReply reply;
  /* It is answered without its body, and then the connection ends. */
  gboolean is_cut_short;
} Visitor;

static Visitor *visitor_of(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void allow(Visitor *self, Phase phase, gint64 deadline) {
  if (self->refusal == NULL)
    deadlines_move(self->port->deadlines, &self->deadline, deadline, phase);
}

static void forget_request(Visitor *self) {
  identity_clear(&self->identity);
  rest_request_clear(&self->request);
  rest_reply_clear(&self->reply);
}

/* A stranger gets only the time for a handshake. */
static gint64 first_deadline(const Visitor *self) {
  if (self->refusal != NULL)
    return wire_deadline(REFUSAL_MILLISECONDS);
  return wire_deadline(self->credentials != NULL || bearer_is_on() ? settings()->max_handshake_time
                                                                   : settings()->max_idle_time);
}

static Visitor *visitor_new(RestPort *port, struct MHD_Connection *connection) {
  const int descriptor = http_descriptor(connection);
  Visitor *self = g_new(Visitor, 1);
  *self = (Visitor){.port = port,
                    .credentials = http_attach_credentials(connection),
                    .peer = listener_peer(descriptor),
                    .refusal = admission_ask(port->service, PORT_REST, TRUE)};
  if (self->refusal != NULL)
    g_atomic_int_inc(&port->refused);
  deadlines_add(port->deadlines, &self->deadline, descriptor, first_deadline(self));
  return self;
}

static void visitor_free(Visitor *self) {
  RestPort *port = self->port;
  if (self->refusal != NULL)
    g_atomic_int_add(&port->refused, -1);
  else
    admission_leave(port->service, PORT_REST);
  forget_request(self);
  deadlines_remove(port->deadlines, &self->deadline);
  g_clear_pointer(&self->credentials, tls_credentials_unref);
  g_free(self->peer);
  g_free(self->refusal);
  g_free(self);
}

static enum MHD_Result accepts(void *port, const struct sockaddr *address, socklen_t length) {
  const guint refused = g_atomic_int_get(&((RestPort *)port)->refused);
  return refused < descriptors_for_refusals() ? MHD_YES : MHD_NO;
}

static void note_connection(void *port, struct MHD_Connection *connection, void **visitor,
                            enum MHD_ConnectionNotificationCode event) {
  if (event == MHD_CONNECTION_NOTIFY_STARTED)
    *visitor = visitor_new(port, connection);
  else
    g_clear_pointer((Visitor **)visitor, visitor_free);
}

static void *note_request_line(void *port, const char *uri, struct MHD_Connection *connection) {
  allow(visitor_of(connection), PHASE_ASKING, wire_deadline(settings()->max_request_time));
  return NULL;
}

static void note_end_of_request(void *port, struct MHD_Connection *connection, void **state,
                                enum MHD_RequestTerminationCode cause) {
  Visitor *self = visitor_of(connection);
  forget_request(self);
  allow(self, PHASE_IDLE, wire_deadline(settings()->max_idle_time));
  const int copy = self->is_cut_short ? fcntl(self->deadline.descriptor, F_DUPFD_CLOEXEC, 0) : -1;
  if (copy < 0)
    return;
  g_autoptr(WireChannel) socket = wire_socket_channel_new(copy);
  listener_linger(socket, copy);
}

/* An escaped slash in a name must not part the path, so the door does its own unescaping. */
static size_t leave_escaped(void *port, struct MHD_Connection *connection, char *text) {
  return strlen(text);
}

static gboolean check_size(Visitor *self, guint64 size, GError **error) {
  if (size <= (guint64)settings()->max_message_size)
    return TRUE;
  self->reply.status = 413;
  return fail(error, ERROR_UNTYPED,
              "The request is larger than %" G_GINT64_FORMAT " bytes (limits.message-size)",
              settings()->max_message_size);
}

static gboolean check_headers(Visitor *self, struct MHD_Connection *connection, GError **error) {
  if (self->refusal != NULL)
    return fail(error, ERROR_BUSY, "%s", self->refusal);
  if (http_sign_in(connection, TOKEN_AS_BEARER, &self->identity, error))
    return check_size(self, rest_announced_length(connection), error);
  log_warning("turned away %s: %s", self->peer, (*error)->message);
  counter_increment(COUNTER_TURNED_AWAY);
  return FALSE;
}

static enum MHD_Result send_reply(Visitor *self, struct MHD_Connection *connection) {
  rest_request_clear(&self->request);
  allow(self, PHASE_REPLYING, g_get_monotonic_time() + reply_time());
  return rest_reply_send(&self->reply, deadlines_are_draining(self->port->deadlines), connection);
}

static enum MHD_Result take_headers(Visitor *self, struct MHD_Connection *connection) {
  g_autoptr(GError) error = NULL;
  if (check_headers(self, connection, &error))
    return MHD_YES;
  self->is_cut_short = TRUE;
  rest_refuse(&self->reply, error);
  return send_reply(self, connection);
}

/* The library takes no reply in the middle of a body, so after a refusal the rest is dropped. Each
 * byte is charged twice, for the copy that is decoded. */
static void take_body(Visitor *self, const char *bytes, gsize size) {
  RestRequest *request = &self->request;
  g_autoptr(GError) error = NULL;
  if (request->body == NULL)
    return;
  if (check_size(self, request->body->len + size, &error) &&
      input_charge(request, 2 * size, &error)) {
    g_string_append_len(request->body, bytes, (gssize)size);
    return;
  }
  rest_request_clear(request);
  rest_refuse(&self->reply, error);
}

static void serve(Visitor *self) {
  const Service *service = self->port->service;
  g_auto(Session) session =
      session_begin(service->pool, self->peer, self->identity, service->start_time);
  allow(self, PHASE_ASKING, WIRE_NO_DEADLINE);
  rest_dispatch(&session, &self->request, &self->reply);
}

/* It is called for the headers, then for each piece of the body, and then once more. */
static enum MHD_Result handle(void *port, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
  Visitor *self = visitor_of(connection);
  if (*state == NULL) {
    *state = self;
    rest_request_begin(&self->request, connection, method, path);
    return take_headers(self, connection);
  }
  if (*upload_size > 0) {
    take_body(self, upload, *upload_size);
    *upload_size = 0;
    return MHD_YES;
  }
  if (self->request.body != NULL)
    serve(self);
  return send_reply(self, connection);
}

RestPort *rest_port_start(Service *service, const char *address, GError **error) {
  g_autoptr(RestPort) self = g_new0(RestPort, 1);
  self->service = service;
  if ((self->deadlines = deadlines_start(error)) == NULL ||
      (self->turn_keeper = turn_keeper_start(service->pool, error)) == NULL)
    return NULL;
  struct MHD_OptionItem options[] = {
      {MHD_OPTION_CONNECTION_LIMIT, G_MAXINT32, NULL},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
      {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)note_connection, self},
      {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)note_request_line, self},
      {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)note_end_of_request, self},
      {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped, self},
      {MHD_OPTION_END, 0, NULL}};
  self->daemon = http_daemon_start(&(HttpPlan){PORT_REST, address, "--rest or rest.listen", "REST",
                                               accepts, handle, self, options},
                                   error);
  return self->daemon != NULL ? g_steal_pointer(&self) : NULL;
}

void rest_port_stop(RestPort *self) {
  if (self->daemon != NULL) {
    const int listening = MHD_quiesce_daemon(self->daemon);
    shutdown(listening, SHUT_RDWR);
    deadlines_drain(self->deadlines);
    MHD_stop_daemon(self->daemon);
    close(listening);
  }
  g_clear_pointer(&self->turn_keeper, periodic_stop);
  g_clear_pointer(&self->deadlines, deadlines_free);
  g_free(self);
}
