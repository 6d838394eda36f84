#include "warehouse/hdfs/hdfs_request.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "wire/sasl/kerberos.h"

/* By name service: the place in its list of the name node to try first. */
static GMutex choices_mutex;
static GHashTable *choices;

/* Moves on from `failed`, unless another thread already has. Returns the choice. */
static guint choose(const char *service, const guint *failed) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&choices_mutex);
  if (choices == NULL)
    choices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  guint choice = GPOINTER_TO_UINT(g_hash_table_lookup(choices, service));
  if (failed != NULL && *failed == choice)
    g_hash_table_insert(choices, g_strdup(service), GUINT_TO_POINTER(++choice));
  return choice;
}

static GPtrArray *endpoints_of(const char *service, GError **error) {
  g_auto(GStrv) entries = g_strsplit(text_or(settings()->hdfs_endpoints, ""), ",", -1);
  g_autoptr(GPtrArray) endpoints = text_list_new();
  for (char **entry = entries; *entry != NULL; entry++) {
    g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
    if (g_strv_length(parts) != 2 || !text_equal_caseless(text_strip(parts[0]), service))
      continue;
    const char *url = text_strip(parts[1]);
    if (http_is_endpoint(url))
      g_ptr_array_add(endpoints, g_strndup(url, strlen(url) - g_str_has_suffix(url, "/")));
  }
  if (endpoints->len == 0)
    return fail_null(error, ERROR_OUT_OF_REACH, "hdfs.endpoints has no %s=http://HOST:PORT",
                     service);
  return g_steal_pointer(&endpoints);
}

gboolean hdfs_check_configured(const char *service, GError **error) {
  g_autoptr(GPtrArray) endpoints = endpoints_of(service, error);
  return endpoints != NULL;
}

gboolean hdfs_services_differ(const char *left, const char *right) {
  g_autoptr(GPtrArray) ours = endpoints_of(text_or(left, ""), NULL);
  g_autoptr(GPtrArray) theirs = endpoints_of(text_or(right, ""), NULL);
  if (ours == NULL || theirs == NULL)
    return FALSE;
  for (guint index = 0; index < ours->len; index++)
    if (text_list_contains(theirs, ours->pdata[index]))
      return FALSE;
  return TRUE;
}

static char *url_of(const char *endpoint, const HdfsRequest *request) {
  const char *user =
      text_or(settings()->hdfs_user, text_or(g_getenv("HADOOP_USER_NAME"), g_get_user_name()));
  GString *url = g_string_append(g_string_new(endpoint), "/webhdfs/v1");
  g_string_append_uri_escaped(url, *request->path != '\0' ? request->path : "/", "/", FALSE);
  g_string_append_c(url, '?');
  if (!settings()->hdfs_kerberos)
    g_string_append_c(
        g_string_append_uri_escaped(g_string_append(url, "user.name="), user, NULL, FALSE), '&');
  g_string_append(g_string_append(url, "op="), request->operation);
  if (request->argument != NULL)
    g_string_append_uri_escaped(g_string_append_c(url, '='), request->argument, NULL, FALSE);
  return g_string_free(url, FALSE);
}

static gboolean check_data_node(const char *url, GError **error) {
  g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
  const char *host = uri != NULL ? g_uri_get_host(uri) : NULL;
  g_auto(GStrv) patterns = g_strsplit(settings()->hdfs_data_nodes, ",", -1);
  for (char **pattern = patterns; host != NULL && *pattern != NULL; pattern++)
    if ((g_str_has_prefix(url, "http://") || g_str_has_prefix(url, "https://")) &&
        g_pattern_match_simple(text_strip(*pattern), host))
      return TRUE;
  return fail(error, ERROR_STORAGE, "it redirected to %s, which hdfs.data-nodes does not allow",
              text_or(host, "a URL"));
}

static gboolean judge(const HttpTransfer *transfer, gboolean is_upload, GError **error) {
  static const char *const passing[] = {"StandbyException", "RetriableException",
                                        "SafeModeException", "ObserverRetryOnActiveException",
                                        NULL};
  if (transfer->status / 100 == 2)
    return TRUE;
  json_auto_t *reply = json_loads(transfer->body->str, 0, NULL);
  const char *kind = "";
  const char *message = "";
  json_unpack(reply, "{s:{s:s, s?s}}", "RemoteException", "exception", &kind, "message", &message);
  if (transfer->status == 401)
    return fail(error, ERROR_STORAGE,
                "HTTP 401: it wants Kerberos (hdfs.kerberos), or did not take the ticket");
  if (text_equal(kind, "FileNotFoundException"))
    return fail(error, ERROR_FILE_MISSING, "there is no such file");
  if (is_upload && (text_equal(kind, "FileAlreadyExistsException") ||
                    text_equal(kind, "AlreadyBeingCreatedException")))
    return fail(error, ERROR_ALREADY_EXISTS, "the file exists already");
  return fail(error,
              transfer->status >= 500 || transfer->status == 429 || g_strv_contains(passing, kind)
                  ? ERROR_STORAGE_PASSING
                  : ERROR_STORAGE,
              "HTTP %ld %.60s %.*s", transfer->status, kind, (int)MIN(strcspn(message, "\n"), 300),
              message);
}

static gboolean sign_in(const char *endpoint, GPtrArray *headers, GError **error) {
  if (!settings()->hdfs_kerberos)
    return TRUE;
  g_autoptr(GUri) uri = g_uri_parse(endpoint, G_URI_FLAGS_NONE, NULL);
  char *header = kerberos_negotiate_header(g_uri_get_host(uri), error);
  if (header == NULL)
    return error_recast(error, ERROR_USAGE, ERROR_STORAGE);
  g_ptr_array_add(headers, header);
  return TRUE;
}

static GPtrArray *usual_headers(void) {
  GPtrArray *headers = text_list_new();
  g_ptr_array_add(headers, g_strdup("Content-Type: application/octet-stream"));
  return headers;
}

/* HttpFS sends a writer back to itself, and wants it signed in again. */
static gboolean send_content(const char *endpoint, GBytes *content, HttpTransfer *transfer,
                             GError **error) {
  g_autofree char *next = g_steal_pointer(&transfer->redirect);
  if (next == NULL)
    return judge(transfer, TRUE, error) &&
           fail(error, ERROR_STORAGE, "it named no data node to write to");
  g_autoptr(GPtrArray) headers = usual_headers();
  g_autofree char *own = g_strconcat(endpoint, "/", NULL);
  return (g_str_has_prefix(next, own) ? sign_in(endpoint, headers, error)
                                      : check_data_node(next, error)) &&
         http_exchange(transfer, &(HttpRequest){"PUT", next, headers, .content = content}, error) &&
         judge(transfer, TRUE, error);
}

/* A name node sends a reader or a writer on to a data node, with a token of its own in the URL. */
static gboolean exchange(const char *endpoint, const HdfsRequest *request, GBytes *content,
                         HttpTransfer *transfer, GError **error) {
  g_autofree char *url = url_of(endpoint, request);
  g_autoptr(GPtrArray) headers = usual_headers();
  const gboolean is_change = !text_equal(request->method, "GET") && content == NULL;
  if (!sign_in(endpoint, headers, error) ||
      !http_exchange(transfer, &(HttpRequest){request->method, url, headers, .is_slow = is_change},
                     error))
    return FALSE;
  if (content != NULL)
    return send_content(endpoint, content, transfer, error);
  g_autofree char *next = transfer->consume != NULL ? g_steal_pointer(&transfer->redirect) : NULL;
  return (next == NULL ||
          (check_data_node(next, error) &&
           http_exchange(transfer, &(HttpRequest){.method = "GET", .url = next}, error))) &&
         judge(transfer, FALSE, error);
}

static gboolean try_each(const GPtrArray *endpoints, const HdfsRequest *request, GBytes *content,
                         HttpTransfer *transfer, GError **error) {
  guint choice = choose(request->service, NULL);
  for (guint tried = 0; tried < endpoints->len; tried++, choice++) {
    const char *endpoint = endpoints->pdata[choice % endpoints->len];
    g_clear_error(error);
    if (exchange(endpoint, request, content, transfer, error))
      return TRUE;
    if (error_is(*error, ERROR_STORAGE_PASSING) || error_is(*error, ERROR_STORAGE))
      g_prefix_error(error, "WebHDFS at %s: ", endpoint);
    if (!error_is(*error, ERROR_STORAGE_PASSING))
      break;
    choose(request->service, &choice);
    if (g_get_monotonic_time() >= transfer->give_up)
      break;
  }
  return FALSE;
}

static gboolean send_request(const HdfsRequest *request, GBytes *content, HttpTransfer *transfer,
                             GError **error) {
  g_autoptr(GPtrArray) endpoints = endpoints_of(request->service, error);
  if (endpoints == NULL)
    return FALSE;
  GError *failure = NULL;
  do {
    if (try_each(endpoints, request, content, transfer, &failure))
      return TRUE;
  } while (http_should_retry(transfer, &failure));
  g_propagate_error(error, failure);
  return FALSE;
}

gboolean hdfs_send(const HdfsRequest *request, HttpTransfer *transfer, GError **error) {
  return send_request(request, NULL, transfer, error);
}

gboolean hdfs_upload(const HdfsRequest *request, GBytes *content, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  return send_request(request, content, &transfer, error);
}

json_t *hdfs_ask(const HdfsRequest *request, const char *key, GError **error) {
  g_auto(HttpTransfer) transfer = {0};
  if (!hdfs_send(request, &transfer, error))
    return NULL;
  json_auto_t *reply = json_loads(transfer.body->str, 0, NULL);
  json_t *value = json_incref(json_object_get(reply, key));
  if (value == NULL)
    error_set(error, ERROR_STORAGE, "the endpoint for %s does not answer as WebHDFS does",
              request->service);
  return value;
}
