/* Reads an issuer's keys from where the settings say: oidc.keys, or else the place that its
 * discovery document names. */
#pragma once

#include "auth/bearer/key_set.h"
#include "config/settings.h"

typedef struct {
  char *issuer;
  /* These two may be NULL. */
  char *keys;
  char *tls_ca;
} KeySource;

/* Asks nobody. Fails with ERROR_USAGE. */
gboolean key_source_init(KeySource *self, const Settings *chosen,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
void key_source_clear(KeySource *self);

gboolean key_source_is_file(const KeySource *self);

/* `deadline` is a reading of g_get_monotonic_time(). `max_age` gets the seconds for which the
 * issuer says that its keys may be kept, or 0. */
KeySet *key_source_read(const KeySource *self, gint64 deadline, gint64 *max_age,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
