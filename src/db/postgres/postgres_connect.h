/* Reaching the one of a URL's hosts that takes writes. */
#pragma once

#include "db/postgres/postgres_url.h"

#include <libpq-fe.h>

/* `host` gets the place of the one that was reached. */
PGconn *postgres_connect(const PostgresUrl *url, int *host,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether another host has been taken since. This one may be an old primary that still answers. */
gboolean postgres_host_was_left(int host);
