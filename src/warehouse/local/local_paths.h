/* Paths come here with their links resolved, and are walked one name at a time without following
 * any. So a link that appears in the meantime cannot lead the work out of the roots. */
#pragma once

#include "warehouse/location.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int Descriptor;

static inline void close_keeping_errno(Descriptor descriptor) {
  int cause = errno;
  close(descriptor);
  errno = cause;
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close_keeping_errno, -1)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* Both read errno. The first fails with ERROR_STORAGE. */
gboolean local_report(const char *path, GError **error);
gboolean local_is_absence(void);

/* Each gives a descriptor that only names a folder, or -1. `make` makes what is missing. */
int local_open_folder(const char *path, gboolean make);
int local_open_parent(const Location *location);
const char *local_last_name(const Location *location);
