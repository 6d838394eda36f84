#include "rest_api/route_objects.h"

#include "base/member.h"
#include "base/text.h"
#include "rest_api/input.h"

/* Takes over the name. */
static void add(AccessList *list, Action action, ObjectKind kind, Name *name) {
  access_list_add(list,
                  (Access){action, kind, .name = name != NULL ? name : name_new(NULL, NULL, NULL)});
}

/* A namespace has no children, but asking for them tells whether it exists. */
static void add_parent(AccessList *list, const char *parent) {
  if (text_is_empty(parent))
    add(list, ACTION_READ, OBJECT_CATALOG, NULL);
  else
    add(list, ACTION_READ, OBJECT_DATABASE, input_name_in_path(parent, NULL, NULL));
}

/* A staged create ends as an update. */
static void add_update(AccessList *list, const json_t *change, Name *name) {
  const gboolean creates = requirements_assert_create(json_object_get(change, "requirements"));
  add(list, creates ? ACTION_CREATE : ACTION_WRITE, OBJECT_TABLE, name);
}

static void add_new_entry(AccessList *list, const RestCall *call) {
  g_autoptr(Name) name = name_new(NULL, call->name->database, member_text(call->body, "name"));
  add(list, ACTION_CREATE, OBJECT_TABLE, name_copy(name));
  if (json_is_true(json_object_get(call->body, "overwrite")))
    add(list, ACTION_DROP, OBJECT_TABLE, name_copy(name));
}

static void add_transaction(AccessList *list, const json_t *changes) {
  for (size_t index = 0; index < json_array_size(changes); index++) {
    const json_t *change = json_array_get(changes, index);
    add_update(list, change, input_identifier(change, "identifier", NULL));
  }
}

AccessList *route_objects(const RestCall *call) {
  AccessList *list = access_list_new();
  const Action action = call->route->action;
  switch (call->route->objects) {
  case ON_NOTHING:
    break;
  case ON_CATALOG:
    add_parent(list, text_map_get(call->request->query, "parent"));
    break;
  case ON_PATH:
    add(list, action, call->name->object != NULL ? OBJECT_TABLE : OBJECT_DATABASE,
        name_copy(call->name));
    break;
  case ON_NEW_NAMESPACE:
    add(list, action, OBJECT_DATABASE, input_namespace(call->body, NULL));
    break;
  case ON_NEW_ENTRY:
    add_new_entry(list, call);
    break;
  case ON_UPDATE:
    add_update(list, call->body, name_copy(call->name));
    break;
  case ON_RENAME:
    add(list, ACTION_DROP, OBJECT_TABLE, input_identifier(call->body, "source", NULL));
    add(list, ACTION_CREATE, OBJECT_TABLE, input_identifier(call->body, "destination", NULL));
    break;
  case ON_TRANSACTION:
    add_transaction(list, json_object_get(call->body, "table-changes"));
    break;
  }
  return list;
}
