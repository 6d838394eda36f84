#include "rest_api/routes.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/receipts.h"
#include "rest_api/handlers/handlers.h"
#include "rest_api/input.h"
#include "rest_api/output.h"

#define NAMESPACE "namespaces/{namespace}"
#define TABLE NAMESPACE "/tables/{table}"
#define VIEW NAMESPACE "/views/{view}"

#define ROUTE(name, method, path, action, objects, form, function, ...)                            \
  {                                                                                                \
    "rest_" name, method, path, ACTION_##action, ON_##objects, REPLY_##form,                       \
        .handler = rest_##function, __VA_ARGS__                                                    \
  }

static HANDLER(config);

static const Route routes[] = {
    ROUTE("config", "GET", "config", NONE, NOTHING, JSON, config),

    ROUTE("list_namespaces", "GET", "namespaces", READ, CATALOG, JSON, list_namespaces),
    ROUTE("create_namespace", "POST", "namespaces", CREATE, NEW_NAMESPACE, JSON, create_namespace),
    ROUTE("load_namespace", "GET", NAMESPACE, READ, PATH, JSON, load_namespace),
    ROUTE("namespace_exists", "HEAD", NAMESPACE, READ, PATH, NOTHING, find_namespace),
    ROUTE("drop_namespace", "DELETE", NAMESPACE, DROP, PATH, NOTHING, drop_namespace),
    ROUTE("update_namespace", "POST", NAMESPACE "/properties", WRITE, PATH, JSON, update_namespace),

    ROUTE("list_tables", "GET", NAMESPACE "/tables", READ, PATH, JSON, list_entries),
    ROUTE("create_table", "POST", NAMESPACE "/tables", CREATE, NEW_ENTRY, METADATA, create_entry),
    ROUTE("register_table", "POST", NAMESPACE "/register", CREATE, NEW_ENTRY, METADATA,
          register_entry),
    ROUTE("load_table", "GET", TABLE, READ, PATH, METADATA, load_entry),
    ROUTE("table_exists", "HEAD", TABLE, READ, PATH, NOTHING, find_entry),
    ROUTE("update_table", "POST", TABLE, WRITE, UPDATE, METADATA, update_entry),
    ROUTE("drop_table", "DELETE", TABLE, DROP, PATH, NOTHING, drop_entry),
    ROUTE("rename_table", "POST", "tables/rename", DROP, RENAME, NOTHING, rename_entry),
    ROUTE("report_metrics", "POST", TABLE "/metrics", READ, PATH, NOTHING, take_report),
    ROUTE("commit_transaction", "POST", "transactions/commit", WRITE, TRANSACTION, NOTHING,
          commit_transaction),

    ROUTE("list_views", "GET", NAMESPACE "/views", READ, PATH, JSON, list_entries, VIEW_METADATA),
    ROUTE("create_view", "POST", NAMESPACE "/views", CREATE, NEW_ENTRY, METADATA, create_entry,
          VIEW_METADATA),
    ROUTE("register_view", "POST", NAMESPACE "/register-view", CREATE, NEW_ENTRY, METADATA,
          register_entry, VIEW_METADATA),
    ROUTE("load_view", "GET", VIEW, READ, PATH, METADATA, load_entry, VIEW_METADATA),
    ROUTE("view_exists", "HEAD", VIEW, READ, PATH, NOTHING, find_entry, VIEW_METADATA),
    ROUTE("update_view", "POST", VIEW, WRITE, PATH, METADATA, update_entry, VIEW_METADATA),
    ROUTE("drop_view", "DELETE", VIEW, DROP, PATH, NOTHING, drop_entry, VIEW_METADATA),
    ROUTE("rename_view", "POST", "views/rename", DROP, RENAME, NOTHING, rename_entry,
          VIEW_METADATA),
};

/* Parts of the protocol that are not served: a pattern of paths, and what to do instead. */
static const char *const left_out[][2] = {
    {"oauth/tokens$", "icelatch issues no tokens. Set the client's oauth2-server-uri to your "
                      "issuer's token endpoint, or give it a token"},
    {"namespaces/[^/]+/tables/[^/]+/(credentials|sign)$",
     "icelatch neither vends credentials nor signs requests. Give the client its own"},
    {"namespaces/[^/]+/tables/[^/]+/(plan|tasks)(/|$)",
     "icelatch does not plan scans. Let the client plan them"},
    {"namespaces/[^/]+/(functions(/|$)|tables/[^/]+/unregister$)",
     "icelatch does not serve that. GET /v1/config lists what it does"}};

static HANDLER(config) {
  json_t *endpoints = json_array();
  for (const Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++)
    if (route->handler != rest_config)
      json_array_append_new(endpoints,
                            json_sprintf("%s /v1/{prefix}/%s", route->method, route->path));
  json_t *config = json_pack("{s{}s{}so}", "defaults", "overrides", "endpoints", endpoints);
  if (receipts_are_kept(call->change.db))
    json_object_set_new(config, "idempotency-key-lifetime",
                        json_sprintf("PT%dM", RECEIPT_LIFETIME_MINUTES));
  output_json(call->reply, config);
  return TRUE;
}

/* Gathers the segments that stand for names, still escaped. */
static gboolean fits(const char *pattern, const char *path, GPtrArray *names) {
  g_ptr_array_set_size(names, 0);
  while (*pattern != '\0') {
    const size_t length = strcspn(path, "/");
    if (*pattern == '{' && length > 0) {
      g_ptr_array_add(names, g_strndup(path, length));
      pattern = strchr(pattern, '}') + 1;
      path += length;
    } else if (*pattern++ != *path++) {
      return FALSE;
    }
  }
  return *path == '\0';
}

static gboolean take_name(const GPtrArray *segments, Name **name, GError **error) {
  if (segments->len > 0)
    *name = input_name_in_path(segments->pdata[0], segments->len > 1 ? segments->pdata[1] : NULL,
                               error);
  return segments->len == 0 || *name != NULL;
}

static const Route *fail_unknown(const char *path, guint *status, GError **error) {
  for (guint index = 0; index < G_N_ELEMENTS(left_out); index++) {
    g_autofree char *pattern = g_strconcat("^/v1/", left_out[index][0], NULL);
    *status = 406;
    if (g_regex_match_simple(pattern, path, G_REGEX_RAW, 0))
      return fail_null(error, ERROR_UNTYPED, "%s", left_out[index][1]);
  }
  *status = 404;
  return fail_null(error, ERROR_UNTYPED,
                   "There is no route %s. This is an Iceberg REST catalog, whose URI has no path "
                   "and which takes no prefix. GET /v1/config lists its routes",
                   path);
}

const Route *route_find(const char *method, const char *path, Name **name, guint *status,
                        GError **error) {
  g_autoptr(GPtrArray) segments = text_list_new();
  gboolean has_other_method = FALSE;
  for (const Route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
    if (!g_str_has_prefix(path, "/v1/") || !fits(route->path, path + strlen("/v1/"), segments))
      continue;
    if (text_equal(route->method, method))
      return take_name(segments, name, error) ? route : NULL;
    has_other_method = TRUE;
  }
  if (!has_other_method)
    return fail_unknown(path, status, error);
  *status = 405;
  return fail_null(error, ERROR_UNTYPED, "%s does not take %s", path, method);
}

static gpointer make_tallies(gpointer unused) {
  static Tally *tallies[G_N_ELEMENTS(routes)];
  for (guint index = 0; index < G_N_ELEMENTS(routes); index++)
    tallies[index] = tally_new(routes[index].name);
  return tallies;
}

Tally *route_tally(const Route *self) {
  static GOnce once = G_ONCE_INIT;
  Tally **tallies = g_once(&once, make_tallies, NULL);
  return tallies[self - routes];
}

gboolean route_changes(const Route *self) {
  return self->action > ACTION_READ;
}

gboolean route_stages(const Route *self, const json_t *body) {
  return self->handler == rest_create_entry && self->kind == TABLE_METADATA &&
         json_is_true(json_object_get(body, "stage-create"));
}
