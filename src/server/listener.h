/* Accepts connections, and gives each a thread. A blocked thread costs a few pages, and lets every
 * call, even a held lock reply, be written as straight-line code. */
#pragma once

#include "server/connection.h"

typedef struct Listener Listener;

/* Binds HOST:PORT. Returns the socket, or -1. `bound` gets the address with its actual port. */
int listener_bind(const char *address, const char *setting, char **bound,
                  GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Takes over the socket. */
Listener *listener_start(Service *service, int descriptor);

/* Accepts no more, and lets each connection finish its call. */
void listener_stop(Listener *self);
/* Waits until they all have. */
void listener_free(Listener *self);

/* The HOST:PORT at the other end of a connection. */
char *listener_peer(int descriptor);

/* Before a connection is closed with bytes unread. That would reset it, and a client that is still
 * sending would never see why. */
void listener_linger(WireChannel *socket, int descriptor);
