#include "config/config_file.h"

#include "base/error.h"
#include "config/ini.h"
#include "config/origins.h"

typedef struct {
  Settings *into;
  const char *path;
} Reading;

/* A key with a dot names its own section. */
static gboolean set_entry(const IniEntry *entry, gpointer data, GError **error) {
  const Reading *reading = data;
  g_autofree char *name = entry->section == NULL || strchr(entry->key, '.') != NULL
                              ? g_strdup(entry->key)
                              : g_strconcat(entry->section, ".", entry->key, NULL);
  return origins_set(reading->into, name, entry->value, (Origin){FROM_CONFIG, reading->path, NULL},
                     error);
}

gboolean config_parse(Settings *into, const char *bytes, gsize length, GError **error) {
  return ini_read(bytes, length, INI_STRICT, set_entry, &(Reading){into, NULL}, error);
}

gboolean config_load(Settings *into, const char *path, GError **error) {
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_autoptr(GError) failure = NULL;
  if (!g_file_get_contents(path, &bytes, &length, &failure))
    return fail(error, ERROR_USAGE, "cannot read the --config file: %s", failure->message);
  if (!ini_read(bytes, length, INI_STRICT, set_entry, &(Reading){into, path}, &failure))
    return fail(error, ERROR_USAGE, "%s: %s", path, failure->message);
  return TRUE;
}
