/* A change that is sent again with its Idempotency-Key gets the answer that it got before, from any
 * node. A commit that adds a snapshot, whose id is random, is its own key if it has no other. */
#pragma once

#include "rest_api/rest_call.h"

/* Fills in the call's receipt, if it is such a change. */
void idempotency_prepare(RestCall *call, const char *user);

/* Runs the route's handler, unless the key has an answer. A final refusal becomes the answer of a
 * client's key, so that a copy of the request that is still on its way cannot land after it. */
gboolean idempotency_serve(RestCall *call, GError **error) G_GNUC_WARN_UNUSED_RESULT;
