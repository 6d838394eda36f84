/* What an error from MySQL means for the call, and for the connection. */
#pragma once

#include "db/driver.h"

typedef struct {
  unsigned code;
  /* The five characters of SQLSTATE. */
  const char *state;
  const char *message;
} MysqlFailure;

/* Notes it in the connection, sets the error and returns FALSE. */
gboolean mysql_failure_report(MysqlFailure failure, DbConnection *connection, GError **error);

/* For a connection that was not made. Sets the error and returns FALSE. */
gboolean mysql_failure_report_sign_in(MysqlFailure failure, GError **error);

/* For an answer to COMMIT: whether it is certain that nothing was committed. */
gboolean mysql_failure_proves_rollback(MysqlFailure failure);
