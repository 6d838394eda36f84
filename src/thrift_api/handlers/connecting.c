/* What clients call when they connect, and fb303's status calls. */
#include "thrift_api/api.h"

#include "call/session_settings.h"
#include "config/hive_keys.h"
#include "txn/transactions.h"

#include <config.h>

/* Of a text that is kept for as long as the connection lasts. */
enum { LONGEST_KEPT_TEXT = 4096 };

static gboolean check_length(const char *what, const char *text, GError **error) {
  return text == NULL || strlen(text) <= LONGEST_KEPT_TEXT ||
         fail(error, ERROR_META, "The %s has %zu bytes, and may have at most %d", what,
              strlen(text), LONGEST_KEPT_TEXT);
}

API(get_meta_conf) {
  g_autofree char *value = session_setting_get(call->session, args->key);
  return session_setting_check_name(args->key, error) && reply_text(call, value);
}

API(set_meta_conf) {
  return check_length("value", args->value, error) &&
         session_setting_set(call->session, args->key, args->value, error);
}

API(get_config_value) {
  const char *name = args->name;
  if (name != NULL && (!g_regex_match_simple("^(hive|hdfs|mapred|metastore)", name, 0, 0) ||
                       g_regex_match_simple("password", name, G_REGEX_CASELESS, 0)))
    return fail(error, ERROR_CONFIG_VAL_SECURITY,
                "For security reasons, the config key %s cannot be accessed", name);
  /* Trino asks so that it can keep its transactions alive. */
  if (text_equal(hive_key_of(name), "txn.timeout") && !txn_is_ours())
    return fail(error, ERROR_FORWARD, "Transactions time out where they are kept");
  g_autofree char *value = session_setting_get(call->session, name);
  return reply_text(call, text_or(value, args->default_value));
}

API(set_ugi) {
  if (!check_length("user's name", args->user_name, error))
    return FALSE;
  if (call->session->identity.proof == NOT_PROVED)
    hms_replace_text(&call->session->user, g_strdup(args->user_name));
  GPtrArray *names = text_list_copy(args->group_names);
  g_ptr_array_add(names, g_strdup(args->user_name));
  return reply_texts(call, names);
}

/* Nothing is cached, so there is nothing to flush. */
API(flush_cache) {
  return TRUE;
}

API(get_name) {
  return reply_text(call, PACKAGE_NAME);
}

/* Clients read this as the version of the protocol. */
API(get_version) {
  return reply_text(call, "4.0.0");
}

API(get_status) {
  return reply_i32(call, HMS_SERVICE_STATUS_ALIVE);
}

API(get_status_details) {
  return reply_text(call, PACKAGE_STRING);
}

API(alive_since) {
  return reply_i64(call, call->session->server_start);
}
