#include "config/secrets.h"

#include "base/log.h"
#include "base/text.h"
#include "config/declarations.h"
#include "config/origins.h"

/* A pasted password may hold any character, so it ends at the last "@" that a host and a database
 * follow. */
#define UP_TO_HOST ".*@(?=[^@/?#]*/(?!.*://))"

gboolean secrets_read_file(Settings *chosen, const char *setting, GError **error) {
  g_autofree char *file_setting = g_strconcat(setting, "-file", NULL);
  g_autofree char *path = settings_get(chosen, file_setting);
  g_autofree char *given = settings_get(chosen, setting);
  if (path == NULL)
    return TRUE;
  const Origin of_file = origins_get(chosen, file_setting);
  const Origin of_secret = origins_get(chosen, setting);
  if (given != NULL && of_secret.source > of_file.source) {
    log_warning("%s from %s is not read, because %s gives %s", file_setting, of_file.place,
                of_secret.place, setting);
    return TRUE;
  }
  g_autofree char *secret = text_read_secret(path, file_setting, error);
  if (secret == NULL && of_file.source == FROM_ENVIRONMENT)
    g_prefix_error(error, "%s: ", of_file.place);
  const Origin origin = {MAX(of_file.source, of_secret.source), of_file.place, file_setting};
  return secret != NULL && origins_set(chosen, setting, secret, origin, error);
}

static char *replace(const char *pattern, const char *text, const char *replacement) {
  g_autoptr(GRegex) regex =
      g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
  return result != NULL ? result : g_strdup(HIDDEN);
}

/* Where a URL can be read in two ways, this hides what is secret in either. */
static char *hide_in_urls(const char *text) {
  static const char *const steps[][2] = {
      {"(://[^:]*:)(?:" UP_TO_HOST "|(?!\\d+[/,][^@:]*\\?\\w+=).*@)", "\\1" HIDDEN "@"},
      {"(https?://)[^:/@]+@", "\\1" HIDDEN "@"},
      {"([?&;]\\s*[-\\w%]*(?:%|pass|pwd|secret|token|sig|credential|(?<!ssl)key)[-\\w%]*\\s*=)"
       ".*?(?=&[a-z_]+=|\\z)",
       "\\1" HIDDEN}};
  char *hidden = g_strdup(text);
  for (guint index = 0; index < G_N_ELEMENTS(steps); index++) {
    g_autofree char *before = hidden;
    hidden = replace(steps[index][0], before, steps[index][1]);
  }
  return hidden;
}

static gboolean is_secret(const char *setting) {
  const Declaration *declaration = declaration_names_a_bucket(setting)
                                       ? declaration_for_all_buckets(setting)
                                       : declaration_of(setting);
  return declaration != NULL && declaration->is_secret;
}

char *secrets_hide(const char *setting, const char *value) {
  const gboolean has_url = strstr(value, "://") != NULL;
  const gboolean is_garbled_store =
      text_equal(setting, "store.url") && !has_url && !g_str_has_prefix(value, "sqlite:");
  if (is_secret(setting) || is_garbled_store)
    return g_strdup(HIDDEN);
  return has_url ? hide_in_urls(value) : g_strdup(value);
}

gboolean secrets_url_has_user(const char *url) {
  return g_regex_match_simple("://" UP_TO_HOST "|[?&]user=", url, G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

gboolean secrets_url_has_password(const char *url) {
  return g_regex_match_simple("://[^:]*:" UP_TO_HOST "|[?&]password=", url,
                              G_REGEX_DOTALL | G_REGEX_RAW, 0);
}
