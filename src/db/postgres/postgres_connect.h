/* Reaching the one of a URL's hosts that takes writes. */
#pragma once

#include "db/postgres/postgres_url.h"

#include <libpq-fe.h>

PGconn *postgres_connect(const PostgresUrl *url, GError **error) G_GNUC_WARN_UNUSED_RESULT;
