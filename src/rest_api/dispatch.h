/* The REST door: from a whole request to its reply. */
#pragma once

#include "call/session.h"
#include "rest_api/exchange.h"

/* There is always a reply, though it may be an error. */
void rest_dispatch(const Session *session, RestRequest *request, RestReply *reply);

/* For a request that is turned away before it has been read. With ERROR_UNTYPED, set the status
 * first. */
void rest_refuse(RestReply *reply, const GError *reason);

enum { REST_STATUS_END = 600 };
/* How many replies this node has made with that status. */
guint64 rest_replies_with(guint status);
