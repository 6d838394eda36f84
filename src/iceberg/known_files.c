#include "iceberg/known_files.h"

#include "base/text.h"

enum { SLOT_COUNT = 512, LONGEST_KEPT = 1024 };

static GMutex mutex;
static struct {
  char *location;
  char *uuid;
} slots[SLOT_COUNT];

/* By folder, so that a table's next file takes the place of its last. */
static guint slot_of(const char *location) {
  g_autofree char *folder = g_path_get_dirname(location);
  return g_str_hash(folder) % SLOT_COUNT;
}

void known_files_add(const char *location, const char *uuid) {
  if (strlen(location) + strlen(uuid) > LONGEST_KEPT)
    return;
  const guint slot = slot_of(location);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  g_free(slots[slot].location);
  g_free(slots[slot].uuid);
  slots[slot].location = g_strdup(location);
  slots[slot].uuid = g_strdup(uuid);
}

char *known_files_uuid(const char *location) {
  const guint slot = slot_of(location);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  return text_equal(slots[slot].location, location) ? g_strdup(slots[slot].uuid) : NULL;
}
