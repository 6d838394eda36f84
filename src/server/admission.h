/* Whether there is room for one more client, at either door (limits.connections). */
#pragma once

#include "server/connection.h"

/* Counts the client in and returns NULL, or returns why it cannot stay. */
char *admission_ask(Service *service, gboolean has_descriptors);
void admission_leave(Service *service);
