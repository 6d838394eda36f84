#include "config/site/site.h"

#include "base/error.h"
#include "base/text.h"

const Property *site_find(const Site *self, const char *key, const char *older_name) {
  g_autofree char *name = g_strconcat("hive.metastore.", key, NULL);
  const Property *older = properties_find(self->properties, text_or(older_name, name));
  const Property *newer = properties_find(self->properties, name + strlen("hive."));
  return newer != NULL ? newer : older;
}

gboolean site_is_overridden(const Site *self, const char *setting) {
  return origins_get(self->into, setting).source > FROM_SITE;
}

Origin site_origin(const Property *property) {
  return (Origin){FROM_SITE, property->place, property->name};
}

static char *describe_variable(const Property *property) {
  const char *name = property->unset_variable;
  if (g_str_has_prefix(name, "env.") || g_str_has_prefix(name, "env:"))
    return g_strdup_printf("uses ${%s}, which has no value; set that environment variable", name);
  return g_strdup_printf("uses ${%s}, which has no value; give one with -D %s=VALUE", name,
                         name + (g_str_has_prefix(name, "system:") ? strlen("system:") : 0));
}

gboolean site_check(const Property *property, GError **error) {
  if (property == NULL || property->unset_variable == NULL)
    return TRUE;
  g_autofree char *fault = describe_variable(property);
  return fail(error, ERROR_USAGE, "%s: %s %s", property->place, property->name, fault);
}

gboolean site_derive(const Site *self, const char *setting, const char *value,
                     const Property *property, GError **error) {
  if (property == NULL || site_is_overridden(self, setting))
    return TRUE;
  if (!site_check(property, error))
    return FALSE;
  if (origins_set(self->into, setting, value, site_origin(property), error))
    return TRUE;
  g_prefix_error(error, "%s: %s: ", property->place, property->name);
  return FALSE;
}

gboolean site_copy(const Site *self, const char *setting, const Property *property,
                   GError **error) {
  return property == NULL || site_derive(self, setting, property->value, property, error);
}

gboolean site_default(const Site *self, const char *setting, const char *value, const char *key,
                      GError **error) {
  return origins_set(self->into, setting, value, (Origin){FROM_DEFAULT, NULL, key}, error);
}

static char *G_GNUC_PRINTF(2, 0)
    say_of(const Property *property, const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  return property != NULL ? g_strdup_printf("%s: %s %s", property->place, property->name, text)
                          : g_steal_pointer(&text);
}

void site_warn(const Site *self, const Property *property, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(self->warnings, say_of(property, format, arguments));
  va_end(arguments);
}

void site_warn_of_variable(const Site *self, const Property *property, const char *outcome) {
  g_autofree char *fault = describe_variable(property);
  site_warn(self, property, "%s: it %s", outcome, fault);
}

void site_warn_of_days(const Site *self, const char *setting, const Property *property,
                       const char *unit) {
  if (property != NULL && !site_is_overridden(self, setting) &&
      g_regex_match_simple("^\\d{1,3}$", property->value, G_REGEX_RAW, 0))
    site_warn(self, property, "is taken as %s %s, but to Hive 4 it is days; write %sd for that",
              property->value, unit, property->value);
}

gboolean site_refuse(const Site *self, const Property *property, GError **error, const char *format,
                     ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *fault = say_of(property, format, arguments);
  va_end(arguments);
  if (self->purpose != FOR_SHOWING)
    return fail(error, ERROR_USAGE, "%s", fault);
  site_warn(self, NULL, "a server would not start: %s", fault);
  return TRUE;
}
