/* Tells ThreadSanitizer what GLib does. GLib is not instrumented and its locks are bare futexes, so
 * without this every guarded access would be reported, and no access to a container would be seen.
 *
 * sources.am has the linker send our calls to each function named in a WRAP here. */
#include <glib.h>
#include <pthread.h>

/* From sanitizer/tsan_interface.h, which a linter without the runtimes does not have. */
void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __tsan_read1(void *address);
void __tsan_write1(void *address);
void __tsan_mutex_destroy(void *address, unsigned flags);
void __tsan_mutex_pre_lock(void *address, unsigned flags);
void __tsan_mutex_post_lock(void *address, unsigned flags, int recursion);
int __tsan_mutex_pre_unlock(void *address, unsigned flags);
void __tsan_mutex_post_unlock(void *address, unsigned flags);
const char *__tsan_default_suppressions(void);

/* What these libraries copy, allocate and free is under locks of their own that cannot be seen.
 * GObject's also orders the filling of a class before its use. jansson's counts of references are
 * atomic, but for a first look at whether the value is one of its constants. */
const char *__tsan_default_suppressions(void) {
  return "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n"
         "called_from_lib:libgio-2.0.so\n"
         "called_from_lib:libjansson.so\n"
         "race:^json_incref$\n"
         "race:^json_decref$\n"
         "race:^hms_*_class_init$\n";
}

#define WRAP(name, Result, ...)                                                                    \
  Result __real_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__)

static void note_locked(GMutex *mutex) {
  __tsan_mutex_pre_lock(mutex, 0);
  __tsan_mutex_post_lock(mutex, 0, 0);
}

static void note_unlocking(GMutex *mutex) {
  __tsan_mutex_pre_unlock(mutex, 0);
  __tsan_mutex_post_unlock(mutex, 0);
}

WRAP(g_mutex_lock, void, GMutex *mutex) {
  __real_g_mutex_lock(mutex);
  note_locked(mutex);
}

WRAP(g_mutex_unlock, void, GMutex *mutex) {
  note_unlocking(mutex);
  __real_g_mutex_unlock(mutex);
}

WRAP(g_mutex_clear, void, GMutex *mutex) {
  __tsan_mutex_destroy(mutex, 0);
  __real_g_mutex_clear(mutex);
}

WRAP(g_cond_wait, void, GCond *condition, GMutex *mutex) {
  note_unlocking(mutex);
  __real_g_cond_wait(condition, mutex);
  note_locked(mutex);
}

WRAP(g_cond_wait_until, gboolean, GCond *condition, GMutex *mutex, gint64 deadline) {
  note_unlocking(mutex);
  const gboolean was_signalled = __real_g_cond_wait_until(condition, mutex, deadline);
  note_locked(mutex);
  return was_signalled;
}

typedef struct {
  GOnce *once;
  GThreadFunc function;
  gpointer argument;
} OnceCall;

/* Later callers only load the status, inline, and so acquire that address. */
static gpointer run_once(gpointer data) {
  const OnceCall *call = data;
  gpointer result = call->function(call->argument);
  __tsan_release((void *)&call->once->status);
  return result;
}

WRAP(g_once_impl, gpointer, GOnce *once, GThreadFunc function, gpointer argument) {
  gpointer result = __real_g_once_impl(once, run_once, &(OnceCall){once, function, argument});
  __tsan_acquire((void *)&once->status);
  return result;
}

WRAP(g_once_init_enter, gboolean, void *location) {
  const gboolean is_first = __real_g_once_init_enter(location);
  __tsan_acquire(location);
  return is_first;
}

WRAP(g_once_init_leave, void, void *location, gsize result) {
  __tsan_release(location);
  __real_g_once_init_leave(location, result);
}

WRAP(g_async_queue_push, void, GAsyncQueue *queue, gpointer item) {
  __tsan_release(queue);
  __real_g_async_queue_push(queue, item);
}

WRAP(g_async_queue_pop, gpointer, GAsyncQueue *queue) {
  gpointer item = __real_g_async_queue_pop(queue);
  __tsan_acquire(queue);
  return item;
}

WRAP(g_async_queue_timeout_pop, gpointer, GAsyncQueue *queue, guint64 timeout) {
  gpointer item = __real_g_async_queue_timeout_pop(queue, timeout);
  __tsan_acquire(queue);
  return item;
}

/* A push comes before its task, and a task before the pool's end. Tasks are not ordered among
 * themselves, so the two use different addresses. */
typedef struct {
  GFunc function;
  gpointer data;
  char pushed;
  char finished;
} PoolWork;

static void run_task(gpointer task, gpointer data) {
  PoolWork *work = data;
  __tsan_acquire(&work->pushed);
  work->function(task, work->data);
  __tsan_release(&work->finished);
}

WRAP(g_thread_pool_new, GThreadPool *, GFunc function, gpointer data, gint most_threads,
     gboolean is_exclusive, GError **error) {
  PoolWork *work = g_memdup2(&(PoolWork){.function = function, .data = data}, sizeof *work);
  return __real_g_thread_pool_new(run_task, work, most_threads, is_exclusive, error);
}

WRAP(g_thread_pool_push, gboolean, GThreadPool *pool, gpointer task, GError **error) {
  __tsan_release(&((PoolWork *)pool->user_data)->pushed);
  return __real_g_thread_pool_push(pool, task, error);
}

WRAP(g_thread_pool_free, void, GThreadPool *pool, gboolean is_immediate, gboolean waits) {
  PoolWork *work = pool->user_data;
  __real_g_thread_pool_free(pool, is_immediate, waits);
  if (waits) {
    __tsan_acquire(&work->finished);
    g_free(work);
  }
}

static _Thread_local GDestroyNotify box_clear;

static void clear_box(gpointer box) {
  __tsan_acquire(box);
  if (box_clear != NULL)
    box_clear(box);
}

WRAP(g_atomic_rc_box_release_full, void, gpointer box, GDestroyNotify clear) {
  __tsan_release(box);
  box_clear = clear;
  __real_g_atomic_rc_box_release_full(box, clear_box);
}

/* The first byte of a container stands for all of it. */
#define WRAP_USE(name, access, Result, parameters, ...)                                            \
  WRAP(name, Result, gpointer container, __VA_ARGS__) {                                            \
    __tsan_##access##1(container);                                                                 \
    return __real_##name parameters;                                                               \
  }

WRAP_USE(g_hash_table_lookup, read, gpointer, (container, key), gpointer key)
WRAP_USE(g_hash_table_contains, read, gboolean, (container, key), gpointer key)
WRAP_USE(g_hash_table_add, write, gboolean, (container, key), gpointer key)
WRAP_USE(g_hash_table_remove, write, gboolean, (container, key), gpointer key)
WRAP_USE(g_hash_table_insert, write, gboolean, (container, key, item), gpointer key, gpointer item)
WRAP_USE(g_hash_table_replace, write, gboolean, (container, key, item), gpointer key, gpointer item)
WRAP_USE(g_ptr_array_add, write, void, (container, item), gpointer item)
WRAP_USE(g_ptr_array_remove, write, gboolean, (container, item), gpointer item)
WRAP_USE(g_ptr_array_remove_fast, write, gboolean, (container, item), gpointer item)
WRAP_USE(g_queue_push_head, write, void, (container, item), gpointer item)
WRAP_USE(g_queue_push_tail, write, void, (container, item), gpointer item)
WRAP_USE(g_queue_remove, write, gboolean, (container, item), gpointer item)

WRAP(g_queue_pop_head, gpointer, GQueue *queue) {
  __tsan_write1(queue);
  return __real_g_queue_pop_head(queue);
}

/* ThreadSanitizer's own data for a thread does not fit in the server's small stacks. */
WRAP(pthread_setattr_default_np, int, const pthread_attr_t *attributes) {
  return 0;
}
