#include "warehouse/http_client.h"

#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"

#include <curl/curl.h>

enum {
  IMPATIENT_ATTEMPTS = 2,
  FIRST_PAUSE = 25 * G_TIME_SPAN_MILLISECOND,
  MOST_DOUBLINGS = 5,
  /* Less would not be a fair attempt, and its failure would hide the real one. */
  SHORTEST_ATTEMPT = 100 * G_TIME_SPAN_MILLISECOND,
  MOST_HEADERS = 1000,
  LONGEST_CONNECT_MILLISECONDS = 5000,
  LARGEST_BODY = 64 * 1024 * 1024,
  MOST_HANDLES_KEPT = 32,
};

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

/* A handle keeps its connections open, so handles are kept. */
static GMutex handles_mutex;
static GQueue handles;

static gpointer start_library(gpointer unused) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  return NULL;
}

static CURL *take_handle(void) {
  static GOnce started = G_ONCE_INIT;
  g_once(&started, start_library, NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&handles_mutex);
  return handles.length > 0 ? g_queue_pop_head(&handles) : curl_easy_init();
}

static void return_handle(CURL *handle) {
  curl_easy_reset(handle);
  g_mutex_lock(&handles_mutex);
  g_queue_push_head(&handles, handle);
  CURL *surplus = handles.length > MOST_HANDLES_KEPT ? g_queue_pop_tail(&handles) : NULL;
  g_mutex_unlock(&handles_mutex);
  if (surplus != NULL)
    curl_easy_cleanup(surplus);
}

void http_transfer_clear(HttpTransfer *self) {
  if (self->body != NULL)
    g_string_free(self->body, TRUE);
  g_clear_pointer(&self->headers, g_hash_table_unref);
  g_free(self->redirect);
  g_free(self->host);
}

typedef struct {
  HttpTransfer *transfer;
  CURL *handle;
  gint64 received;
  gint64 sent;
  /* When the last byte came or went, and how long the next may take, in microseconds. */
  gint64 heard_at;
  gint64 longest_silence;
  gboolean consumer_stopped;
  GError *failure;
} Attempt;

static void note_progress(HttpTransfer *self) {
  self->attempts = 0;
  self->give_up = self->deadline != 0
                      ? self->deadline
                      : g_get_monotonic_time() + settings()->warehouse_timeout * 1000;
}

gint64 http_transfer_limit(HttpTransfer *self) {
  if (self->give_up == 0)
    note_progress(self);
  return self->give_up;
}

static gboolean deliver(Attempt *attempt, const char *bytes, gint64 size) {
  HttpTransfer *self = attempt->transfer;
  gint64 known = CLAMP(self->delivered - attempt->received, 0, size);
  attempt->received += size;
  if (known == size)
    return TRUE;
  self->delivered += size - known;
  attempt->consumer_stopped =
      !self->consume((const guint8 *)bytes + known, size - known, self->data, &attempt->failure);
  note_progress(self);
  return !attempt->consumer_stopped;
}

static size_t receive(char *bytes, size_t one, size_t size, void *data) {
  Attempt *attempt = data;
  HttpTransfer *self = attempt->transfer;
  curl_easy_getinfo(attempt->handle, CURLINFO_RESPONSE_CODE, &self->status);
  const gboolean is_taken =
      self->consume != NULL && self->status == 200
          ? deliver(attempt, bytes, (gint64)size)
          : g_string_append_len(self->body, bytes, (gssize)size)->len <= LARGEST_BODY;
  attempt->heard_at = g_get_monotonic_time();
  return is_taken ? size : 0;
}

/* libcurl's own limit wants a byte each second, and S3 keeps a long copy alive with fewer. */
static int check_silence(void *data, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                         curl_off_t sent) {
  Attempt *attempt = data;
  if (sent > attempt->sent)
    attempt->heard_at = g_get_monotonic_time();
  attempt->sent = sent;
  return g_get_monotonic_time() - attempt->heard_at > attempt->longest_silence;
}

static size_t receive_header(char *bytes, size_t one, size_t size, void *data) {
  GHashTable *headers = data;
  const char *colon = memchr(bytes, ':', size);
  if (colon == NULL)
    return size;
  char *name = g_ascii_strdown(bytes, colon - bytes);
  g_autofree char *value = g_strstrip(g_strndup(colon + 1, size - (colon + 1 - bytes)));
  const char *earlier = g_hash_table_lookup(headers, name);
  g_hash_table_insert(headers, name,
                      earlier != NULL ? g_strconcat(earlier, ",", value, NULL) : g_strdup(value));
  return g_hash_table_size(headers) <= MOST_HEADERS ? size : 0;
}

static void set_limits(Attempt *attempt, gboolean is_slow) {
  CURL *handle = attempt->handle;
  const HttpTransfer *self = attempt->transfer;
  long left = MAX((self->give_up - g_get_monotonic_time()) / 1000, 1);
  /* A server that has frozen never answers, and its successor needs time too. */
  attempt->longest_silence = 1000 * (is_slow ? left : MIN(left, settings()->warehouse_timeout / 2));
  attempt->heard_at = g_get_monotonic_time();
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
  /* Half, so that there is time to try another name node. */
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS,
                   MIN(left / 2 + 1, (long)LONGEST_CONNECT_MILLISECONDS));
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_silence);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, attempt);
  if (self->deadline != 0)
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, left);
  const char *authorities = text_or(self->authorities, settings()->warehouse_tls_ca);
  if (!text_is_empty(authorities))
    curl_easy_setopt(handle, CURLOPT_CAINFO, authorities);
}

static void set_body(CURL *handle, const HttpRequest *request) {
  gsize size = strlen(text_or(request->body, ""));
  const char *bytes =
      request->content != NULL ? g_bytes_get_data(request->content, &size) : request->body;
  curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
  curl_easy_setopt(handle, CURLOPT_POSTFIELDS, size > 0 ? bytes : "");
}

static Headers *set_request(CURL *handle, const HttpRequest *request) {
  Headers *headers = curl_slist_append(NULL, "Expect:");
  /* libcurl would add a type of its own, which no signature covers. */
  headers = curl_slist_append(headers, "Content-Type:");
  for (guint index = 0; request->headers != NULL && index < request->headers->len; index++)
    headers = curl_slist_append(headers, request->headers->pdata[index]);
  curl_easy_setopt(handle, CURLOPT_URL, request->url);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "icelatch");
  curl_easy_setopt(handle, CURLOPT_NOBODY, (long)text_equal(request->method, "HEAD"));
  if (*request->method == 'P')
    set_body(handle, request);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
  return headers;
}

static void read_reply(CURL *handle, HttpTransfer *self) {
  char *redirect = NULL;
  curl_off_t length = -1;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &self->status);
  curl_easy_getinfo(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &redirect);
  self->length = length;
  g_free(self->redirect);
  self->redirect = g_strdup(redirect);
}

/* A certificate or an address that is wrong stays so. */
static gboolean is_lasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL ||
         code == CURLE_WRITE_ERROR;
}

static void begin_attempt(HttpTransfer *self, const char *url) {
  const char *host = text_or(strstr(url, "//"), "//") + 2;
  http_transfer_limit(self);
  if (self->host == NULL)
    self->host = g_strndup(host, strcspn(host, "/"));
  self->body = self->body != NULL ? g_string_truncate(self->body, 0) : g_string_new(NULL);
  g_clear_pointer(&self->headers, g_hash_table_unref);
  self->headers = text_map_new();
}

gboolean http_exchange(HttpTransfer *self, const HttpRequest *request, GError **error) {
  begin_attempt(self, request->url);
  Attempt attempt = {.transfer = self, .handle = take_handle()};
  if (attempt.handle == NULL)
    return fail(error, ERROR_STORAGE, "libcurl could not start");
  char detail[CURL_ERROR_SIZE] = "";
  g_autoptr(Headers) headers = set_request(attempt.handle, request);
  set_limits(&attempt, request->is_slow);
  curl_easy_setopt(attempt.handle, CURLOPT_HEADERFUNCTION, receive_header);
  curl_easy_setopt(attempt.handle, CURLOPT_HEADERDATA, self->headers);
  curl_easy_setopt(attempt.handle, CURLOPT_ERRORBUFFER, detail);
  curl_easy_setopt(attempt.handle, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(attempt.handle, CURLOPT_WRITEDATA, &attempt);
  CURLcode code = curl_easy_perform(attempt.handle);
  read_reply(attempt.handle, self);
  return_handle(attempt.handle);
  self->is_hopeless = is_lasting(code);
  if (attempt.failure != NULL) {
    g_propagate_error(error, attempt.failure);
    return FALSE;
  }
  if (code == CURLE_ABORTED_BY_CALLBACK)
    return fail(error, ERROR_STORAGE_PASSING, "it did not answer in time (warehouse.timeout)");
  return code == CURLE_OK || attempt.consumer_stopped ||
         fail(error, ERROR_STORAGE_PASSING, "%s",
              *detail != '\0' ? detail : curl_easy_strerror(code));
}

static GPrivate host_waited_out = G_PRIVATE_INIT(g_free);
static gint is_ending;

void http_renew_patience(void) {
  if (g_private_get(&host_waited_out) != NULL)
    g_private_replace(&host_waited_out, NULL);
}

void http_lose_patience(void) {
  g_atomic_int_set(&is_ending, TRUE);
}

static gboolean has_patience(const HttpTransfer *self) {
  const char *waited_out = g_private_get(&host_waited_out);
  return !self->is_hopeless && !g_atomic_int_get(&is_ending) &&
         !text_equal(waited_out, text_or(self->host, ""));
}

gboolean http_should_retry(HttpTransfer *self, GError **error) {
  if (!error_is(*error, ERROR_STORAGE_PASSING))
    return FALSE;
  const gint32 pause = FIRST_PAUSE << MIN(self->attempts, MOST_DOUBLINGS);
  const gint64 left = self->give_up - g_get_monotonic_time() - SHORTEST_ATTEMPT;
  self->attempts++;
  if (left < FIRST_PAUSE && self->deadline == 0)
    g_private_replace(&host_waited_out, g_strdup(text_or(self->host, "")));
  if (left < FIRST_PAUSE || (self->attempts >= IMPATIENT_ATTEMPTS && !has_patience(self)))
    return error_recast(error, ERROR_STORAGE_PASSING, ERROR_STORAGE);
  const gint64 jittered = pause + g_random_int_range(0, pause);
  g_usleep(MIN(jittered, left));
  g_clear_error(error);
  return TRUE;
}

gboolean http_is_endpoint(const char *url) {
  g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
  return uri != NULL && !text_is_empty(g_uri_get_host(uri)) && g_uri_get_userinfo(uri) == NULL &&
         g_uri_get_query(uri) == NULL &&
         (text_equal(g_uri_get_scheme(uri), "http") || text_equal(g_uri_get_scheme(uri), "https"));
}
