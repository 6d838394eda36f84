/* The table of routes. The configuration's list of endpoints is made from it. */
#pragma once

#include "call/tally.h"
#include "rest_api/rest_call.h"

/* Sets `name` to what the path names, if anything. Where there is no route, it fails with
 * ERROR_UNTYPED, and sets `status`. */
const Route *route_find(const char *method, const char *path, Name **name, guint *status,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

Tally *route_tally(const Route *self);
gboolean route_changes(const Route *self);
/* Whether the request is a staged create, which replies with metadata and stores nothing. */
gboolean route_stages(const Route *self, const json_t *body);
