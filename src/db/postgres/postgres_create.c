#include "db/postgres/postgres_create.h"

#include "base/error.h"
#include "db/postgres/postgres_connect.h"
#include "db/postgres/postgres_failure.h"

/* NULL if that fails. */
static PGconn *connect_to(PostgresUrl *url, const char *database) {
  g_free(url->database);
  url->database = g_strdup(database);
  g_autoptr(PGconn) handle = postgres_connect(url, &(PostgresHost){0}, NULL);
  return handle != NULL && PQexitPipelineMode(handle) ? g_steal_pointer(&handle) : NULL;
}

static gboolean is_absent(PGconn *handle, const char *name) {
  g_autoptr(PGresult) result = PQexecParams(handle, "select from pg_database where datname = $1", 1,
                                            NULL, &name, NULL, NULL, 0);
  return PQresultStatus(result) == PGRES_TUPLES_OK && PQntuples(result) == 0;
}

/* The locale C goes with any encoding, whatever the cluster's is. A name cannot be bound. */
static gboolean create(PGconn *handle, const char *name, GError **error) {
  char *quoted = PQescapeIdentifier(handle, name, strlen(name));
  g_autofree char *statement =
      g_strconcat("create database ", quoted != NULL ? quoted : "\"\"",
                  " template template0 encoding 'UTF8' lc_collate 'C' lc_ctype 'C'", NULL);
  PQfreemem(quoted);
  g_autoptr(PGresult) result = PQexec(handle, statement);
  g_autofree char *message = postgres_one_line(PQerrorMessage(handle));
  /* Another process may have made it meanwhile. */
  return !is_absent(handle, name) || fail(error, ERROR_STORE, "PostgreSQL: %s", message);
}

/* The first of the path, if none of them exists. Whatever fails here, the tables then do. The test
 * names `path` so that it is made after the setting. */
static void create_schema(PGconn *handle, const char *search_path) {
  g_autoptr(PGresult) statement = PQexecParams(
      handle,
      "select format('create schema %I', (parse_ident(split_part(path, ',', 1)))[1])"
      " from set_config('search_path', $1, true) path where coalesce(nullif(path, path), current_schema()) is null",
      1, NULL, &search_path, NULL, NULL, 0);
  if (PQntuples(statement) > 0)
    PQclear(PQexec(handle, PQgetvalue(statement, 0, 0)));
}

/* libpq gives no code for a refused connection, so a database that every cluster has is asked. */
static gboolean create_if_absent(PostgresUrl *url, const char *name, GError **error) {
  g_autoptr(PGconn) other = connect_to(url, "postgres");
  if (other == NULL)
    other = connect_to(url, "template1");
  return other == NULL || !is_absent(other, name) || create(other, name, error);
}

gboolean postgres_create_database(const DbAddress *address, GError **error) {
  g_autoptr(PostgresUrl) url = postgres_url_of(address, error);
  if (url == NULL)
    return FALSE;
  g_autofree char *name = g_strdup(url->database);
  g_autoptr(PGconn) own = connect_to(url, name);
  if (own == NULL && !create_if_absent(url, name, error))
    return FALSE;
  if (own == NULL && url->search_path != NULL)
    own = connect_to(url, name);
  if (own != NULL && url->search_path != NULL)
    create_schema(own, url->search_path);
  return TRUE;
}
