#include "auth/bearer/key_cache.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

enum {
  /* Anybody can send a token that names an unknown key, and the issuer must not feel that. */
  SHORTEST_GAP = G_TIME_SPAN_SECOND,
  GAP_AFTER_FAILURE = 10 * G_TIME_SPAN_SECOND,
  LONGEST_GAP_SECONDS = 300,
  LONGEST_READING = 5 * G_TIME_SPAN_SECOND,
};

/* Its owner and its thread each hold a reference. Times are readings of g_get_monotonic_time(). */
struct KeyCache {
  KeySource source;
  GMutex mutex;
  GCond changed;
  KeySet *keys;
  gboolean has_thread;
  gboolean is_retired;
  gint64 due;
  gint64 not_before;
  guint64 readings_begun;
  guint64 readings_ended;
  gboolean has_failed;
};

static void cache_clear(gpointer cache) {
  KeyCache *self = cache;
  key_source_clear(&self->source);
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->changed);
  g_clear_pointer(&self->keys, key_set_unref);
}

void key_cache_free(KeyCache *self) {
  g_mutex_lock(&self->mutex);
  self->is_retired = TRUE;
  g_cond_broadcast(&self->changed);
  g_mutex_unlock(&self->mutex);
  g_atomic_rc_box_release_full(self, cache_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeyCache, key_cache_free)

static gboolean load_file(KeyCache *self, GError **error) {
  g_autoptr(GError) failure = NULL;
  self->keys = key_source_read(&self->source, 0, &(gint64){0}, &failure);
  if (self->keys == NULL)
    return fail(error, ERROR_USAGE, "cannot read oidc.keys: %s", failure->message);
  return !key_set_is_empty(self->keys) ||
         fail(error, ERROR_USAGE, "oidc.keys %s needs " KEY_SET_NEEDS, self->source.keys);
}

KeyCache *key_cache_new(const Settings *chosen, GError **error) {
  g_autoptr(KeyCache) self = g_atomic_rc_box_new0(KeyCache);
  g_mutex_init(&self->mutex);
  g_cond_init(&self->changed);
  if (!key_source_init(&self->source, chosen, error) ||
      (key_source_is_file(&self->source) && !load_file(self, error)))
    return NULL;
  return g_steal_pointer(&self);
}

static void take_keys(KeyCache *self, KeySet *keys, gint64 max_age) {
  if (key_set_is_empty(keys) && (self->keys == NULL || !key_set_is_empty(self->keys)))
    log_warning("the issuer's tokens are all refused, since it lacks " KEY_SET_NEEDS);
  else if (self->keys == NULL || self->has_failed)
    log_info("read the keys of %s", self->source.issuer);
  self->has_failed = FALSE;
  g_clear_pointer(&self->keys, key_set_unref);
  self->keys = key_set_ref(keys);
  const gint64 gap = max_age > 0 ? MIN(max_age, LONGEST_GAP_SECONDS) : LONGEST_GAP_SECONDS;
  self->due = MIN(self->due, g_get_monotonic_time() + gap * G_TIME_SPAN_SECOND);
}

static void take_failure(KeyCache *self, const GError *failure) {
  if (!self->has_failed)
    log_warning("the issuer's keys cannot be read, so %s: %s",
                self->keys != NULL ? "the last ones stand" : "its tokens cannot be checked yet",
                failure->message);
  self->has_failed = TRUE;
  self->due = MIN(self->due, g_get_monotonic_time() + GAP_AFTER_FAILURE);
}

/* The mutex is let go meanwhile, and a caller may ask for the next reading. */
static void read_keys(KeyCache *self) {
  const gint64 start = g_get_monotonic_time();
  self->due = G_MAXINT64;
  self->not_before = start + SHORTEST_GAP;
  self->readings_begun++;
  g_mutex_unlock(&self->mutex);
  g_autoptr(GError) failure = NULL;
  gint64 max_age = 0;
  g_autoptr(KeySet) keys =
      key_source_read(&self->source, start + LONGEST_READING, &max_age, &failure);
  g_mutex_lock(&self->mutex);
  if (keys != NULL)
    take_keys(self, keys, max_age);
  else
    take_failure(self, failure);
  self->readings_ended++;
  g_cond_broadcast(&self->changed);
}

static gpointer keep_fresh(gpointer cache) {
  KeyCache *self = cache;
  g_mutex_lock(&self->mutex);
  while (!self->is_retired) {
    const gint64 next = MAX(self->due, self->not_before);
    if (g_get_monotonic_time() >= next)
      read_keys(self);
    else
      g_cond_wait_until(&self->changed, &self->mutex, next);
  }
  g_mutex_unlock(&self->mutex);
  g_atomic_rc_box_release_full(self, cache_clear);
  return NULL;
}

static void ask_for_reading(KeyCache *self) {
  if (self->due != 0)
    g_cond_broadcast(&self->changed);
  self->due = 0;
  GThread *thread = self->has_thread ? NULL : g_thread_try_new("issuer", keep_fresh, self, NULL);
  if (thread == NULL)
    return;
  /* The thread cannot end before this, since the mutex is held. */
  g_atomic_rc_box_acquire(self);
  self->has_thread = TRUE;
  g_thread_unref(thread);
}

KeySet *key_cache_get(KeyCache *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  return self->keys != NULL ? key_set_ref(self->keys) : NULL;
}

void key_cache_start(KeyCache *self, KeyCache *previous) {
  const gboolean is_same = previous != NULL &&
                           text_equal(previous->source.issuer, self->source.issuer) &&
                           text_equal(previous->source.keys, self->source.keys);
  g_autoptr(KeySet) inherited = is_same ? key_cache_get(previous) : NULL;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  if (self->keys == NULL)
    self->keys = g_steal_pointer(&inherited);
  ask_for_reading(self);
}

KeySet *key_cache_renew(KeyCache *self, GError **error) {
  const gint64 deadline = g_get_monotonic_time() + SHORTEST_GAP + LONGEST_READING;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  const guint64 wanted = self->readings_begun + 1;
  ask_for_reading(self);
  while (self->readings_ended < wanted && g_cond_wait_until(&self->changed, &self->mutex, deadline))
    continue;
  /* The caller has proved nothing yet, so only the log says why. */
  if (self->readings_ended < wanted || self->has_failed)
    return fail_null(error, ERROR_STORAGE, "The server cannot get the issuer's keys just now");
  return key_set_ref(self->keys);
}
