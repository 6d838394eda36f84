/* One client, served on a thread of its own. */
#pragma once

#include "db/store.h"
#include "wire/channel.h"

typedef struct {
  Store *store;
  gint64 start_time;
  /* Atomic. Once set, a connection ends after its call in progress. */
  int stopping;
} Service;

/* Answers calls until the client leaves or the service stops. Returns whether it ended with a
 * refusal that the client may not have read yet. */
gboolean connection_serve(Service *service, WireChannel *channel, const char *peer);
/* Answers the first call with the reason, if that call comes soon. */
void connection_refuse(WireChannel *channel, const char *reason);
