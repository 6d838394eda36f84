#include "db/mysql/mysql_url.h"

#include "base/error.h"
#include "base/text.h"
#include "db/url_account.h"

static const char *const known_options[] = {"socket", NULL};

static gboolean parse_address(MysqlUrl *self, const char *address) {
  g_autofree char *text = g_strconcat("mysql://", address, NULL);
  g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED_QUERY, NULL);
  if (uri == NULL || text_is_empty(g_uri_get_host(uri)) || strlen(g_uri_get_path(uri)) < 2)
    return FALSE;
  self->host = g_strdup(g_uri_get_host(uri));
  self->port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : 3306;
  self->database = g_strdup(g_uri_get_path(uri) + 1);
  self->options = g_uri_parse_params(text_or(g_uri_get_query(uri), ""), -1, "&", 0, NULL);
  return self->options != NULL;
}

static gboolean is_unknown_option(gpointer key, gpointer value, gpointer unused) {
  return !g_strv_contains(known_options, key);
}

MysqlUrl *mysql_url_parse(const char *url, GError **error) {
  g_autoptr(MysqlUrl) self = g_new0(MysqlUrl, 1);
  const char *rest = g_str_has_prefix(url, "mysql://") ? url + strlen("mysql://") : "";
  /* The last "@", so that a password may hold one. */
  const char *at = strrchr(rest, '@');
  if (at != NULL)
    url_account_parse(rest, at, &self->user, &self->password);
  if (!parse_address(self, at != NULL ? at + 1 : rest))
    return fail_null(error, ERROR_USAGE,
                     "the store's URL must look like mysql://USER:PASSWORD@HOST:PORT/DATABASE");
  if (g_hash_table_find(self->options, is_unknown_option, NULL) != NULL) {
    g_autofree char *known = g_strjoinv(", ", (char **)known_options);
    return fail_null(error, ERROR_USAGE, "the store's URL takes only these options: %s", known);
  }
  return g_steal_pointer(&self);
}

void mysql_url_free(MysqlUrl *self) {
  g_free(self->user);
  g_free(self->password);
  g_free(self->host);
  g_free(self->database);
  g_clear_pointer(&self->options, g_hash_table_unref);
  g_free(self);
}
