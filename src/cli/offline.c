#include "cli/offline.h"

#include "cli/options.h"

gboolean offline_install_settings(Purpose purpose, GError **error) {
  Settings *chosen = options_load_settings(purpose, error);
  if (chosen == NULL)
    return FALSE;
  /* Reading or changing a large table takes far longer than any call. */
  chosen->store_timeout = MAX(chosen->store_timeout, G_TIME_SPAN_DAY / 1000);
  settings_install(chosen);
  return TRUE;
}
