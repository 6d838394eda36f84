/* Between the HTTP library's connection and the REST door's request and reply. */
#pragma once

#include "rest_api/exchange.h"

#include <microhttpd.h>

/* All but the body. It borrows from the connection. */
void rest_request_begin(RestRequest *self, struct MHD_Connection *connection, const char *method,
                        const char *path);
void rest_request_clear(RestRequest *self);

/* The length that the request announces, or 0. */
guint64 rest_announced_length(struct MHD_Connection *connection);

/* After the last, the connection is closed. */
enum MHD_Result rest_reply_send(const RestReply *reply, gboolean is_last,
                                struct MHD_Connection *connection);
