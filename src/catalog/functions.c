#include "catalog/functions.h"

#include "base/text.h"
#include "catalog/change/events.h"
#include "catalog/table/table_rules.h"
#include "store/database_store.h"
#include "store/function_store.h"
#include "store/record/records.h"

static gboolean check_name(const Name *name, GError **error) {
  return name_check(name, NAME_OF_DATABASE, error) &&
         (name->object != NULL || fail(error, ERROR_META, "The function has no name"));
}

static gboolean fail_missing(const Name *name, GError **error) {
  return fail(error, ERROR_NO_SUCH_OBJECT, "Function %s does not exist", name->text);
}

HmsFunction *function_get(Db *db, const Name *name, GError **error) {
  g_autoptr(GPtrArray) found =
      check_name(name, error) ? function_store_read(db, name, error) : NULL;
  return found != NULL && (found->len > 0 || fail_missing(name, error))
             ? g_object_ref(found->pdata[0])
             : NULL;
}

GPtrArray *function_list_all(Db *db, const Name *catalog, GError **error) {
  return function_store_read(db, catalog, error);
}

static int compare_names(gconstpointer left, gconstpointer right) {
  return g_strcmp0((*(HmsFunction *const *)left)->functionName,
                   (*(HmsFunction *const *)right)->functionName);
}

GPtrArray *function_list(Db *db, const Name *database, const char *pattern, GError **error) {
  g_autoptr(Pattern) parsed =
      name_check(database, NAME_OF_DATABASE, error) ? pattern_new(pattern, error) : NULL;
  g_autoptr(GPtrArray) all = parsed != NULL ? function_store_read(db, database, error) : NULL;
  if (all == NULL)
    return NULL;
  g_autoptr(GPtrArray) matching = hms_list_new();
  for (guint index = 0; index < all->len; index++) {
    HmsFunction *function = all->pdata[index];
    if (pattern_matches(parsed, text_or(function->functionName, ""), error))
      g_ptr_array_add(matching, g_object_ref(function));
    else if (*error != NULL)
      return NULL;
  }
  g_ptr_array_sort(matching, compare_names);
  return g_steal_pointer(&matching);
}

GPtrArray *function_list_names(Db *db, const Name *database, const char *pattern, GError **error) {
  g_autoptr(GPtrArray) functions = function_list(db, database, pattern, error);
  if (functions == NULL)
    return NULL;
  GPtrArray *names = text_list_new();
  for (guint index = 0; index < functions->len; index++)
    g_ptr_array_add(names,
                    g_strdup(text_or(((HmsFunction *)functions->pdata[index])->functionName, "")));
  return names;
}

static gboolean check_resources(const GPtrArray *resources, GError **error) {
  for (guint index = 0; index < resources->len; index++) {
    const HmsResourceUri *resource = resources->pdata[index];
    if (resource->uri == NULL || resource->resourceType < HMS_RESOURCE_TYPE_JAR ||
        resource->resourceType > HMS_RESOURCE_TYPE_ARCHIVE)
      return fail(error, ERROR_META, "Each resource needs a URI and a type: JAR, FILE or ARCHIVE");
  }
  return TRUE;
}

static gboolean prepare(HmsFunction *function, const Name *name, GError **error) {
  if (!check_name(name, error))
    return FALSE;
  if (!name_is_plain(function->functionName))
    return fail(error, ERROR_INVALID_OBJECT,
                "'%s' is not a valid function name: use letters, digits and _",
                function->functionName);
  if (function->className == NULL)
    return fail(error, ERROR_INVALID_OBJECT, "Function %s has no class name", name->text);
  if (!function->__isset_ownerType || principal_type_name(function->ownerType) == NULL)
    return fail(error, ERROR_META, "Function %s needs an owner type: USER, ROLE or GROUP",
                name->text);
  if (!function->__isset_functionType || function->functionType != HMS_FUNCTION_TYPE_JAVA)
    return fail(error, ERROR_META, "Function %s needs the function type JAVA", name->text);
  HMS_SET_TEXT(function, catName, name->catalog);
  HMS_SET_TEXT(function, dbName, name->database);
  HMS_SET_TEXT(function, functionName, name->object);
  return check_resources(function->resourceUris, error);
}

/* `id` is 0 if the name is free. */
typedef struct {
  gint64 database_id;
  gint64 id;
} Place;

/* Holding the database's row orders the changes to its functions, and keeps it from being dropped.
 */
static gboolean lock_place(Db *db, const Name *name, Place *place, GError **error) {
  g_autoptr(StoredDatabase) database = database_store_lock(db, name, error);
  if (database == NULL)
    return FALSE;
  place->database_id = database->id;
  return function_store_find(db, database->id, name->object, &place->id, error);
}

static gboolean lock_existing(Db *db, const Name *name, Place *place, GError **error) {
  return check_name(name, error) && lock_place(db, name, place, error) &&
         (place->id != 0 || fail_missing(name, error));
}

static gboolean fail_taken(const Name *name, GError **error) {
  return fail(error, ERROR_ALREADY_EXISTS, "Function %s already exists", name->text);
}

/* A create has no `name`, and a drop no `wanted`. */
typedef struct {
  const Name *name;
  const Name *new_name;
  const HmsFunction *wanted;
} FunctionChange;

static gboolean apply_create(gpointer change, Unit *unit, GError **error) {
  const FunctionChange *self = change;
  Place place = {0};
  if (!lock_place(unit->db, self->new_name, &place, error))
    return FALSE;
  if (place.id != 0)
    return fail_taken(self->new_name, error);
  event_function(unit, NULL, self->wanted);
  return function_store_insert(unit->db, place.database_id, self->wanted, error);
}

gboolean function_create(const Change *change, HmsFunction *function, GError **error) {
  g_autoptr(Name) name = name_new(function->catName, function->dbName, function->functionName);
  function->createTime = seconds_now();
  return prepare(function, name, error) &&
         unit_apply(change, apply_create, &(FunctionChange){NULL, name, function}, error);
}

static gboolean apply_alter(gpointer change, Unit *unit, GError **error) {
  const FunctionChange *self = change;
  Place from = {0};
  Place to = {0};
  if (!lock_existing(unit->db, self->name, &from, error))
    return FALSE;
  if (!lock_place(unit->db, self->new_name, &to, error))
    return FALSE;
  if (to.id != 0 && to.id != from.id)
    return fail_taken(self->new_name, error);
  if (!function_store_update(unit->db, from.id, to.database_id, self->wanted, error))
    return FALSE;
  /* It may have kept its resources. */
  g_autoptr(HmsFunction) stored = function_get(unit->db, self->new_name, error);
  if (stored != NULL)
    event_function(unit, self->name, stored);
  return stored != NULL;
}

gboolean function_alter(const Change *change, const Name *name, HmsFunction *wanted,
                        GError **error) {
  g_autoptr(Name) new_name = name_new(wanted->catName, wanted->dbName, wanted->functionName);
  if (!text_equal(name->catalog, new_name->catalog))
    return fail(error, ERROR_META, "A function cannot move to another catalog");
  if (prepare(wanted, new_name, error) &&
      unit_apply(change, apply_alter, &(FunctionChange){name, new_name, wanted}, error))
    return TRUE;
  /* Hive gives one exception for every fault in an alter. */
  error_recast(error, ERROR_INVALID_OBJECT, ERROR_META);
  error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_META);
  return error_recast(error, ERROR_ALREADY_EXISTS, ERROR_META);
}

static gboolean apply_drop(gpointer change, Unit *unit, GError **error) {
  Place place = {0};
  if (!lock_existing(unit->db, ((FunctionChange *)change)->name, &place, error))
    return FALSE;
  event_function(unit, ((FunctionChange *)change)->name, NULL);
  return function_store_delete(unit->db, place.id, error);
}

gboolean function_drop(const Change *change, const Name *name, GError **error) {
  return unit_apply(change, apply_drop, &(FunctionChange){.name = name}, error);
}
