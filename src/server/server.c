#include "server/server.h"

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "catalog/databases.h"
#include "catalog/roles.h"
#include "db/schema.h"
#include "lock/waiters.h"
#include "server/janitor.h"
#include "server/listener.h"
#include "wire/client.h"

#include <config.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREAD_STACK = 512 * 1024, MALLOC_ARENAS = 4, LARGE_ALLOCATION = 1024 * 1024 };

/* Fits the process for thousands of threads, and makes large buffers go back to the system. */
static void tune_process(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  mallopt(M_ARENA_MAX, MALLOC_ARENAS);
  mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
  mallopt(M_TRIM_THRESHOLD, 2 * LARGE_ALLOCATION);

  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

/* Before any thread starts, so that only the main one ever takes them. */
static sigset_t block_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  (void)signal(SIGPIPE, SIG_IGN);
  return signals;
}

/* Nodes that start together race to do this, and the loser tries again. */
static gboolean add_first_rows(Store *store, GError **error) {
  gint64 started = g_get_monotonic_time();
  for (guint attempts = 1;; attempts++) {
    g_autoptr(Db) db = db_new(store);
    gboolean has_database = database_ensure_default(db, error);
    if (has_database && roles_ensure_defaults(db, error) &&
        roles_ensure_admins(db, settings()->admin_role_users, error))
      return TRUE;
    if (!db_should_retry(*error, attempts, started)) {
      g_prefix_error(error, "cannot create the default %s: ",
                     has_database ? "roles" : "database (see --warehouse)");
      return FALSE;
    }
    g_clear_error(error);
  }
}

static Store *open_store(GError **error) {
  g_autoptr(Store) store = store_open(settings()->store_url, TRUE, error);
  if (store == NULL)
    return NULL;
  /* An empty MySQL database may be a mistyped name, so only an embedded one is laid out unasked. */
  gboolean is_new = store_is_embedded(store) && !schema_has_hive_tables(store);
  if (!(is_new ? schema_init(store, "4.0", error) : schema_prepare(store, error)) ||
      !add_first_rows(store, error))
    return NULL;
  log_info(PACKAGE_STRING ": store %s, layout %s, warehouse %s", store_description(store),
           db_layout_version(store_layout(store)), settings()->warehouse_root);
  return g_steal_pointer(&store);
}

/* A node that forwarded to itself would do so without end. */
static gboolean check_upstream(const char *own_address, GError **error) {
  g_autofree char *host = NULL;
  guint16 port = 0;
  if (settings()->upstream_url == NULL)
    return TRUE;
  if (!wire_parse_server(settings()->upstream_url, &host, &port, error)) {
    g_prefix_error(error, "--upstream: ");
    return FALSE;
  }
  const char *name = text_equal(host, "localhost") ? "127.0.0.1" : host;
  gboolean is_local = text_equal(name, "127.0.0.1") || text_equal(name, g_get_host_name());
  g_autofree char *address = g_strdup_printf(
      "%s:%u", is_local && g_str_has_prefix(own_address, "0.0.0.0:") ? "0.0.0.0" : name, port);
  return !text_equal(address, own_address) ||
         fail(error, ERROR_USAGE,
              "--upstream is this server's own address; it must be a stock metastore's");
}

gboolean server_run(GError **error) {
  tune_process();
  sigset_t signals = block_signals();
  g_autoptr(Store) store = open_store(error);
  g_autofree char *address = NULL;
  int descriptor = store != NULL ? listener_bind(settings()->listen, "--listen or server.listen",
                                                 &address, error)
                                 : -1;
  if (descriptor < 0 || !check_upstream(address, error))
    return FALSE;

  Service service = {.store = store, .start_time = g_get_real_time() / G_USEC_PER_SEC};
  waiters_start(store);
  Janitor *janitor = janitor_start(store);
  Listener *listener = listener_start(&service, descriptor);
  log_announce("listening on %s", address);

  int received = 0;
  sigwait(&signals, &received);
  log_info("stopping: finishing the calls in progress");
  listener_stop(listener);
  waiters_stop();
  listener_free(listener);
  janitor_stop(janitor);
  log_info("stopped");
  return TRUE;
}
