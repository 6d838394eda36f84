/* What a client may set for its own connection. Each setting takes effect, or is refused. Names are
 * Hive's, in either spelling. */
#pragma once

#include "call/session.h"
#include "config/settings.h"

gboolean session_setting_check_name(const char *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean session_setting_set(Session *session, const char *name, const char *value,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The session's value, or else the server's, of any of Hive's keys. NULL if there is none. */
char *session_setting_get(const Session *session, const char *name);

AutomaticChoice session_checks_column_types(const Session *session);
