/* Idempotency-Key: a change that is sent again gets the answer that it got before, from any node.
 */
#pragma once

#include "rest_api/rest_call.h"

/* Fills in the call's receipt, if it is a change and has a key. */
void idempotency_prepare(RestCall *call, const char *user);

/* Runs the route's handler, unless the key has an answer. A final refusal becomes the key's answer,
 * so that a copy of the request that is still on its way cannot land after it. */
gboolean idempotency_serve(RestCall *call, GError **error) G_GNUC_WARN_UNUSED_RESULT;
