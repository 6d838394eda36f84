#include "catalog/iceberg/namespace_properties.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/databases.h"
#include "store/record/record.h"
#include "warehouse/location.h"

#define OWNER_KEY "hive.metastore.database.owner"
#define OWNER_TYPE_KEY "hive.metastore.database.owner-type"

HmsDatabase *namespace_new(const Name *name, const char *user) {
  HmsDatabase *database = HMS_NEW(DATABASE);
  HMS_SET_TEXT(database, name, name->database);
  HMS_TAKE_TEXT(database, locationUri, database_usual_location(name->database));
  HMS_SET_TEXT(database, ownerName, text_or(user, g_get_user_name()));
  HMS_SET(database, ownerType, HMS_PRINCIPAL_TYPE_USER);
  HMS_MARK(database, parameters);
  return database;
}

GHashTable *namespace_properties(const HmsDatabase *database) {
  const char *const fields[][2] = {{"location", database->locationUri},
                                   {"comment", database->description},
                                   {OWNER_KEY, database->ownerName},
                                   {OWNER_TYPE_KEY, database->ownerName != NULL
                                                        ? principal_type_name(database->ownerType)
                                                        : NULL}};
  GHashTable *properties = text_map_new();
  text_map_add_all(properties, database->parameters);
  for (guint index = 0; index < G_N_ELEMENTS(fields); index++)
    if (fields[index][1] != NULL)
      text_map_set(properties, fields[index][0], fields[index][1]);
  return properties;
}

static gboolean set_location(HmsDatabase *database, const char *location, GError **error) {
  if (!text_is_blank(location) && !location_is_absolute(location))
    return fail(error, ERROR_INVALID_INPUT, "The location %s is not an absolute path or URL",
                location);
  HMS_TAKE_TEXT(database, locationUri,
                text_is_blank(location) ? database_usual_location(database->name)
                                        : location_qualify(location, settings()->warehouse_root));
  return TRUE;
}

static gboolean set_owner_type(HmsDatabase *database, const char *type, GError **error) {
  HMS_SET(database, ownerType, principal_type_parse(text_or(type, "USER")));
  return database->ownerType != 0 ||
         fail(error, ERROR_INVALID_INPUT,
              OWNER_TYPE_KEY " is '%s', but must be USER, ROLE or GROUP", type);
}

gboolean namespace_set_property(HmsDatabase *database, const char *key, const char *value,
                                GError **error) {
  /* Some clients store a parameter of a field's name, which would show once the field is gone. */
  text_map_set(database->parameters, key, NULL);
  if (text_equal(key, "location"))
    return set_location(database, value, error);
  if (text_equal(key, OWNER_TYPE_KEY))
    return set_owner_type(database, value, error);
  if (text_equal(key, "comment"))
    HMS_SET_TEXT(database, description, value);
  else if (text_equal(key, OWNER_KEY))
    HMS_SET_TEXT(database, ownerName, value);
  else
    text_map_set(database->parameters, key, value);
  return TRUE;
}
