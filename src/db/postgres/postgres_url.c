#include "db/postgres/postgres_url.h"

#include "base/error.h"
#include "base/text.h"
#include "db/url_account.h"

#include <libpq-fe.h>

#define USUAL_PORT "5432"

static gboolean fail_malformed(GError **error) {
  return fail(
      error, ERROR_USAGE,
      "the store's URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, and then any ?OPTION=VALUE&OPTION=VALUE");
}

static gboolean add_host(PostgresUrl *self, const char *address) {
  g_autofree char *text = g_strconcat("postgresql://", address, NULL);
  g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_NONE, NULL);
  if (uri == NULL)
    return FALSE;
  g_ptr_array_add(self->hosts, g_strdup(text_or(g_uri_get_host(uri), "")));
  g_ptr_array_add(self->ports, g_uri_get_port(uri) > 0 ? g_strdup_printf("%d", g_uri_get_port(uri))
                                                       : g_strdup(USUAL_PORT));
  return TRUE;
}

static gboolean parse_hosts(PostgresUrl *self, const char *list) {
  g_auto(GStrv) addresses = g_strsplit(list, ",", -1);
  for (char **address = addresses; *address != NULL; address++)
    if (!add_host(self, g_strstrip(*address)))
      return FALSE;
  return self->hosts->len > 0 || add_host(self, "");
}

static gboolean is_known_to_libpq(const char *name) {
  static const char *const own[] = {"dbname", "replication", NULL};
  PQconninfoOption *known = PQconndefaults();
  gboolean is_known = FALSE;
  for (const PQconninfoOption *option = known; option != NULL && option->keyword != NULL; option++)
    is_known |= text_equal(option->keyword, name);
  PQconninfoFree(known);
  return is_known && !g_strv_contains(own, name);
}

static gboolean is_unknown_option(gpointer name, gpointer value, gpointer unused) {
  return !is_known_to_libpq(name);
}

static void take_option(PostgresUrl *self, const char *name, char **field) {
  if (!g_hash_table_contains(self->options, name))
    return;
  g_free(*field);
  *field = g_strdup(text_map_get(self->options, name));
  g_hash_table_remove(self->options, name);
}

/* An unknown name is not quoted: it may be the rest of a password. */
static gboolean parse_options(PostgresUrl *self, const char *query, GError **error) {
  self->options = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_NONE, NULL);
  if (self->options == NULL)
    return fail_malformed(error);
  take_option(self, "user", &self->user);
  take_option(self, "password", &self->password);
  take_option(self, "currentSchema", &self->search_path);
  take_option(self, "search_path", &self->search_path);
  if (self->hosts->len == 1) {
    take_option(self, "host", (char **)self->hosts->pdata);
    take_option(self, "port", (char **)self->ports->pdata);
  }
  return g_hash_table_find(self->options, is_unknown_option, NULL) == NULL ||
         fail(error, ERROR_USAGE,
              "the store's URL has an unknown option. It takes search_path, and libpq's own such "
              "as sslmode and options");
}

/* The account ends at the last "@" that a host and a database follow, so that both a password and
 * an option may hold one. After a wrong separator, a password would be shown as part of a name. */
static char **split(const char *url) {
  if (g_regex_match_simple("(;|\\?.*\\?|^[^?]*&)\\s*password=", url, G_REGEX_CASELESS | G_REGEX_RAW,
                           0))
    return NULL;
  g_autoptr(GRegex) form = g_regex_new(
      "^postgres(?:ql)?://((?:(?![?&]password=).)*@)?([^@/?#]*)/([^@/?]+)(?:\\?|$)(.*)$",
      G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(form, url, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

PostgresUrl *postgres_url_parse(const char *url, GError **error) {
  enum { ACCOUNT = 1, HOSTS, DATABASE, QUERY };
  g_autoptr(PostgresUrl) self = g_new(PostgresUrl, 1);
  *self = (PostgresUrl){.hosts = text_list_new(), .ports = text_list_new()};
  g_auto(GStrv) parts = split(url);
  if (parts == NULL || !parse_hosts(self, parts[HOSTS]) ||
      (self->database = g_uri_unescape_string(parts[DATABASE], NULL)) == NULL) {
    fail_malformed(error);
    return NULL;
  }
  if (*parts[ACCOUNT] != '\0')
    url_account_parse(parts[ACCOUNT], strrchr(parts[ACCOUNT], '@'), &self->user, &self->password);
  return parse_options(self, parts[QUERY], error) ? g_steal_pointer(&self) : NULL;
}

PostgresUrl *postgres_url_of(const DbAddress *address, GError **error) {
  PostgresUrl *self = postgres_url_parse(address->url, error);
  if (self != NULL && self->password == NULL)
    self->password = g_strdup(address->password);
  return self;
}

void postgres_url_free(PostgresUrl *self) {
  g_free(self->user);
  g_free(self->password);
  g_ptr_array_unref(self->hosts);
  g_ptr_array_unref(self->ports);
  g_free(self->database);
  g_free(self->search_path);
  g_clear_pointer(&self->options, g_hash_table_unref);
  g_free(self);
}

char *postgres_url_describe(const char *url, GError **error) {
  g_autoptr(PostgresUrl) parts = postgres_url_parse(url, error);
  if (parts == NULL)
    return NULL;
  GString *text = g_string_new("postgresql://");
  if (parts->user != NULL)
    g_string_append_printf(text, "%s@", parts->user);
  for (guint index = 0; index < parts->hosts->len; index++) {
    const char *host = parts->hosts->pdata[index];
    const gboolean needs_brackets = strchr(host, ':') != NULL;
    g_string_append_printf(text, "%s%s%s%s:%s", index > 0 ? "," : "", needs_brackets ? "[" : "",
                           host, needs_brackets ? "]" : "", (char *)parts->ports->pdata[index]);
  }
  g_string_append_printf(text, "/%s", parts->database);
  return g_string_free(text, FALSE);
}
