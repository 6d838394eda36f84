#include "cli/admin_client.h"

#include "base/error.h"
#include "base/text.h"
#include "wire/client.h"
#include "wire/output.h"
#include "wire/protocol.h"

enum { TIMEOUT = 120000, FIELD_HEADER = 3 };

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

HmsCredentials *admin_credentials(GError **error) {
  g_autofree char *token = given.token_file != NULL
                               ? text_read_secret(given.token_file, "--token-file", error)
                               : g_strdup(g_getenv("ICELATCH_ADMIN_TOKEN"));
  if (given.token_file != NULL && token == NULL)
    return NULL;
  HmsCredentials *credentials = HMS_NEW(CREDENTIALS);
  HMS_SET_TEXT(credentials, token, token);
  HMS_TAKE_TEXT(credentials, user,
                g_utf8_make_valid(text_or(g_getenv("SUDO_USER"), g_get_user_name()), -1));
  return credentials;
}

/* A result is field 0. An exception is field 1, or the whole reply; either has a message as its own
 * field 1. */
static gpointer unpack(const WireMessage *reply, const char *server, GType result_type,
                       GError **error) {
  const guint8 *body = reply->bytes + reply->body;
  gsize size = reply->size - reply->body;
  gsize header = reply->type == T_REPLY ? FIELD_HEADER : 0;
  if (reply->type == T_REPLY && (size <= header || body[0] != T_STRUCT))
    return fail_null(error, ERROR_WIRE, "%s sent an empty reply", server);
  if (reply->type == T_REPLY && body[2] == 0)
    return wire_decode(result_type, body + header, size - header, NULL, error);
  g_autoptr(HmsAdminException) failure =
      wire_decode(HMS_TYPE_ADMIN_EXCEPTION, body + header, size - header, NULL, error);
  if (failure == NULL)
    return NULL;
  if (g_str_has_prefix(text_or(failure->message, ""), "Invalid method name"))
    return fail_null(error, ERROR_WIRE,
                     "%s is not icelatch, or is an older one. Name an icelatch node with --server",
                     server);
  return fail_null(error, ERROR_META, "%s", text_or(failure->message, "the call failed"));
}

static WireClient *connect_to(const char *server, GError **error) {
  const WireSecurity security = {.uses_tls = given.tls || given.tls_ca != NULL ||
                                             given.tls_certificate != NULL || given.tls_key != NULL,
                                 .tls = {given.tls_certificate, given.tls_key, given.tls_ca, FALSE},
                                 .principal = given.principal};
  g_autoptr(GError) failure = NULL;
  WireClient *client = wire_client_new(server, FALSE, TIMEOUT, &security, &failure);
  if (client == NULL)
    error_set(error, failure->code, "cannot reach %s: %s. %s", server, failure->message,
              security.principal != NULL ? "Check --server and --kerberos-principal, and run kinit"
              : security.uses_tls        ? "Check --server and the --tls options"
                                         : "Start `icelatch serve`, or name a node with --server");
  return client;
}

gpointer admin_call(const char *method, gconstpointer request, GType result_type, GError **error) {
  const char *server = text_or(given.server, "thrift://127.0.0.1:9083");
  g_autoptr(GError) failure = NULL;
  static WireClient *client;
  if (client == NULL && (client = connect_to(server, error)) == NULL)
    return NULL;
  g_autoptr(GString) message = g_string_new(NULL);
  wire_put_header(message, method, T_CALL, 1);
  wire_put_field(message, T_STRUCT, 1);
  wire_encode(message, request);
  wire_put_byte(message, T_STOP);
  WireMessage reply;
  if (!wire_client_exchange(client, message->str, message->len, &reply, &failure))
    return fail_null(
        error, ERROR_WIRE,
        "%s did not answer: %s. If it is secured, see --tls and --kerberos-principal. A change may still have taken effect, so look before trying again",
        server, failure->message);
  return unpack(&reply, server, result_type, error);
}

gboolean admin_split_name(const char *text, gboolean needs_table, char **database, char **table,
                          GError **error) {
  const char *dot = strchr(text, '.');
  if (*text == '\0' || dot == text || (dot != NULL ? dot[1] == '\0' : needs_table))
    return fail(error, ERROR_USAGE, "'%s' is not a table's name; write it as DATABASE.TABLE", text);
  *database = dot != NULL ? g_strndup(text, dot - text) : g_strdup(text);
  *table = dot != NULL ? g_strdup(dot + 1) : NULL;
  return TRUE;
}
