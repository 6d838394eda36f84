#include "rest_api/input.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "config/settings.h"
#include "iceberg/text/json_size.h"

static gboolean check_limits(RestRequest *request, const char *text, gsize length, GError **error) {
  const JsonSize size = json_size_measure(text, length);
  if (size.depth > (gsize)settings()->max_nesting)
    return fail(error, ERROR_LIMIT,
                "The request's JSON is nested more than %" G_GINT64_FORMAT " deep (limits.nesting)",
                settings()->max_nesting);
  if (size.values > (gsize)settings()->max_elements)
    return fail(error, ERROR_LIMIT,
                "The request's JSON has more than %" G_GINT64_FORMAT " values (limits.elements)",
                settings()->max_elements);
  if (!wire_budget_await_turn(&request->budget, length, error))
    return error_recast(error, ERROR_LIMIT, ERROR_BUSY);
  return input_charge(request, size.memory, error);
}

gboolean input_charge(RestRequest *request, gsize bytes, GError **error) {
  if (wire_budget_charge(&request->budget, bytes, error))
    return TRUE;
  const gboolean would_fit_alone = request->budget.used < (gsize)settings()->max_request_memory / 2;
  return error_recast(error, ERROR_LIMIT, would_fit_alone ? ERROR_BUSY : ERROR_LIMIT);
}

json_t *input_body(RestRequest *request, GError **error) {
  const GString *body = request->body;
  g_autofree char *text = text_decode_file(body->str, body->len, NULL);
  if (text == NULL)
    return fail_null(error, ERROR_META,
                     "The request's body is not text in UTF-8. It may not be compressed");
  if (!check_limits(request, text, strlen(text), error))
    return NULL;
  json_error_t fault;
  g_autoptr(json_t) json = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
  if (json == NULL)
    return fail_null(
        error, ERROR_META, "The request's body is not valid JSON, at line %d, column %d: %s",
        fault.line, fault.column,
        json_error_code(&fault) == json_error_null_character ? "a string has \\u0000" : fault.text);
  return json_is_object(json)
             ? g_steal_pointer(&json)
             : fail_null(error, ERROR_META, "The request's body must be a JSON object");
}

gboolean input_check(const json_t *object, const char *key, json_type type, Need need,
                     GError **error) {
  static const char *const nouns[] = {[JSON_OBJECT] = "an object",
                                      [JSON_ARRAY] = "a list",
                                      [JSON_STRING] = "a string",
                                      [JSON_TRUE] = "true or false"};
  const json_t *value = json_object_get(object, key);
  if (value == NULL || json_is_null(value))
    return need == OPTIONAL ||
           fail(error, ERROR_META, "The request lacks '%s', which must be %s", key, nouns[type]);
  return (json_is_boolean(value) ? JSON_TRUE : json_typeof(value)) == type ||
         fail(error, ERROR_META, "The request's '%s' must be %s", key, nouns[type]);
}

gboolean input_check_texts(const json_t *object, const char *key, json_type type, GError **error) {
  if (!input_check(object, key, type, OPTIONAL, error))
    return FALSE;
  json_t *holder = json_object_get(object, key);
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach (holder, name, value) {
    if (!json_is_string(value))
      return fail(error, ERROR_META, "In the request's '%s', '%s' must be a string", key, name);
  }
  for (size_t index = 0; index < json_array_size(holder); index++)
    if (!json_is_string(json_array_get(holder, index)))
      return fail(error, ERROR_META, "The request's '%s' must be a list of strings", key);
  return TRUE;
}

/* Java writes a space as a plus, in a path too. */
static char *unescape(const char *escaped, GError **error) {
  g_autofree char *spaced = g_strdelimit(g_strdup(escaped), "+", ' ');
  g_autofree char *text = g_uri_unescape_string(spaced, NULL);
  if (text == NULL || !g_utf8_validate(text, -1, NULL))
    return fail_null(error, ERROR_META, "'%s' in the URL is not percent-encoded UTF-8", escaped);
  return g_steal_pointer(&text);
}

/* Hive would take what follows an @ for the name of another catalog. */
static Name *name_of(const char *namespace, const char *object, GError **error) {
  return *namespace != '@' ? name_new(NULL, namespace, object)
                           : fail_null(error, ERROR_META, "A namespace cannot begin with @");
}

Name *input_name_in_path(const char *namespace, const char *object, GError **error) {
  g_autofree char *levels = unescape(namespace, error);
  g_autofree char *name = levels != NULL && object != NULL ? unescape(object, error) : NULL;
  if (levels == NULL || (object != NULL && name == NULL))
    return NULL;
  return name_of(g_strdelimit(levels, "\x1f", '.'), name, error);
}

static Name *name_in(const json_t *holder, const char *object, GError **error) {
  if (!input_check(holder, "namespace", JSON_ARRAY, REQUIRED, error) ||
      !input_check_texts(holder, "namespace", JSON_ARRAY, error))
    return NULL;
  const json_t *levels = json_object_get(holder, "namespace");
  g_autoptr(GString) joined = g_string_new(NULL);
  for (size_t index = 0; index < json_array_size(levels); index++)
    g_string_append_printf(joined, "%s%s", index > 0 ? "." : "",
                           json_string_value(json_array_get(levels, index)));
  return name_of(joined->str, object, error);
}

Name *input_namespace(const json_t *holder, GError **error) {
  return name_in(holder, NULL, error);
}

Name *input_identifier(const json_t *holder, const char *key, GError **error) {
  const json_t *identifier = json_object_get(holder, key);
  if (!input_check(holder, key, JSON_OBJECT, REQUIRED, error) ||
      !input_check(identifier, "name", JSON_STRING, REQUIRED, error))
    return NULL;
  return name_in(identifier, member_text(identifier, "name"), error);
}

gboolean input_query(const RestRequest *request, const char *key, char **value, GError **error) {
  const char *escaped = text_map_get(request->query, key);
  *value = escaped != NULL ? unescape(escaped, error) : NULL;
  return escaped == NULL || *value != NULL;
}

gboolean input_choice(const RestRequest *request, const char *key, const char *first,
                      const char *second, gboolean *is_second, GError **error) {
  g_autofree char *value = NULL;
  if (!input_query(request, key, &value, error))
    return FALSE;
  *is_second = text_equal_caseless(value, second);
  return value == NULL || *is_second || text_equal_caseless(value, first) ||
         fail(error, ERROR_META, "%s is '%s', but must be %s or %s", key, value, first, second);
}
