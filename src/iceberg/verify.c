#include "iceberg/verify.h"

#include "base/counters.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "iceberg/guard.h"
#include "iceberg/known_files.h"
#include "iceberg/metadata_file.h"
#include "warehouse/warehouse.h"

enum {
  PATIENCE = 1800 * G_TIME_SPAN_MILLISECOND,
  /* For a base that is read only after the pointer has used up that time. */
  GRACE = 100 * G_TIME_SPAN_MILLISECOND,
  /* Parsing is many times slower than following strings and brackets, which finds a cut. */
  PARSED_SIZE = 128 * 1024,
  /* Each is a thread that a hung mount may never give back. */
  MAX_OVERDUE_JOBS = 64,
  MAX_UUID_SHOWN = 64,
};

/* The reading of one file. It has a thread of its own, because no deadline can interrupt a hung
 * mount or resolver. The pointer and the base are read at once, so neither uses the other's time.
 */
typedef struct {
  char *location;
  gint64 deadline;
  gboolean wants_only_uuid;

  GMutex mutex;
  GCond finished;
  gboolean is_finished;
  gboolean is_overdue;
  char *uuid;
  GError *error;
} Job;

struct Verification {
  char *pointer;
  char *base;
  char *uuid;
  char *base_uuid;
  GError *error;
};

static gint overdue_jobs;

static void job_clear(gpointer data) {
  Job *self = data;
  g_free(self->location);
  g_mutex_clear(&self->mutex);
  g_cond_clear(&self->finished);
  g_free(self->uuid);
  g_clear_error(&self->error);
}

static void job_release(Job *self) {
  g_atomic_rc_box_release_full(self, job_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_release)

static gboolean job_take_uuid(const char *uuid, gpointer data) {
  Job *self = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  self->uuid = text_is_empty(uuid) ? NULL : g_strdup(uuid);
  return !self->wants_only_uuid;
}

static void job_run(gpointer data, gpointer unused G_GNUC_UNUSED) {
  g_autoptr(Job) self = data;
  const MetadataPass pass = {self->deadline, self->wants_only_uuid ? 0 : PARSED_SIZE, NULL,
                             job_take_uuid, self};
  GError *error = NULL;
  json_decref(metadata_file_scan(self->location, &pass, &error));

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  self->error = error;
  self->is_finished = TRUE;
  if (self->is_overdue)
    g_atomic_int_add(&overdue_jobs, -1);
  g_cond_signal(&self->finished);
}

static gpointer pool_new(gpointer unused G_GNUC_UNUSED) {
  return g_thread_pool_new(job_run, NULL, -1, FALSE, NULL);
}

static Job *job_start(const char *location, gint64 deadline, gboolean wants_only_uuid) {
  static GOnce pool = G_ONCE_INIT;
  Job *self = g_atomic_rc_box_new0(Job);
  self->location = g_strdup(location);
  self->deadline = deadline;
  self->wants_only_uuid = wants_only_uuid;
  g_mutex_init(&self->mutex);
  g_cond_init(&self->finished);
  /* If no thread can be made, the job stays queued and is waited for like any slow one. */
  g_thread_pool_push(g_once(&pool, pool_new, NULL), g_atomic_rc_box_acquire(self), NULL);
  return self;
}

/* Returns the UUID if one has been seen by `deadline`, even if the job has failed or goes on. */
static char *job_await(Job *self, gint64 deadline, GError **error) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
  while (!self->is_finished && !self->is_overdue)
    self->is_overdue =
        !g_cond_wait_until(&self->finished, &self->mutex, deadline) && !self->is_finished;
  if (self->is_overdue) {
    g_atomic_int_inc(&overdue_jobs);
    error_set(error, ERROR_STORAGE, "reading it took too long");
  } else if (self->error != NULL) {
    g_propagate_error(error, g_steal_pointer(&self->error));
  }
  return g_steal_pointer(&self->uuid);
}

static gboolean is_certainly_bad(const Verification *self) {
  return error_is(self->error, ERROR_FILE_MISSING) || error_is(self->error, ERROR_DAMAGED);
}

static void read_files(Verification *self) {
  const gint64 deadline = g_get_monotonic_time() + PATIENCE;
  const gboolean compares = !text_is_empty(self->base) &&
                            !pointers_equal(self->pointer, self->base) &&
                            warehouse_may_reach(self->base);
  g_autofree char *known = compares ? known_files_uuid(self->base) : NULL;
  g_autoptr(Job) job = job_start(self->pointer, deadline, FALSE);
  g_autoptr(Job) base_job =
      compares && known == NULL ? job_start(self->base, deadline, TRUE) : NULL;
  self->uuid = job_await(job, deadline, &self->error);
  if (known != NULL && self->uuid != NULL && !text_equal_caseless(known, self->uuid))
    base_job = job_start(self->base, deadline + GRACE, TRUE);
  if (base_job != NULL)
    self->base_uuid = job_await(base_job, is_certainly_bad(self) ? 0 : base_job->deadline, NULL);
  if (self->error == NULL && self->uuid != NULL)
    known_files_add(self->pointer, self->uuid);
}

Verification *verification_run(const char *pointer, const char *base) {
  if (text_is_empty(pointer))
    return NULL;
  Verification *self = g_new0(Verification, 1);
  self->pointer = g_strdup(pointer);
  self->base = g_strdup(base);
  if (!warehouse_may_reach(pointer))
    error_set(&self->error, ERROR_OUT_OF_REACH, "it is out of icelatch's reach");
  else if (g_atomic_int_get(&overdue_jobs) >= MAX_OVERDUE_JOBS)
    error_set(&self->error, ERROR_STORAGE, "too many earlier reads are still hanging");
  else
    read_files(self);
  return self;
}

void verification_free(Verification *self) {
  if (self == NULL)
    return;
  g_free(self->pointer);
  g_free(self->base);
  g_free(self->uuid);
  g_free(self->base_uuid);
  g_clear_error(&self->error);
  g_free(self);
}

/* A file's own text must not put words into a refusal, since clients act on its words. */
static char *uuid_shown(const char *uuid) {
  return g_strcanon(g_strndup(uuid, MAX_UUID_SHOWN), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-",
                    '?');
}

const char *verification_new_uuid(const Verification *self) {
  return self != NULL && !is_certainly_bad(self) && self->uuid != NULL && self->base_uuid != NULL &&
                 !text_equal_caseless(self->uuid, self->base_uuid)
             ? self->uuid
             : NULL;
}

char *verification_read_uuid(const char *pointer, gint64 deadline) {
  char *known = known_files_uuid(pointer);
  if (known != NULL || !warehouse_may_reach(pointer) || g_get_monotonic_time() > deadline ||
      g_atomic_int_get(&overdue_jobs) >= MAX_OVERDUE_JOBS)
    return known;
  g_autoptr(Job) job = job_start(pointer, deadline, TRUE);
  return job_await(job, deadline, NULL);
}

static char *describe_other_table(const Verification *self) {
  g_autofree char *uuid = uuid_shown(self->uuid);
  g_autofree char *base_uuid = uuid_shown(self->base_uuid);
  return g_strdup_printf("belongs to another table: its UUID is %s, and that of '%s' is %s. To "
                         "take it on purpose, use `icelatch table repoint`",
                         uuid, self->base, base_uuid);
}

/* What is wrong and what to do about it, or NULL. */
static char *describe_fault(const Verification *self, gboolean is_another_tables) {
  if (error_is(self->error, ERROR_FILE_MISSING))
    return g_strdup("does not exist. Write the file first, on storage that the metastore shares");
  if (error_is(self->error, ERROR_DAMAGED))
    return g_strdup_printf("is damaged: %s. Write the file again", self->error->message);
  return is_another_tables ? describe_other_table(self) : NULL;
}

static void note_unverified(const Verification *self, const char *table) {
  counter_increment(COUNTER_UNVERIFIED);
  log_write(error_is(self->error, ERROR_STORAGE) ? LEVEL_WARNING : LEVEL_DEBUG,
            "accepted '%s' for %s unverified: %s", self->pointer, table, self->error->message);
}

gboolean verification_judge(const Verification *self, const char *table, gboolean is_another_tables,
                            GError **error) {
  if (self == NULL)
    return TRUE;
  g_autofree char *fault = describe_fault(self, is_another_tables);
  if (fault == NULL) {
    if (self->error != NULL)
      note_unverified(self, table);
    return TRUE;
  }
  counter_increment(COUNTER_BAD_FILES);
  log_warning("refused a pointer for %s: '%s' %s", table, self->pointer, fault);
  return fail(error, ERROR_META,
              "The new metadata file of %s, '%s', %s. The setting iceberg.verify controls this "
              "check.",
              table, self->pointer, fault);
}
