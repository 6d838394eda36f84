/* For the commands that work on a store themselves, with no node. */
#pragma once

#include "config/site/site.h"

/* Puts the options' settings in force, with time for long statements. */
gboolean offline_install_settings(Purpose purpose, GError **error) G_GNUC_WARN_UNUSED_RESULT;
