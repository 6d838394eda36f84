#include "config/environment.h"

#include "base/text.h"
#include "config/declarations.h"
#include "config/origins.h"

/* A variable for a setting such as s3.bucket.NAME.endpoint. */
typedef struct {
  const char *prefix;
  /* As the variable spells it. */
  char *name;
  const Declaration *declaration;
} Named;

static void named_clear(Named *self) {
  g_free(self->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Named, named_clear)

static char *as_in_variable(const char *text) {
  return g_strdelimit(g_ascii_strup(text, -1), ".-", '_');
}

static char *variable_of(const char *setting) {
  g_autofree char *name = g_strconcat("icelatch.", setting, NULL);
  return as_in_variable(name);
}

/* Kubernetes makes these for each service, such as icelatch or icelatch-rest. */
static gboolean describes_a_service(const char *variable) {
  return g_regex_match_simple(
      "_(SERVICE_HOST|SERVICE_PORT_.*|PORT|PORT_\\d+_(TCP|UDP|SCTP)(_[A-Z]+)?)$", variable,
      G_REGEX_RAW, 0);
}

/* White space is trimmed as in the file, except from a secret, where it may be meant. */
static gboolean apply(Settings *into, const char *setting, const Declaration *declaration,
                      const char *variable, GError **error) {
  g_autofree char *copy = g_strdup(text_or(g_getenv(variable), ""));
  const char *value = declaration->is_secret ? copy : text_strip(copy);
  if (*value == '\0' ||
      origins_set(into, setting, value, (Origin){FROM_ENVIRONMENT, variable, NULL}, error))
    return TRUE;
  g_prefix_error(error, "%s: ", variable);
  return FALSE;
}

gboolean environment_apply(Settings *into, GError **error) {
  for (const Declaration *setting = declarations; setting->name != NULL; setting++) {
    g_autofree char *variable = variable_of(setting->name);
    if (!apply(into, setting->name, setting, variable, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean match(Named *self, const char *variable, const char *prefix,
                      const Declaration *declaration) {
  g_autofree char *start = variable_of(prefix);
  g_autofree char *end = as_in_variable(strchr(declaration->name, '.'));
  if (!g_str_has_prefix(variable, start) || !g_str_has_suffix(variable, end) ||
      strlen(variable) <= strlen(start) + strlen(end))
    return FALSE;
  *self = (Named){
      prefix, g_strndup(variable + strlen(start), strlen(variable) - strlen(start) - strlen(end)),
      declaration};
  return TRUE;
}

static gboolean parse_named(Named *self, const char *variable) {
  if (!g_str_has_prefix(variable, "ICELATCH_") || describes_a_service(variable))
    return FALSE;
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    if (declaration_bucket_offset(setting) >= 0 &&
        match(self, variable, *setting->name == 's' ? "s3.bucket." : "gs.bucket.", setting))
      return TRUE;
  for (const Declaration *limit = proxy_declarations; limit->name != NULL; limit++)
    if (match(self, variable, PROXY_PREFIX, limit))
      return TRUE;
  return FALSE;
}

static gboolean is_for_a_bucket(const Named *self) {
  return !text_equal(self->prefix, PROXY_PREFIX);
}

/* The sections that the other sources have, and that the variable may mean. */
static GPtrArray *known_sections(const Settings *from, const Named *named) {
  g_autofree char *section = g_strconcat(named->prefix, named->name, NULL);
  g_autofree char *start = variable_of(named->prefix);
  g_autofree char *wanted = g_strconcat(start, named->name, NULL);
  GPtrArray *found = text_list_new();
  g_autoptr(GList) settings_given = g_hash_table_get_keys(from->origins);
  for (const GList *link = settings_given; link != NULL; link = link->next) {
    const char *setting = link->data;
    g_autofree char *known = g_strndup(setting, strrchr(setting, '.') - setting);
    g_autofree char *spelled = variable_of(known);
    if ((text_equal(spelled, wanted) || text_equal(known, section)) &&
        !text_list_contains(found, known))
      g_ptr_array_add(found, g_steal_pointer(&known));
  }
  return found;
}

/* A user's name is never matched loosely, since that would give another user the same rights. */
static char *new_section(const Named *named) {
  g_autofree char *upper = g_ascii_strup(named->name, -1);
  g_autofree char *lower = g_ascii_strdown(named->name, -1);
  if (is_for_a_bucket(named))
    return g_strconcat(named->prefix, g_strdelimit(lower, "_", '-'), NULL);
  return g_strconcat(named->prefix, text_equal(upper, named->name) ? lower : named->name, NULL);
}

static gboolean apply_named(Settings *into, const char *variable, GError **error) {
  g_auto(Named) named = {0};
  if (text_is_empty(g_getenv(variable)) || !parse_named(&named, variable))
    return TRUE;
  g_autoptr(GPtrArray) sections = known_sections(into, &named);
  if (sections->len == 0) {
    g_ptr_array_add(sections, new_section(&named));
    if (is_for_a_bucket(&named))
      settings_scope(into, sections->pdata[0])->is_named_loosely = TRUE;
  }
  for (guint index = 0; index < sections->len; index++) {
    g_autofree char *setting =
        g_strconcat(sections->pdata[index], strchr(named.declaration->name, '.'), NULL);
    if (!apply(into, setting, named.declaration, variable, error))
      return FALSE;
  }
  return TRUE;
}

gboolean environment_apply_named(Settings *into, GError **error) {
  g_auto(GStrv) variables = g_listenv();
  for (char **variable = variables; *variable != NULL; variable++)
    if (!apply_named(into, *variable, error))
      return FALSE;
  return TRUE;
}

static gboolean is_misspelled(const char *variable) {
  gboolean is_in_a_section = FALSE;
  for (const Declaration *setting = declarations; setting->name != NULL; setting++) {
    g_autofree char *known = variable_of(setting->name);
    if (text_equal(known, variable))
      return FALSE;
    g_autofree char *section = g_strndup(setting->name, strcspn(setting->name, ".") + 1);
    g_autofree char *start = variable_of(section);
    is_in_a_section |= g_str_has_prefix(variable, start);
  }
  g_auto(Named) named = {0};
  return is_in_a_section && !describes_a_service(variable) && !parse_named(&named, variable);
}

GPtrArray *environment_misspellings(void) {
  GPtrArray *found = text_list_new();
  g_auto(GStrv) variables = g_listenv();
  for (char **variable = variables; *variable != NULL; variable++)
    if (g_str_has_prefix(*variable, "ICELATCH_") && is_misspelled(*variable))
      g_ptr_array_add(found, g_strdup(*variable));
  return found;
}
