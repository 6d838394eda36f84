/* The REST door's port (--rest): its connections, and their limits. */
#pragma once

#include "server/connection.h"

typedef struct RestPort RestPort;

RestPort *rest_port_start(Service *service, const char *address,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* It finishes the calls in progress. */
void rest_port_stop(RestPort *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RestPort, rest_port_stop)
