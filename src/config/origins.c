#include "config/origins.h"

#include "config/declarations.h"

static void given_value_free(gpointer given) {
  GivenValue *self = given;
  g_free((char *)self->origin.place);
  g_free((char *)self->origin.key);
  g_free(self->value);
  g_free(self);
}

GHashTable *origins_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, given_value_free);
}

/* Only a proxy user's name keeps its case. */
static char *usual_spelling(const char *name) {
  char *spelling = g_ascii_strdown(name, -1);
  if (g_str_has_prefix(spelling, PROXY_PREFIX))
    for (const char *at = name + strlen(PROXY_PREFIX), *end = strrchr(name, '.'); at < end; at++)
      spelling[at - name] = *at;
  return spelling;
}

Origin origins_get(const Settings *from, const char *name) {
  g_autofree char *spelling = usual_spelling(name);
  const GivenValue *given = g_hash_table_lookup(from->origins, spelling);
  return given != NULL ? given->origin : (Origin){FROM_DEFAULT, NULL, NULL};
}

void origins_note(Settings *into, const char *name, const char *value, Origin origin) {
  if (origins_get(into, name).source > origin.source)
    return;
  GivenValue *given = g_new(GivenValue, 1);
  *given =
      (GivenValue){{origin.source, g_strdup(origin.place), g_strdup(origin.key)}, g_strdup(value)};
  g_hash_table_insert(into->origins, usual_spelling(name), given);
}

gboolean origins_set(Settings *into, const char *name, const char *value, Origin origin,
                     GError **error) {
  const gboolean is_overridden = origins_get(into, name).source > origin.source;
  /* A mistake in the config file is told now, and not on the day when the override goes. */
  g_autoptr(Settings) scratch =
      is_overridden && origin.source == FROM_CONFIG ? settings_new() : NULL;
  if (is_overridden)
    return scratch == NULL || settings_set(scratch, name, value, error);
  if (!settings_set(into, name, value, error))
    return FALSE;
  origins_note(into, name, value, origin);
  return TRUE;
}
