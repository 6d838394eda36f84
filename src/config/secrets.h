/* Passwords and tokens: which of two that are given counts, and keeping them out of sight. */
#pragma once

#include "config/settings.h"

#define HIDDEN "***"

/* Sets the setting from the file that SETTING-file names, unless a stronger source gave the secret
 * itself. */
gboolean secrets_read_file(Settings *chosen, const char *setting,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The value with HIDDEN for all of it if it is a secret, and otherwise for those in its URLs. */
char *secrets_hide(const char *setting, const char *value);

/* Whether a store's URL has its own, which wins over the setting. */
gboolean secrets_url_has_user(const char *url);
gboolean secrets_url_has_password(const char *url);
