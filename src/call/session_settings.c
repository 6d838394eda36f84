#include "call/session_settings.h"

#include "base/error.h"
#include "base/text.h"
#include "config/hive_keys.h"

#define COLUMN_TYPES_KEY "disallow.incompatible.col.type.changes"
#define SWITCH "true|false", "it must be true or false"

typedef struct {
  const char *key;
  /* NULL for that of the server's own setting. */
  const char *initial;
  const char *allowed;
  const char *otherwise;
} SessionSetting;

static const SessionSetting known[] = {
    {COLUMN_TYPES_KEY, NULL, SWITCH},
    /* These choose a stock server's means, and not its answers. Clients read them: Spark prunes
     * partitions itself after an error only if try.direct.sql is false. */
    {"try.direct.sql", "true", SWITCH},
    {"try.direct.sql.ddl", "true", SWITCH},
    {"expression.proxy", "",
     "|.*\\.(PartitionExpressionForMetastore|(Msck|Default)PartitionExpressionProxy)",
     "icelatch reads only the expressions of Hive's own proxies"},
    /* No call is cut short for its time, and no client is turned away for its capabilities. */
    {"client.socket.timeout", "600",
     "\\d+ *([dhmsl]|ms|us|ns|(day|hour|min|sec|msec|usec|nsec)[a-z]*)?",
     "it must be a duration such as 600s"},
    {"client.capability.check", "true", SWITCH},
    {"partition.name.whitelist.pattern", "", "",
     "icelatch checks no pattern on partitions' values"},
    {"partition.order.expr", "", "|(\"?PARTITIONS\"?\\.)?\"?PART_NAME\"?( +asc)?",
     "icelatch gives partitions only in the order of their names"}};

static const SessionSetting *find(const char *name) {
  for (guint index = 0; index < G_N_ELEMENTS(known); index++)
    if (text_equal(known[index].key, hive_key_of(name)))
      return &known[index];
  return NULL;
}

gboolean session_setting_check_name(const char *name, GError **error) {
  return find(name) != NULL ||
         fail(error, ERROR_META, "Invalid configuration key %s", text_or(name, "null"));
}

gboolean session_setting_set(Session *session, const char *name, const char *value,
                             GError **error) {
  if (!session_setting_check_name(name, error))
    return FALSE;
  const SessionSetting *setting = find(name);
  g_autofree char *whole = g_strdup_printf("^\\s*(%s)\\s*$", setting->allowed);
  if (value != NULL && !g_regex_match_simple(whole, value, G_REGEX_CASELESS, 0))
    return fail(error, ERROR_META, "Invalid configuration value %.100s for key %s: %s", value, name,
                setting->otherwise);
  text_map_set(session->configuration, setting->key, value);
  return TRUE;
}

char *session_setting_get(const Session *session, const char *name) {
  const SessionSetting *setting = find(name);
  const char *own = setting != NULL ? text_or(text_map_get(session->configuration, setting->key),
                                              setting->initial)
                                    : NULL;
  return own != NULL ? g_strdup(own) : hive_key_value(hive_key_of(name));
}

AutomaticChoice session_checks_column_types(const Session *session) {
  const char *value = text_map_get(session->configuration, COLUMN_TYPES_KEY);
  if (value == NULL)
    return CHOICE_AUTO;
  g_autofree char *word = text_fold(value);
  return text_is_true(word) ? CHOICE_TRUE : CHOICE_FALSE;
}
