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
} given;

static const GOptionEntry entries[] = {
    {"server", 0, 0, G_OPTION_ARG_FILENAME, &given.server,
     "Any icelatch node (default thrift://127.0.0.1:9083)", "thrift://HOST:PORT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print JSON, with times in milliseconds", NULL},
    {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &given.token_file,
     "The admin token, for changes from another machine", "FILE"},
    {0}};

const GOptionEntry *admin_options(void) {
  return entries;
}

gboolean admin_wants_json(void) {
  return given.json;
}

const char *admin_given_server(void) {
  return given.server;
}

const char *admin_given_token_file(void) {
  return given.token_file;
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

gpointer admin_call(const char *method, gconstpointer request, GType result_type, GError **error) {
  const char *server = text_or(given.server, "thrift://127.0.0.1:9083");
  g_autoptr(GError) failure = NULL;
  static WireClient *client;
  if (client == NULL)
    client = wire_client_new(server, FALSE, TIMEOUT, &failure);
  if (client == NULL)
    return fail_null(error, failure->code,
                     "cannot reach %s: %s. Start `icelatch serve`, or name a node with --server",
                     server, failure->message);
  g_autoptr(GString) message = g_string_new(NULL);
  wire_put_header(message, method, T_CALL, 1);
  wire_put_field(message, T_STRUCT, 1);
  wire_encode(message, request);
  wire_put_byte(message, T_STOP);
  WireMessage reply;
  if (!wire_client_exchange(client, message->str, message->len, &reply, &failure))
    return fail_null(
        error, ERROR_WIRE,
        "%s did not answer: %s. A change may still have taken effect, so look before trying again",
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
