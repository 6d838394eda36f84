#include "server/server.h"

#include "base/error.h"
#include "base/log.h"
#include "base/log_queue.h"
#include "call/retry.h"
#include "call/this_node.h"
#include "catalog/databases.h"
#include "catalog/privilege/roles.h"
#include "config/settings.h"
#include "lock/waiters.h"
#include "server/cautions.h"
#include "server/gate.h"
#include "server/healer.h"
#include "server/http/http.h"
#include "server/janitor.h"
#include "server/listener.h"
#include "server/rest/rest_port.h"
#include "store/schema/founding.h"
#include "store/schema/schema.h"
#include "warehouse/warehouse.h"

#include <config.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { THREAD_STACK = 512 * 1024, MALLOC_ARENAS = 4, LARGE_ALLOCATION = 1024 * 1024 };

/* At a stop. It is shorter than an attempt to connect, so that silence is not taken for a refusal.
 */
enum { LONGEST_SILENCE_MILLISECONDS = 4000, SILENCE_CHECK_INTERVAL = 1000 };

/* Each arena but the first reserves address space in steps of 64 MB, used or not. Under a cap on
 * that space, this would come out of what the requests and replies have been promised. */
static int arena_count(void) {
  struct rlimit space;
  return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY ? 1 : MALLOC_ARENAS;
}

/* Fits the process for thousands of threads, and makes large buffers go back to the system. */
static void tune_process(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  mallopt(M_ARENA_MAX, arena_count());
  mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
  mallopt(M_TRIM_THRESHOLD, LARGE_ALLOCATION / 4);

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
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  return signals;
}

static gboolean open_gate(GError **error) {
  g_auto(GateFiles) files = {0};
  if (!gate_prepare(settings(), &files, error))
    return FALSE;
  gate_install(&files);
  return TRUE;
}

static gboolean ensure_roles(Db *db, GError **error) {
  if (!roles_ensure_defaults(db, error))
    return FALSE;
  return roles_ensure_admins(db, settings()->admin_role_users, error);
}

/* Nodes that start together race to do this, and the loser tries again. */
static gboolean add_first_rows(Db *db, gpointer unused, GError **error) {
  if (!database_ensure_default(db, error)) {
    g_prefix_error(error, "cannot create the default database (see --warehouse): ");
    return FALSE;
  }
  if (!ensure_roles(db, error)) {
    g_prefix_error(error, "cannot create the default roles: ");
    return FALSE;
  }
  return TRUE;
}

static DbPool *open_store(GError **error) {
  g_autoptr(DbPool) pool = db_pool_open(settings()->store_url, TRUE, error);
  if (pool == NULL)
    return NULL;
  /* An empty database on a server may be a mistyped name, so only an embedded one is laid out
   * unasked. */
  if (db_pool_is_embedded(pool) && !founding_init_if_empty(pool, error))
    return NULL;
  if (!schema_prepare(pool, error))
    return NULL;
  if (!retry_run(pool, &(Retry){.attempt = add_first_rows}, error))
    return NULL;
  log_info(PACKAGE_STRING ": store %s, layout %s, warehouse %s", db_pool_description(pool),
           db_layout_version(db_pool_layout(pool)), settings()->warehouse_root);
  warehouse_warn_of_unreachable_roots();
  return g_steal_pointer(&pool);
}

/* systemd's watchdog is fed whatever the database does, since a restart would not mend that. */
static void await_stop(const sigset_t *signals, Reloader *reloader) {
  uint64_t watchdog = 0;
  gint64 period = sd_watchdog_enabled(0, &watchdog) > 0 ? (gint64)watchdog / 3 : G_TIME_SPAN_HOUR;
  const struct timespec timeout = {period / G_USEC_PER_SEC, period % G_USEC_PER_SEC * 1000};
  for (int received = 0; received != SIGTERM && received != SIGINT;) {
    received = sigtimedwait(signals, NULL, &timeout);
    if (received == SIGHUP)
      reloader_request(reloader);
    if (watchdog > 0)
      sd_notify(0, "WATCHDOG=1");
  }
}

/* The threads that wait for the database cannot be woken. Ending without them is as safe as a
 * crash: the database rolls back, and another node or the next start finishes the file work. */
static void abandon_calls(void) {
  log_warning("stopped without finishing: the database does not answer");
  log_queue_flush();
  _exit(EXIT_SUCCESS);
}

static gint64 abandon_if_silent(gpointer watch) {
  g_autoptr(GError) error = NULL;
  if (!store_watch_check(watch, wire_deadline(LONGEST_SILENCE_MILLISECONDS), &error) &&
      error_is(error, ERROR_LIMIT))
    abandon_calls();
  return SILENCE_CHECK_INTERVAL;
}

gboolean server_run(SettingsLoader load, GError **error) {
  tune_process();
  sigset_t signals = block_signals();
  g_autoptr(DbPool) pool = open_gate(error) ? open_store(error) : NULL;
  g_autofree char *address = NULL;
  int descriptor =
      pool != NULL ? listener_bind(settings()->listen, "--listen or server.listen", &address, error)
                   : -1;
  if (descriptor < 0 || !reloader_check_upstream(settings()->upstream_url, address, error))
    return FALSE;
  g_autoptr(StoreWatch) watch = store_watch_start(pool, error);
  if (watch == NULL)
    return FALSE;
  this_node_listens(PORT_THRIFT, address);
  Service service = {.pool = pool, .start_time = g_get_real_time() / G_USEC_PER_SEC};
  g_autoptr(HttpServer) http = NULL;
  if (settings()->http_listen != NULL &&
      (http = http_start(&service, watch, settings()->http_listen, error)) == NULL)
    return FALSE;

  caution_of_open_doors(address);
  caution_of_policy();
  g_autoptr(Janitor) janitor = janitor_start(pool, error);
  if (janitor == NULL)
    return FALSE;
  g_autoptr(Periodic) healer = healer_start(pool, error);
  if (healer == NULL)
    return FALSE;
  if (!waiters_start(pool, error))
    return FALSE;
  g_autoptr(RestPort) rest = NULL;
  if (settings()->rest_listen != NULL &&
      (rest = rest_port_start(&service, settings()->rest_listen, error)) == NULL) {
    waiters_stop();
    return FALSE;
  }
  Presence *presence = presence_start(pool);
  Listener *listener = listener_start(&service, descriptor);
  log_announce("listening on %s", address);
  sd_notifyf(0, "READY=1\nSTATUS=Listening on %s", address);

  Reloader *reloader = reloader_start(load, pool, watch, presence, address);
  await_stop(&signals, reloader);
  sd_notify(0, "STOPPING=1");
  log_info("stopping: finishing the calls in progress");
  g_autoptr(Periodic) guard =
      periodic_start("stop guard", SILENCE_CHECK_INTERVAL, abandon_if_silent, watch, NULL);
  warehouse_stop_waiting();
  listener_stop(listener);
  waiters_stop();
  g_clear_pointer(&rest, rest_port_stop);
  listener_free(listener);
  g_clear_pointer(&janitor, janitor_stop);
  g_clear_pointer(&healer, periodic_stop);
  reloader_stop(reloader);
  if (!presence_stop(presence))
    abandon_calls();
  g_clear_pointer(&http, http_stop);
  g_clear_pointer(&guard, periodic_stop);
  if (!store_watch_halt(watch, wire_deadline(LONGEST_SILENCE_MILLISECONDS)))
    abandon_calls();
  log_info("stopped");
  return TRUE;
}
