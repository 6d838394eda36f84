#include "db/postgres/postgres_connect.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "db/driver.h"
#include "db/postgres/postgres_failure.h"

static char *join_from(const GPtrArray *items, guint first) {
  GString *list = g_string_new(NULL);
  for (guint index = 0; index < items->len; index++)
    g_string_append_printf(list, "%s%s", index > 0 ? "," : "",
                           (char *)items->pdata[(first + index) % items->len]);
  return g_string_free(list, FALSE);
}

/* It is tried first, so the process stays with it for as long as it takes connections. */
static int *last_good_host(const PostgresUrl *url) {
  static GMutex mutex;
  static GHashTable *by_hosts;
  g_autofree char *hosts = join_from(url->hosts, 0);
  g_autofree char *ports = join_from(url->ports, 0);
  g_autofree char *key = g_strjoin(" ", hosts, ports, NULL);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  if (by_hosts == NULL)
    by_hosts = g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(by_hosts, key))
    g_hash_table_insert(by_hosts, g_strdup(key), g_new0(int, 1));
  return g_hash_table_lookup(by_hosts, key);
}

static int host_reached(const PostgresUrl *url, const PGconn *handle, int otherwise) {
  for (guint index = 0; index < url->hosts->len; index++)
    if (text_equal(url->hosts->pdata[index], PQhost(handle)) &&
        text_equal(url->ports->pdata[index], PQport(handle)))
      return (int)index;
  return otherwise;
}

gboolean postgres_host_was_left(PostgresHost host) {
  return host.place != g_atomic_int_get(host.last_good);
}

static void set_unless_given(GHashTable *options, const char *name, const char *value) {
  if (value != NULL && !g_hash_table_contains(options, name))
    text_map_set(options, name, value);
}

/* The stricter of sslmode and store.tls counts. With neither, a service's file may have a mode.
 * libpq refuses one that is not here. */
static void set_tls_options(GHashTable *options) {
  static const char *const modes[] = {[TLS_OFF] = "disable",
                                      [TLS_PREFERRED] = "prefer",
                                      [TLS_REQUIRED] = "require",
                                      [TLS_VERIFY_CA] = "verify-ca",
                                      [TLS_VERIFY_IDENTITY] = "verify-full"};
  const Settings *chosen = settings();
  const char *asked = text_or(text_map_get(options, "sslmode"), g_getenv("PGSSLMODE"));
  const gboolean has_service =
      text_or(text_map_get(options, "service"), g_getenv("PGSERVICE")) != NULL;
  const char *given = text_or(asked, modes[TLS_OFF]);
  for (gint64 weaker = 0; weaker <= chosen->store_tls; weaker++)
    if (text_equal(given, modes[weaker]) || (weaker > TLS_OFF && text_equal(given, "allow")))
      given = modes[chosen->store_tls];
  if (g_str_has_prefix(given, "verify"))
    set_unless_given(options, "sslrootcert", text_or(chosen->store_tls_ca, DB_SYSTEM_AUTHORITIES));
  set_unless_given(options, "sslcert", chosen->store_tls_certificate);
  set_unless_given(options, "sslkey", chosen->store_tls_key);
  if (asked != NULL || chosen->store_tls != TLS_OFF || !has_service)
    text_map_set(options, "sslmode", given);
  /* It would take the place of TLS whenever the process has a Kerberos ticket. */
  set_unless_given(options, "gssencmode", "disable");
}

static void copy_option(gpointer name, gpointer value, gpointer options) {
  text_map_set(options, name, value);
}

static GHashTable *options_for(const PostgresUrl *url, guint first) {
  GHashTable *options = text_map_new();
  g_hash_table_foreach(url->options, copy_option, options);
  g_autofree char *hosts = join_from(url->hosts, first);
  g_autofree char *ports = join_from(url->ports, first);
  g_autofree char *seconds =
      g_strdup_printf("%d", (int)CLAMP((settings()->store_timeout + 999) / 1000, 2, 5));
  set_unless_given(options, "host", hosts);
  set_unless_given(options, "port", ports);
  set_unless_given(options, "dbname", url->database);
  set_unless_given(options, "user", text_or(url->user, settings()->store_user));
  set_unless_given(options, "password", text_or(url->password, settings()->store_password));
  text_map_set(options, "client_encoding", "UTF8");
  set_unless_given(options, "connect_timeout", seconds);
  set_unless_given(options, "application_name", "icelatch");
  if (strchr(text_map_get(options, "host"), ',') != NULL)
    set_unless_given(options, "target_session_attrs", "read-write");
  set_tls_options(options);
  return options;
}

/* libpq would print it. */
static void ignore_notice(void *unused, const char *notice) {
}

PGconn *postgres_connect(const PostgresUrl *url, PostgresHost *host, GError **error) {
  host->last_good = last_good_host(url);
  const int first = g_atomic_int_get(host->last_good);
  g_autoptr(GHashTable) options = options_for(url, first);
  guint count = 0;
  g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(options, &count);
  g_autofree const char **values = g_new0(const char *, count + 1);
  for (guint index = 0; index < count; index++)
    values[index] = text_map_get(options, names[index]);
  PGconn *handle = PQconnectdbParams(names, values, FALSE);
  if (PQstatus(handle) == CONNECTION_OK && PQsetnonblocking(handle, TRUE) == 0 &&
      PQenterPipelineMode(handle)) {
    PQsetNoticeProcessor(handle, ignore_notice, NULL);
    host->place = host_reached(url, handle, first);
    /* A slow attempt must not undo the choice of one that began after it. */
    if (host->place != first &&
        g_atomic_int_compare_and_exchange(host->last_good, first, host->place))
      log_info("the database is now the one at %s, port %s", PQhost(handle), PQport(handle));
    return handle;
  }
  g_autofree char *message = postgres_one_line(PQerrorMessage(handle));
  PQfinish(handle);
  return fail_null(error, ERROR_STORE, "PostgreSQL: %s", message);
}
