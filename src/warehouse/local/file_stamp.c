#include "warehouse/local/file_stamp.h"

#include "base/text.h"
#include "config/settings.h"
#include "warehouse/location.h"

#include <sys/stat.h>

/* Some file systems keep whole seconds. */
enum { SETTLING_SECONDS = 2 };

guint64 file_stamp(const char *location) {
  g_autoptr(Location) parsed = location_parse(location);
  struct stat facts;
  if (!text_equal(parsed->scheme, "file") || parsed->authority != NULL ||
      stat(parsed->path, &facts) != 0 ||
      facts.st_ctim.tv_sec + SETTLING_SECONDS > g_get_real_time() / G_USEC_PER_SEC)
    return 0;
  const guint64 parts[] = {facts.st_dev,         facts.st_ino,          facts.st_size,
                           facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec, (guintptr)settings()};
  guint64 stamp = 0;
  for (guint index = 0; index < G_N_ELEMENTS(parts); index++)
    stamp = (stamp + parts[index]) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  return stamp;
}
