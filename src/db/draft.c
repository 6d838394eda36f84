#include "db/draft.h"

#include "base/error.h"
#include "db/sqlite/sqlite_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define SUFFIX ".partial"

struct DbDraft {
  char *url;
  /* The store's own, or NULL if the draft is the store. */
  char *path;
  /* Locked. It is -1 unless the draft's file is this process's to delete. */
  int file;
};

static gboolean fail_on(const char *path, GError **error) {
  return fail(error, ERROR_STORE, "cannot make %s: %s", path, g_strerror(errno));
}

/* One that nobody has locked was left by a process that was killed. */
static gboolean take_file(DbDraft *self, GError **error) {
  const char *path = sqlite_file_path(self->url);
  const int file = sqlite_file_make(path, O_NOFOLLOW);
  if (file < 0)
    return fail_on(path, error);
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(file);
    return fail(error, ERROR_STORE, "another process is filling %s; nothing was changed", path);
  }
  self->file = file;
  /* Then what was opened may be the file that another process has just published. */
  if (g_file_test(self->path, G_FILE_TEST_EXISTS))
    return fail(error, ERROR_STORE, "another process has made %s; nothing was changed", self->path);
  sqlite_file_remove_journals(path);
  return ftruncate(file, 0) == 0 || fail_on(path, error);
}

DbDraft *db_draft_begin(const char *url, GError **error) {
  g_autoptr(DbDraft) self = g_new(DbDraft, 1);
  const char *path = sqlite_file_path(url);
  const gboolean is_apart =
      path != NULL && !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  *self = (DbDraft){g_strconcat(url, is_apart ? SUFFIX : "", NULL),
                    is_apart ? g_strdup(path) : NULL, -1};
  return !is_apart || take_file(self, error) ? g_steal_pointer(&self) : NULL;
}

void db_draft_free(DbDraft *self) {
  if (self->file >= 0) {
    sqlite_file_remove_journals(sqlite_file_path(self->url));
    unlink(sqlite_file_path(self->url));
    close(self->file);
  }
  g_free(self->url);
  g_free(self->path);
  g_free(self);
}

const char *db_draft_url(const DbDraft *self) {
  return self->url;
}

static gboolean sync_folder_of(const char *path, GError **error) {
  g_autofree char *name = g_path_get_dirname(path);
  const int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const gboolean done =
      (folder >= 0 && fsync(folder) == 0) || errno == EINVAL || fail_on(path, error);
  if (folder >= 0)
    close(folder);
  return done;
}

gboolean db_draft_publish(DbDraft *self, GError **error) {
  if (self->path == NULL)
    return TRUE;
  if (g_file_test(self->path, G_FILE_TEST_EXISTS))
    return fail(error, ERROR_STORE, "%s was made meanwhile, and is left as it is", self->path);
  /* SQLite would apply those of an earlier file of the name to this one. */
  sqlite_file_remove_journals(self->path);
  if (rename(sqlite_file_path(self->url), self->path) != 0)
    return fail_on(self->path, error);
  close(self->file);
  self->file = -1;
  return sync_folder_of(self->path, error);
}
