/* Makes the project's definitions give the tables that Hive has on PostgreSQL, so that a stock
 * server and Hive's upgrade scripts can use them. */
#pragma once

#include <glib.h>

/* Takes statements whose words have been rewritten. */
GPtrArray *postgres_adapt_definitions(const GPtrArray *statements);
