#include "db/pool.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "config/settings.h"
#include "db/pool_private.h"
#include "db/shares.h"

struct DbPool {
  const DbDriver *driver;
  char *url;
  char *password;
  char *description;
  gboolean may_create;
  DbLayout *layout;
  /* Calls in progress may still read a layout that was replaced. */
  GPtrArray *all_layouts;
  DbIdBlocks *id_blocks;
  void (*report_miss)(gpointer data);
  gpointer report_data;

  GMutex pool_mutex;
  GQueue idle;
  GQueue waiters;
  guint in_use;
  guint generation;
  gboolean has_pooler;
  /* Monotonic. */
  gint64 crowded_until;
};

/* The database closes a connection that is silent for store.timeout. And firewalls forget idle ones
 * without a word, after which the next statement hangs. */
static gboolean is_too_old(const DbConnection *connection) {
  return g_get_monotonic_time() - connection->idle_since >
         MIN(settings()->store_timeout * 1000 / 2, 4 * G_TIME_SPAN_MINUTE);
}

typedef struct {
  GCond admitted;
  gboolean is_admitted;
} Waiter;

static void disconnect_all(GQueue *connections) {
  while (!g_queue_is_empty(connections))
    db_connection_close(g_queue_pop_head(connections));
}

/* A place is handed straight to the longest waiter, so that newcomers cannot starve it. */
static void give_up_place(DbPool *self) {
  Waiter *next = self->in_use <= settings()->pool_size ? g_queue_pop_head(&self->waiters) : NULL;
  if (next == NULL) {
    self->in_use--;
    return;
  }
  next->is_admitted = TRUE;
  g_cond_signal(&next->admitted);
}

static gboolean take_place(DbPool *self, gboolean urgent, GError **error) {
  if (urgent || self->in_use < settings()->pool_size) {
    self->in_use++;
    return TRUE;
  }
  gint64 deadline = g_get_monotonic_time() + settings()->store_timeout * 1000;
  Waiter waiter = {0};
  g_cond_init(&waiter.admitted);
  g_queue_push_tail(&self->waiters, &waiter);
  while (!waiter.is_admitted && g_cond_wait_until(&waiter.admitted, &self->pool_mutex, deadline))
    continue;
  g_cond_clear(&waiter.admitted);
  if (waiter.is_admitted)
    return TRUE;
  g_queue_remove(&self->waiters, &waiter);
  return fail(error, ERROR_STORE,
              "No connection to the database came free in time (store.pool-size, store.timeout)");
}

static DbConnection *open_connection(DbPool *self, guint generation, GError **error) {
  const DbAddress address = {self->url, self->password, self->may_create};
  DbConnection *connection = db_connection_open(self->driver, &address, error);
  if (connection == NULL) {
    g_prefix_error(error, "Cannot connect to the database %s: ", self->description);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->pool_mutex);
    give_up_place(self);
    return NULL;
  }
  connection->generation = generation;
  g_atomic_int_set(&self->has_pooler, connection->has_pooler);
  return connection;
}

DbConnection *db_pool_acquire(DbPool *self, gboolean urgent, GError **error) {
  g_mutex_lock(&self->pool_mutex);
  gboolean admitted = take_place(self, urgent, error);
  DbConnection *connection = admitted ? g_queue_pop_head(&self->idle) : NULL;
  const guint generation = self->generation;
  g_mutex_unlock(&self->pool_mutex);
  if (connection != NULL && (is_too_old(connection) || connection->generation != generation)) {
    db_connection_close(connection);
    connection = NULL;
  }
  return admitted && connection == NULL ? open_connection(self, generation, error) : connection;
}

void db_pool_set_aside(DbPool *self, DbConnection *connection) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->pool_mutex);
  if (!connection->is_aside)
    give_up_place(self);
  connection->is_aside = TRUE;
}

/* Each of these may mean that the database was restored, or that another has taken over. */
static void learn_from_failures(DbPool *self, DbConnection *connection) {
  const DbFailure failure = connection->last_failure;
  connection->last_failure = DB_FAILURE_OTHER;
  if (connection->broken || failure == DB_FAILURE_EXISTS || failure == DB_FAILURE_MISSING)
    db_id_blocks_forget(self->id_blocks);
  if (failure == DB_FAILURE_MISSING && self->report_miss != NULL)
    self->report_miss(self->report_data);
}

void db_pool_report_misses(DbPool *self, void (*report)(gpointer data), gpointer data) {
  self->report_miss = report;
  self->report_data = data;
}

void db_pool_release(DbPool *self, DbConnection *connection) {
  learn_from_failures(self, connection);
  if (connection->is_aside) {
    db_connection_close(connection);
    return;
  }
  GQueue suspect = G_QUEUE_INIT;
  connection->idle_since = g_get_monotonic_time();
  g_mutex_lock(&self->pool_mutex);
  g_queue_push_head(&self->idle, connection);
  /* What broke one connection, such as a restart, has most likely broken the idle ones too. */
  if (connection->broken) {
    suspect = self->idle;
    g_queue_init(&self->idle);
  }
  give_up_place(self);
  g_mutex_unlock(&self->pool_mutex);
  disconnect_all(&suspect);
}

void db_pool_close_idle(DbPool *self) {
  GQueue old = G_QUEUE_INIT;
  g_mutex_lock(&self->pool_mutex);
  while (self->idle.length > 0 && is_too_old(g_queue_peek_tail(&self->idle)))
    g_queue_push_head(&old, g_queue_pop_tail(&self->idle));
  g_mutex_unlock(&self->pool_mutex);
  disconnect_all(&old);
}

void db_pool_renew_connections(DbPool *self) {
  g_mutex_lock(&self->pool_mutex);
  GQueue old = self->idle;
  g_queue_init(&self->idle);
  self->generation++;
  g_mutex_unlock(&self->pool_mutex);
  disconnect_all(&old);
}

DbPoolState db_pool_state(DbPool *self) {
  const guint held_back = db_places_awaited();
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->pool_mutex);
  return (DbPoolState){self->in_use + self->idle.length, self->in_use,
                       self->waiters.length + held_back};
}

static const DbDriver *driver_for(const char *url) {
  const DbDriver *const drivers[] = {&db_mysql_driver, &db_postgres_driver, &db_sqlite_driver};
  g_autofree char *scheme = strchr(url, ':') != NULL ? g_strndup(url, strcspn(url, ":")) : NULL;
  for (guint index = 0; scheme != NULL && index < G_N_ELEMENTS(drivers); index++)
    if (text_equal(scheme, drivers[index]->scheme) ||
        text_equal(scheme, drivers[index]->other_scheme))
      return drivers[index];
  return NULL;
}

static DbRows *query_at_once(DbPool *self, const char *sql, GError **error) {
  DbConnection *connection = db_pool_acquire(self, TRUE, error);
  if (connection == NULL)
    return NULL;
  DbRows *rows = NULL;
  const gboolean done = db_connection_run_native(connection, sql, &rows, error);
  db_pool_release(self, connection);
  return done ? rows : NULL;
}

char *db_pool_read_mark(DbPool *self, GError **error) {
  g_autoptr(DbRows) rows = query_at_once(self, self->driver->dialect->mark_query, error);
  if (rows == NULL)
    return NULL;
  GString *mark = g_string_new(NULL);
  while (db_next(rows))
    g_string_append_printf(mark, "%s\n", text_or(db_text(rows, 0), ""));
  return g_string_free(mark, FALSE);
}

DbRows *db_pool_read_faults(DbPool *self, GError **error) {
  const char *query = self->driver->dialect->fault_query;
  return query != NULL ? query_at_once(self, query, error) : db_rows_new(1);
}

DbRows *db_pool_read_advice(DbPool *self, GError **error) {
  const char *query = self->driver->dialect->advice_query;
  return query != NULL ? query_at_once(self, query, error) : db_rows_new(3);
}

const char *db_pool_hint_for_no_tables(const DbPool *self) {
  return text_or(self->driver->dialect->hint_for_no_tables, "");
}

DbLayout *db_pool_read_layout(DbPool *self, GError **error) {
  g_autoptr(DbRows) columns = query_at_once(self, self->driver->dialect->columns_query, error);
  return columns != NULL ? db_layout_new(columns) : NULL;
}

void db_pool_install_layout(DbPool *self, DbLayout *layout) {
  if (self->layout != NULL && db_layout_equal(self->layout, layout)) {
    db_layout_free(layout);
    return;
  }
  g_ptr_array_add(self->all_layouts, layout);
  g_atomic_pointer_set(&self->layout, layout);
  /* Their statements were prepared for the old layout. */
  db_pool_renew_connections(self);
}

gboolean db_pool_refresh_layout(DbPool *self, GError **error) {
  DbLayout *layout = db_pool_read_layout(self, error);
  if (layout != NULL)
    db_pool_install_layout(self, layout);
  return layout != NULL;
}

static DbPool *pool_new(const DbAddress *address, GError **error) {
  const DbDriver *driver = driver_for(address->url);
  if (driver == NULL)
    return fail_null(error, ERROR_USAGE,
                     "a store's URL must be sqlite:PATH or "
                     "mysql://USER:PASSWORD@HOST:PORT/DATABASE, or the same with postgresql://");
  g_autoptr(DbPool) self = g_new0(DbPool, 1);
  self->driver = driver;
  self->url = g_strdup(address->url);
  self->password = g_strdup(address->password);
  self->may_create = address->may_create;
  self->all_layouts = g_ptr_array_new_with_free_func((GDestroyNotify)db_layout_free);
  self->id_blocks = db_id_blocks_new();
  g_mutex_init(&self->pool_mutex);
  self->description = driver->describe(address->url, error);
  return self->description != NULL ? g_steal_pointer(&self) : NULL;
}

DbPool *db_pool_open_at(const DbAddress *address, DbAbsence absence, GError **error) {
  g_autoptr(DbPool) self = pool_new(address, error);
  if (self == NULL)
    return NULL;
  g_autoptr(GError) failure = NULL;
  if (absence == DB_CREATE_IF_ABSENT && !self->driver->create(address, &failure))
    return fail_null(error, ERROR_STORE, "%s does not exist, and cannot be created: %s",
                     self->description, failure->message);
  return db_pool_refresh_layout(self, error) ? g_steal_pointer(&self) : NULL;
}

DbPool *db_pool_open(const char *url, gboolean may_create, GError **error) {
  g_autoptr(GError) failure = NULL;
  DbPool *self = db_pool_open_at(&(DbAddress){url, NULL, may_create}, DB_FAIL_IF_ABSENT, &failure);
  if (error_is(failure, ERROR_USAGE))
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "--store or store.url: ");
  else if (self == NULL)
    error_set(error, ERROR_STORE, "%s. Check the database, and --store or store.url",
              failure->message);
  return self;
}

void db_pool_free(DbPool *self) {
  disconnect_all(&self->idle);
  g_ptr_array_unref(self->all_layouts);
  db_id_blocks_free(self->id_blocks);
  g_mutex_clear(&self->pool_mutex);
  g_free(self->url);
  g_free(self->password);
  g_free(self->description);
  g_free(self);
}

const DbDriver *db_pool_driver(const DbPool *self) {
  return self->driver;
}

DbIdBlocks *db_pool_id_blocks(DbPool *self) {
  return self->id_blocks;
}

const char *db_pool_description(const DbPool *self) {
  return self->description;
}

gboolean db_pool_is_embedded(const DbPool *self) {
  return self->driver->single_writer;
}

const DbLayout *db_pool_layout(const DbPool *self) {
  return g_atomic_pointer_get(&self->layout);
}

gboolean db_pool_has_pooler(const DbPool *self) {
  return g_atomic_int_get(&self->has_pooler);
}

gboolean db_pool_is_crowded(DbPool *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->pool_mutex);
  return g_get_monotonic_time() < self->crowded_until;
}

void db_pool_note_crowding(DbPool *self) {
  if (!db_pool_is_crowded(self))
    log_warning("the database's pooler had no connection to spare, so for a minute creates take "
                "turns. Give it more than store.pool-size for each node");
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->pool_mutex);
  self->crowded_until = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
}
