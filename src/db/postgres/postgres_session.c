#include "db/postgres/postgres_session.h"

/* - A wait for a row ends before the wait for the answer, so that it is an error and not a lost
 *   connection.
 * - If this node freezes or is cut off in a transaction, the next four free its rows.
 * - A plan may be kept while tables grow from nothing. So it must use the indexes
 *   whatever the statistics said, and the high cost of a scan must not start the compiler.
 *
 * A setting that the server is too old for is passed over. */
static const char settings_query[] =
    "select set_config(name, value, $1) from (values"
    " ('lock_timeout', $2),"
    " ('idle_in_transaction_session_timeout', $3), ('tcp_user_timeout', $3),"
    " ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'),"
    " ('enable_seqscan', 'off'), ('jit', 'off'),"
    " ('enable_material', 'off'), ('enable_memoize', 'off'),"
    " ('default_transaction_isolation', 'read committed'), ('extra_float_digits', '3'),"
    " ('DateStyle', 'ISO'), ('search_path', $4)) wanted (name, value)"
    " where value is not null and current_setting(name, true) is not null";

Sql *postgres_session_settings(PostgresWaits waits, const char *search_path, gboolean is_local) {
  const gint64 timeout = MIN(waits.timeout, G_MAXINT / 2);
  Sql *sql = sql_new(NULL);
  sql_add(sql, settings_query, is_local, waits.is_impatient ? 1 : MAX(timeout * 2 / 3, 1),
          timeout + 1000, search_path);
  return sql;
}
