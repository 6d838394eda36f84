#include "catalog/change/events.h"

#include "base/text.h"
#include "catalog/change/audit_words.h"
#include "catalog/table/table_rules.h"
#include "config/settings.h"
#include "wire/json.h"

#include <jansson.h>

static json_t *object_json(gconstpointer object) {
  g_autofree char *text = object != NULL ? wire_to_json(object) : NULL;
  return text != NULL ? json_string(text) : json_null();
}

/* Takes over `message`, and adds to it the fields that every event has. */
static HmsNotificationEvent *add_event(Unit *unit, const char *type, const Name *about,
                                       json_t *message) {
  json_auto_t *owned = message;
  HmsNotificationEvent *event = HMS_NEW(NOTIFICATION_EVENT);
  event->eventTime = seconds_now();
  json_object_update_new(owned,
                         json_pack("{s:s, s:s, s:s, s:i}", "server", "", "servicePrincipal", "",
                                   "db", about->database, "timestamp", event->eventTime));
  event->eventType = g_strdup(type);
  event->catName = g_strdup(about->catalog);
  event->dbName = g_strdup(about->database);
  event->tableName = g_strdup(about->object);
  event->messageFormat = g_strdup("json-0.2");
  /* In ASCII, so that a latin1 column holds any event. */
  event->message = json_dumps(owned, JSON_COMPACT | JSON_ENSURE_ASCII);
  unit_add_event(unit, event);
  return event;
}

void event_database(Unit *unit, const HmsDatabase *before, const HmsDatabase *after) {
  audit_database(unit, before, after);
  if (!settings()->writes_events)
    return;
  const HmsDatabase *either = before != NULL ? before : after;
  g_autoptr(Name) name = name_new(either->catalogName, either->name, NULL);
  if (before != NULL && after != NULL)
    add_event(unit, "ALTER_DATABASE", name,
              json_pack("{s:o, s:o}", "dbObjBeforeJson", object_json(before), "dbObjAfterJson",
                        object_json(after)));
  else
    add_event(unit, before == NULL ? "CREATE_DATABASE" : "DROP_DATABASE", name,
              json_pack("{s:o}", "dbJson", object_json(either)));
}

/* Hive has no event for an alter of a function, and its readers refuse one that they do not know.
 */
void event_function(Unit *unit, const Name *before, const HmsFunction *after) {
  audit_function(unit, before, after);
  if (settings()->writes_events && before != NULL) {
    g_autoptr(Name) database = name_new(before->catalog, before->database, NULL);
    add_event(unit, "DROP_FUNCTION", database, json_pack("{s:s}", "functionName", before->object));
  }
  if (settings()->writes_events && after != NULL) {
    g_autoptr(Name) database = name_new(after->catName, after->dbName, NULL);
    add_event(unit, "CREATE_FUNCTION", database,
              json_pack("{s:o}", "functionObjJson", object_json(after)));
  }
}

void event_constraints_added(Unit *unit, ConstraintKind kind, const Name *table,
                             const GPtrArray *objects) {
  static const char *const names[CONSTRAINT_KINDS][2] = {
      [CONSTRAINT_PRIMARY_KEY] = {"ADD_PRIMARYKEY", "primaryKeyListJson"},
      [CONSTRAINT_FOREIGN_KEY] = {"ADD_FOREIGNKEY", "foreignKeyListJson"},
      [CONSTRAINT_UNIQUE] = {"ADD_UNIQUECONSTRAINT", "uniqueConstraintListJson"},
      [CONSTRAINT_NOT_NULL] = {"ADD_NOTNULLCONSTRAINT", "notNullConstraintListJson"},
      [CONSTRAINT_DEFAULT] = {"ADD_DEFAULTCONSTRAINT", "defaultConstraintListJson"},
      [CONSTRAINT_CHECK] = {"ADD_CHECKCONSTRAINT", "checkConstraintListJson"}};
  unit_audit_event(unit, "add constraint", table, names[kind][0] + strlen("ADD_"), NULL);
  if (!settings()->writes_events)
    return;
  json_t *list = json_array();
  for (guint index = 0; index < objects->len; index++)
    json_array_append_new(list, object_json(objects->pdata[index]));
  add_event(unit, names[kind][0], table, json_pack("{s:o}", names[kind][1], list));
}

void event_constraint_dropped(Unit *unit, const Name *table, const char *name) {
  unit_audit_event(unit, "drop constraint", table, name, NULL);
  if (settings()->writes_events)
    add_event(unit, "DROP_CONSTRAINT", table,
              json_pack("{s:s, s:s, s:s}", "dbName", table->database, "tableName", table->object,
                        "constraintName", name));
}

static HmsNotificationEvent *add_event_about(Unit *unit, const char *type, const HmsTable *table,
                                             json_t *message) {
  g_autoptr(Name) name = name_of_table(table);
  json_object_update_new(
      message, json_pack("{s:s, s:s?}", "table", table->tableName, "tableType", table->tableType));
  return add_event(unit, type, name, message);
}

/* For every event but an alter of the table, which has both its states instead. */
static HmsNotificationEvent *add_event_with(Unit *unit, const char *type, const HmsTable *table,
                                            json_t *message) {
  json_object_set_new(message, "tableObjJson", object_json(table));
  return add_event_about(unit, type, table, message);
}

void event_table(Unit *unit, const HmsTable *before, const HmsTable *after) {
  audit_table(unit, before, after);
  if (!settings()->writes_events)
    return;
  if (before == NULL)
    add_event_with(unit, "CREATE_TABLE", after, json_pack("{s:[]}", "files"));
  else if (after == NULL)
    add_event_with(unit, "DROP_TABLE", before, json_object());
  else
    add_event_about(unit, "ALTER_TABLE", after,
                    json_pack("{s:o, s:o, s:s}", "tableObjBeforeJson", object_json(before),
                              "tableObjAfterJson", object_json(after), "isTruncateOp", "false"));
}

static json_t *values_by_key(const HmsTable *table, const HmsPartition *partition) {
  json_t *values = json_object();
  for (guint index = 0; index < MIN(table->partitionKeys->len, partition->values->len); index++)
    json_object_set_new(values, ((HmsFieldSchema *)table->partitionKeys->pdata[index])->name,
                        json_string(partition->values->pdata[index]));
  return values;
}

static json_t *list_partitions(const HmsTable *table, gpointer const *partitions, guint count) {
  json_t *list = json_array();
  for (guint index = 0; index < count; index++)
    json_array_append_new(list, values_by_key(table, partitions[index]));
  return json_pack("{s:o}", "partitions", list);
}

/* Makes one event of the first few, and returns how many. With its escapes, it stays within the
 * 16 MB that MariaDB takes in a statement by default. */
static guint add_some_partitions(Unit *unit, const HmsTable *table, gpointer const *partitions,
                                 guint count) {
  enum { MOST_BYTES = 8 * 1024 * 1024 };
  json_t *objects = json_array();
  guint taken = 0;
  for (gsize bytes = 0; taken < count && bytes < MOST_BYTES; taken++) {
    json_t *object = object_json(partitions[taken]);
    bytes += json_string_length(object);
    json_array_append_new(objects, object);
  }
  json_t *message = list_partitions(table, partitions, taken);
  json_object_update_new(message,
                         json_pack("{s:o, s:[]}", "partitionListJson", objects, "partitionFiles"));
  add_event_with(unit, "ADD_PARTITION", table, message);
  return taken;
}

gboolean event_partitions_added(Unit *unit, const HmsTable *table, const GPtrArray *partitions,
                                GError **error) {
  audit_partitions(unit, "add partitions", table, partitions);
  for (guint done = 0; settings()->writes_events && done < partitions->len;) {
    done += add_some_partitions(unit, table, partitions->pdata + done, partitions->len - done);
    if (!unit_spill_events(unit, error))
      return FALSE;
  }
  return TRUE;
}

void event_partitions_dropped(Unit *unit, const HmsTable *table, const GPtrArray *partitions) {
  audit_partitions(unit, "drop partitions", table, partitions);
  if (settings()->writes_events && partitions->len > 0)
    add_event_with(unit, "DROP_PARTITION", table,
                   list_partitions(table, partitions->pdata, partitions->len));
}

void event_partition_altered(Unit *unit, const HmsTable *table, const HmsPartition *before,
                             const HmsPartition *after) {
  audit_partition_altered(unit, table, before, after);
  if (settings()->writes_events)
    add_event_with(unit, "ALTER_PARTITION", table,
                   json_pack("{s:o, s:o, s:o, s:s}", "keyValues", values_by_key(table, before),
                             "partitionObjBeforeJson", object_json(before), "partitionObjAfterJson",
                             object_json(after), "isTruncateOp", "false"));
}

/* Hive writes each file as LOCATION#CHECKSUM#CHANGE_ROOT#SUBFOLDER. */
static json_t *describe_insert(const HmsInsertEventRequestData *insert) {
  json_t *files = json_array();
  for (guint index = 0; index < insert->filesAdded->len; index++) {
    const GPtrArray *folders = insert->subDirectoryList;
    json_array_append_new(files,
                          json_sprintf("%s###%s", (char *)insert->filesAdded->pdata[index],
                                       index < folders->len ? (char *)folders->pdata[index] : ""));
  }
  return json_pack("{s:o, s:s}", "files", files, "replace",
                   !insert->__isset_replace || insert->replace ? "true" : "false");
}

HmsNotificationEvent *event_from_client(Unit *unit, const HmsTable *table,
                                        const HmsPartition *partition,
                                        const HmsInsertEventRequestData *insert) {
  json_t *message =
      insert != NULL ? describe_insert(insert) : json_pack("{s:s}", "refreshEvent", "true");
  json_object_set_new(message, "ptnObjJson", object_json(partition));
  return add_event_with(unit, insert != NULL ? "INSERT" : "RELOAD", table, message);
}
