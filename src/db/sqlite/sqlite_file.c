#include "db/sqlite/sqlite_file.h"

#include <fcntl.h>
#include <unistd.h>

const char *sqlite_file_path(const char *url) {
  const char *path = g_str_has_prefix(url, "sqlite:") ? url + strlen("sqlite:") : "";
  /* SQLite gives each connection its own database for the names that start with a colon. */
  if (*path == '\0' || *path == ':')
    return NULL;
  return g_str_has_prefix(path, "///") ? path + 2 : path;
}

void sqlite_file_make_folder(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
}

/* Not for everyone to read, since a catalog holds the keys of delegation tokens. */
int sqlite_file_make(const char *path, int flags) {
  sqlite_file_make_folder(path);
  return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0640);
}

void sqlite_file_remove_journals(const char *path) {
  static const char *const suffixes[] = {"-journal", "-wal", "-shm"};
  for (guint index = 0; index < G_N_ELEMENTS(suffixes); index++) {
    g_autofree char *journal = g_strconcat(path, suffixes[index], NULL);
    unlink(journal);
  }
}
