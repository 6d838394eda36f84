/* Reaching the one of a URL's hosts that takes writes. */
#pragma once

#include "db/postgres/postgres_url.h"

#include <libpq-fe.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

/* Places in a URL's list of hosts: a connection's own, and the one that the process now uses. */
typedef struct {
  int place;
  int *last_good;
} PostgresHost;

/* `host` gets the place of the one that was reached. */
PGconn *postgres_connect(const PostgresUrl *url, PostgresHost *host,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether another host has been taken since. This one may be an old primary that still answers. */
gboolean postgres_host_was_left(PostgresHost host);
