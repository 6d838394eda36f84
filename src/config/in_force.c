/* The set of settings that is in force, and its replacement by a reload. */
#include "config/settings.h"

#include "base/log.h"
#include "base/text.h"
#include "config/values.h"

static Settings *in_force;

/* Calls in progress may still read an older set, and a set is small, so none is ever freed. */
static GSList *all_installed;

static _Thread_local const Settings *pinned;

const Settings *settings(void) {
  if (pinned != NULL)
    return pinned;
  if (G_UNLIKELY(g_atomic_pointer_get(&in_force) == NULL))
    settings_install(settings_new());
  return g_atomic_pointer_get(&in_force);
}

SettingsPin settings_pin(void) {
  const SettingsPin pin = {pinned};
  pinned = settings();
  return pin;
}

void settings_unpin(SettingsPin *pin) {
  pinned = pin->outer;
}

void settings_install(Settings *replacement) {
  all_installed = g_slist_prepend(all_installed, replacement);
  g_atomic_pointer_set(&in_force, replacement);
  log_configure((LogLevel)replacement->log_level, (LogFormat)replacement->log_format);
}

GPtrArray *settings_keep_fixed(Settings *reloaded) {
  static const char *const fixed[] = {"server.listen", "http.listen", "rest.listen", "store.url"};
  GPtrArray *kept = g_ptr_array_new();
  for (guint index = 0; index < G_N_ELEMENTS(fixed); index++) {
    const Declaration *setting = declaration_of(fixed[index]);
    const char *current = G_STRUCT_MEMBER(char *, settings(), setting->offset);
    if (!text_equal(current, G_STRUCT_MEMBER(char *, reloaded, setting->offset)))
      g_ptr_array_add(kept, (gpointer)setting->name);
    value_store(reloaded, setting, current, NULL);
  }
  return kept;
}
