/* postgresql://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?OPTIONS, with %-escapes allowed in each
 * part. The options are libpq's, and search_path. */
#pragma once

#include "db/address.h"

typedef struct {
  char *user;
  char *password;
  /* As many of one as of the other. An empty host is libpq's own socket. */
  GPtrArray *hosts;
  GPtrArray *ports;
  char *database;
  char *search_path;
  /* Those that go to libpq as they are. */
  GHashTable *options;
} PostgresUrl;

/* Errors never quote the URL, because it holds a password. */
PostgresUrl *postgres_url_parse(const char *url, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same, with the address's password unless the URL has one. */
PostgresUrl *postgres_url_of(const DbAddress *address, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void postgres_url_free(PostgresUrl *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PostgresUrl, postgres_url_free)

/* The URL without its secrets, or NULL if it is malformed. */
char *postgres_url_describe(const char *url, GError **error) G_GNUC_WARN_UNUSED_RESULT;
