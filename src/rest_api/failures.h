/* Errors as the protocol has them. Clients act on the status: after a 4xx to a commit they delete
 * its files, and after a 500 they keep them. */
#pragma once

#include "rest_api/rest_call.h"

/* Replaces whatever the reply holds. The route may be NULL. For ERROR_UNTYPED, the status is the
 * one that the reply already has. */
void failure_put(RestReply *reply, const Route *route, const GError *error);

/* Whether the same request would be refused again, so that the refusal may be replayed. */
gboolean failure_is_final(const GError *error);
