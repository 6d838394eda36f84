/* What the readers of a site's keys share. They fill in only what no other source has set, so a key
 * that is overridden cannot be at fault. */
#pragma once

#include "config/origins.h"
#include "config/site/properties.h"

typedef enum {
  /* Of the site's keys, only the store's are needed. */
  FOR_THE_STORE,
  /* The same, but it takes where the files are, if it can. */
  FOR_INSPECTING,
  FOR_SERVING,
  /* As for serving, but what a server would refuse to do is only a warning. */
  FOR_SHOWING,
} Purpose;

static inline gboolean purpose_is_offline(Purpose purpose) {
  return purpose == FOR_THE_STORE || purpose == FOR_INSPECTING;
}

typedef struct {
  Settings *into;
  Properties *properties;
  Purpose purpose;
  GPtrArray *warnings;
} Site;

/* As in Hive, metastore.KEY wins over the older name, whichever file has each. That name is
 * hive.metastore.KEY unless it is given. */
const Property *site_find(const Site *self, const char *key, const char *older_name);

gboolean site_is_overridden(const Site *self, const char *setting);
Origin site_origin(const Property *property);

/* Fails if it has a variable with no value. It may be NULL. */
gboolean site_check(const Property *property, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* These do nothing if the property is NULL, or the setting is overridden. */
gboolean site_copy(const Site *self, const char *setting, const Property *property,
                   GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean site_derive(const Site *self, const char *setting, const char *value,
                     const Property *property, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Gives Hive's default for an absent key to a setting that nothing has set. */
gboolean site_default(const Site *self, const char *setting, const char *value, const char *key,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The text follows the property's file and name. */
void site_warn(const Site *self, const Property *property, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void site_warn_of_variable(const Site *self, const Property *property, const char *outcome);
/* Where Hive's versions differ on the unit of a bare number, and this one looks like days. */
void site_warn_of_days(const Site *self, const char *setting, const Property *property,
                       const char *unit);

/* Fails, except FOR_SHOWING. The property may be NULL. */
gboolean site_refuse(const Site *self, const Property *property, GError **error, const char *format,
                     ...) G_GNUC_PRINTF(4, 5) G_GNUC_WARN_UNUSED_RESULT;
