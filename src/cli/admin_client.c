#include "cli/admin_client.h"

#include "base/error.h"
#include "base/text.h"
#include "wire/client.h"
#include "wire/output.h"
#include "wire/protocol.h"

enum { TIMEOUT = 120000, PROBE_TIMEOUT = 2000, FIELD_HEADER = 3 };

/* The bytes of an empty line. An HTTP server gives up on them, where it would wait for more. */
enum { SEQUENCE_NUMBER = 0x0d0a0d0a };

static struct {
  WireClient *client;
  gboolean has_answered;
  GError *failure;
} connection;

static struct {
  char *server;
  char *token_file;
  gboolean json;
  gboolean tls;
  char *tls_ca;
  char *tls_certificate;
  char *tls_key;
  char *principal;
} given;

static const GOptionEntry entries[] = {
    {"server", 0, 0, G_OPTION_ARG_FILENAME, &given.server,
     "Any icelatch node (default thrift://127.0.0.1:9083)", "thrift://HOST:PORT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print JSON, with times in milliseconds", NULL},
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &given.token_file,
     "The admin token, for changes from another machine", "FILE"},
    {"tls", 0, 0, G_OPTION_ARG_NONE, &given.tls, "Use TLS, as each of the next three does too",
     NULL},
    {"tls-ca", 0, 0, G_OPTION_ARG_FILENAME, &given.tls_ca,
     "Who signed the server's certificate (default: the system's authorities)", "FILE"},
    {"tls-certificate", 0, 0, G_OPTION_ARG_FILENAME, &given.tls_certificate,
     "Your certificate, if the server asks for one", "FILE"},
    {"tls-key", 0, 0, G_OPTION_ARG_FILENAME, &given.tls_key, "Its key", "FILE"},
    {"kerberos-principal", 0, 0, G_OPTION_ARG_FILENAME, &given.principal,
     "The server's, to sign in with your ticket from kinit", "hive/_HOST@REALM"},
    {0}};

const GOptionEntry *admin_options(void) {
  return entries;
}

gboolean admin_wants_json(void) {
  return given.json;
}

void admin_append_given_options(GString *command) {
  for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
    const char *value = entry->arg == G_OPTION_ARG_FILENAME ? *(char **)entry->arg_data : NULL;
    g_autofree char *quoted = value != NULL ? g_shell_quote(value) : NULL;
    if (quoted != NULL)
      g_string_append_printf(command, " --%s %s", entry->long_name, quoted);
  }
  g_string_append(command, given.tls ? " --tls" : "");
}

static char *own_name(void) {
  return g_utf8_make_valid(text_or(g_getenv("SUDO_USER"), g_get_user_name()), -1);
}

HmsCredentials *admin_credentials(GError **error) {
  g_autofree char *token = given.token_file != NULL
                               ? text_read_secret(given.token_file, "--token-file", error)
                               : g_strdup(g_getenv("ICELATCH_ADMIN_TOKEN"));
  if (given.token_file != NULL && token == NULL)
    return NULL;
  HmsCredentials *credentials = HMS_NEW(CREDENTIALS);
  HMS_SET_TEXT(credentials, token, token);
  HMS_TAKE_TEXT(credentials, user, own_name());
  return credentials;
}

/* A result is field 0, and the exceptions follow it. -1 for one that the method does not declare.
 */
static int field_of(const WireMessage *reply) {
  if (reply->type != T_REPLY)
    return -1;
  return reply->size - reply->body > FIELD_HEADER ? reply->bytes[reply->body + 2] : 0;
}

/* Every exception has a message as its own field 1. */
static HmsAdminException *exception_of(const WireMessage *reply, GError **error) {
  const gsize start = reply->body + (reply->type == T_REPLY ? FIELD_HEADER : 0);
  return wire_decode(HMS_TYPE_ADMIN_EXCEPTION, reply->bytes + start, reply->size - start, NULL,
                     error);
}

static gboolean says_unknown_method(const WireMessage *reply) {
  g_autoptr(HmsAdminException) failure = field_of(reply) < 0 ? exception_of(reply, NULL) : NULL;
  return failure != NULL && g_str_has_prefix(text_or(failure->message, ""), "Invalid method name");
}

static gboolean fail_as_told(const WireMessage *reply, GError **error) {
  g_autoptr(HmsAdminException) failure = exception_of(reply, error);
  return failure != NULL &&
         fail(error, ERROR_META, "%s", text_or(failure->message, "the call failed"));
}

static gpointer unpack(const WireMessage *reply, const char *server, GType result_type,
                       GError **error) {
  const gsize start = reply->body + FIELD_HEADER;
  if (field_of(reply) != 0 && !fail_as_told(reply, error))
    return NULL;
  if (reply->size <= start || reply->bytes[reply->body] != T_STRUCT)
    return fail_null(error, ERROR_WIRE, "%s sent an empty reply", server);
  return wire_decode(result_type, reply->bytes + start, reply->size - start, NULL, error);
}

static const char *chosen_server(void) {
  return text_or(given.server, "thrift://127.0.0.1:9083");
}

static WireSecurity chosen_security(void) {
  return (WireSecurity){.uses_tls = given.tls || given.tls_ca != NULL ||
                                    given.tls_certificate != NULL || given.tls_key != NULL,
                        .tls = {given.tls_certificate, given.tls_key, given.tls_ca, FALSE},
                        .principal = given.principal};
}

/* What the server is, if it speaks HTTP. */
static const char *identify_http(void) {
  WireSecurity security = chosen_security();
  security.principal = NULL;
  g_autoptr(WireClient) client =
      wire_client_new(chosen_server(), FALSE, PROBE_TIMEOUT, &security, NULL);
  g_autofree char *reply = client != NULL ? wire_client_try_http(client, "/v1/config") : NULL;
  if (reply == NULL)
    return NULL;
  if (strstr(reply, "/healthz") != NULL)
    return "icelatch's HTTP port (--http), for the console and metrics";
  return strstr(reply, "application/json") != NULL ? "a REST catalog's HTTP port (--rest)"
                                                   : "an HTTP port";
}

static gboolean rule_out_http(GError **error) {
  const char *what = identify_http();
  return what == NULL ||
         fail(error, ERROR_WIRE,
              "%s is %s. --server takes the Thrift port, which is --listen and usually 9083",
              chosen_server(), what);
}

static gboolean open_connection(GError **error) {
  const WireSecurity security = chosen_security();
  g_autoptr(GError) failure = NULL;
  connection.client = wire_client_new(chosen_server(), FALSE, TIMEOUT, &security, &failure);
  if (connection.client != NULL)
    return TRUE;
  if (error_is(failure, ERROR_USAGE) && g_str_has_prefix(chosen_server(), "http"))
    return fail(error, ERROR_USAGE, "%s. --server takes the Thrift port, not the HTTP or REST one",
                failure->message);
  if (security.principal != NULL && !rule_out_http(error))
    return FALSE;
  return fail(error, failure->code, "cannot reach %s: %s. %s", chosen_server(), failure->message,
              security.principal != NULL ? "Check --server and --kerberos-principal, and run kinit"
              : security.uses_tls        ? "Check --server and the --tls options"
                                         : "Start `icelatch serve`, or name a node with --server");
}

static gboolean fail_unanswered(const GError *cause, gboolean may_change, GError **error) {
  if (!connection.has_answered && !rule_out_http(error))
    return FALSE;
  return fail(error, ERROR_WIRE, "%s did not answer: %s%s", chosen_server(), cause->message,
              !connection.has_answered ? ". If it is secured, see --tls and --kerberos-principal"
              : may_change ? ". The change may still have taken effect, so look before trying again"
                           : "");
}

/* Ends the message, and sends it. */
static gboolean exchange(GString *message, gboolean may_change, WireMessage *reply,
                         GError **error) {
  wire_put_byte(message, T_STOP);
  if (connection.failure == NULL &&
      (connection.client != NULL || open_connection(&connection.failure))) {
    g_autoptr(GError) cause = NULL;
    connection.has_answered =
        wire_client_exchange(connection.client, message->str, message->len, reply, &cause) ||
        fail_unanswered(cause, may_change, &connection.failure);
  }
  if (connection.failure != NULL)
    g_propagate_error(error, g_error_copy(connection.failure));
  return connection.failure == NULL;
}

static GString *message_new(const char *method) {
  GString *message = g_string_new(NULL);
  wire_put_header(message, method, T_CALL, SEQUENCE_NUMBER);
  return message;
}

static void put_text_field(GString *message, gint16 field, const char *text) {
  wire_put_field(message, T_STRING, field);
  wire_put_text(message, text);
}

/* A policy needs a name, even to read. And a change goes only where something has answered, so a
 * wrong port leaves no doubt about it. */
static gboolean greet(GError **error) {
  g_autoptr(GString) message = message_new("set_ugi");
  g_autofree char *user = own_name();
  put_text_field(message, 1, user);
  WireMessage reply;
  if (connection.has_answered)
    return TRUE;
  if (!exchange(message, FALSE, &reply, error))
    return FALSE;
  /* A server that has no room says so in place of its first reply. */
  return field_of(&reply) == 0 || fail_as_told(&reply, error);
}

static gboolean asks_for_change(gconstpointer request) {
  if (HMS_IS_REPOINT_REQUEST(request))
    return !((const HmsRepointRequest *)request)->dry_run;
  if (HMS_IS_REWIND_REQUEST(request))
    return ((const HmsRewindRequest *)request)->apply;
  return HMS_IS_FORCE_UNLOCK_REQUEST(request) || HMS_IS_UNDROP_REQUEST(request) ||
         HMS_IS_PROTECT_REQUEST(request);
}

/* With no arguments, a method that is there does nothing but complain of that. */
static gboolean lacks(const char *method) {
  g_autoptr(GString) message = message_new(method);
  WireMessage reply;
  return exchange(message, FALSE, &reply, NULL) && says_unknown_method(&reply);
}

gboolean fail_too_old(const char *feature, GError **error) {
  return fail(error, ERROR_META,
              "that server is too old for %s; nothing was changed. Name a newer node with --server",
              feature);
}

void admin_explain_refusal(const char *feature, GError **error) {
  if (error_is(*error, ERROR_META) && lacks("icelatch_status")) {
    g_clear_error(error);
    fail_too_old(feature, error);
  }
}

static gboolean fail_unknown_method(GError **error) {
  if (lacks("icelatch_table"))
    return fail(error, ERROR_WIRE, "%s is not icelatch. Name an icelatch node with --server",
                chosen_server());
  return fail_too_old("this command", error);
}

gpointer admin_call(const char *method, gconstpointer request, GType result_type, GError **error) {
  const gboolean may_change = asks_for_change(request);
  if (!greet(error))
    return NULL;
  g_autoptr(GString) message = message_new(method);
  wire_put_field(message, T_STRUCT, 1);
  wire_encode(message, request);
  WireMessage reply;
  if (!exchange(message, may_change, &reply, error))
    return NULL;
  if (says_unknown_method(&reply) && !fail_unknown_method(error))
    return NULL;
  return unpack(&reply, chosen_server(), result_type, error);
}

/* By Hive's own calls, which every release answers. Only NoSuchObjectException is a no with no
 * error. */
gboolean admin_finds(const char *database, const char *table, GError **error) {
  const int no_such_object = table != NULL ? 2 : 1;
  g_autoptr(GString) message = message_new(table != NULL ? "get_table" : "get_database");
  put_text_field(message, 1, database);
  if (table != NULL)
    put_text_field(message, 2, table);
  WireMessage reply;
  if (!greet(error) || !exchange(message, FALSE, &reply, error))
    return FALSE;
  return field_of(&reply) == 0 ||
         (field_of(&reply) != no_such_object && fail_as_told(&reply, error));
}
