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

/* Answers calls until the client leaves or the service stops. */
void connection_serve(Service *service, WireChannel *channel, const char *peer);
