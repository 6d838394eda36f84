/* Values into a prepared statement, and rows out of it. After a failure the statement has the
 * error. */
#pragma once

#include "db/rows.h"

#include <mysql.h>

/* my_bool in MariaDB's library, and bool in Oracle's. */
typedef __typeof__(*(MYSQL_BIND){0}.is_null) MysqlFlag;

/* Binds them, and runs it. */
gboolean mysql_values_send(MYSQL_STMT *statement, DbValues values) G_GNUC_WARN_UNUSED_RESULT;

/* The whole of its present result, or NULL. `drain` is for db_rows_new_draining. */
DbRows *mysql_values_fetch(MYSQL_STMT *statement, const DbDrain *drain) G_GNUC_WARN_UNUSED_RESULT;
