#include "catalog/change/audit_words.h"

#include "base/text.h"
#include "catalog/table/table_rules.h"
#include "hive/partition_name.h"

static void add_word(GString *detail, const char *word) {
  g_string_append(g_string_append(detail, detail->len > 0 ? ", " : ""), word);
}

static void add_if_changed(GString *detail, const char *label, const char *before,
                           const char *after) {
  g_autofree char *word =
      g_strcmp0(before, after) != 0 ? g_strjoin(" ", label, text_or(after, "none"), NULL) : NULL;
  if (word != NULL)
    add_word(detail, word);
}

/* Only keys are named, since values may be secrets. */
static void add_changed_keys(GString *detail, GHashTable *before, GHashTable *after) {
  g_autoptr(GHashTable) both = text_map_new();
  text_map_add_all(both, before);
  text_map_add_all(both, after);
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(both), (GCompareFunc)g_strcmp0);
  for (const GList *link = keys; link != NULL; link = link->next) {
    const char *value = text_map_get(after, link->data);
    if (text_equal(link->data, DDL_TIME_KEY) || text_equal(text_map_get(before, link->data), value))
      continue;
    add_word(detail, value != NULL ? "set " : "unset ");
    g_string_append(detail, link->data);
  }
}

static const char *null_if_empty(const GString *text) {
  return text->len > 0 ? text->str : NULL;
}

void audit_database(Unit *unit, const HmsDatabase *before, const HmsDatabase *after) {
  const HmsDatabase *either = before != NULL ? before : after;
  g_autoptr(Name) name = name_new(either->catalogName, either->name, NULL);
  if (before == NULL || after == NULL) {
    unit_audit_event(unit, before == NULL ? "create database" : "drop database", name,
                     either->locationUri, before == NULL ? after->ownerName : NULL);
    return;
  }
  g_autoptr(GString) detail = g_string_new(NULL);
  add_if_changed(detail, "location", before->locationUri, after->locationUri);
  add_if_changed(detail, "owner", before->ownerName, after->ownerName);
  add_changed_keys(detail, before->parameters, after->parameters);
  unit_audit_event(unit, "alter database", name, null_if_empty(detail), NULL);
}

/* Under both names, so that a search for either finds it. */
static void audit_rename(Unit *unit, const char *what, const Name *from, const Name *to) {
  g_autofree char *going = g_strconcat("to ", to->text, NULL);
  g_autofree char *coming = g_strconcat("from ", from->text, NULL);
  unit_audit_event(unit, what, from, going, NULL);
  unit_audit_event(unit, what, to, coming, NULL);
}

static const char *location_of(const HmsTable *table) {
  return table->sd != NULL ? table->sd->location : NULL;
}

static gboolean have_same_columns(const HmsTable *one, const HmsTable *other) {
  if (one->sd == NULL || other->sd == NULL || one->sd->cols->len != other->sd->cols->len)
    return one->sd == other->sd;
  for (guint index = 0; index < one->sd->cols->len; index++) {
    const HmsFieldSchema *left = one->sd->cols->pdata[index];
    const HmsFieldSchema *right = other->sd->cols->pdata[index];
    if (!text_equal(left->name, right->name) || !text_equal(left->type, right->type))
      return FALSE;
  }
  return TRUE;
}

/* A commit's parameters are copies from its file, so the pointer stands for them. */
static void audit_alter(Unit *unit, const Name *name, const HmsTable *before, const HmsTable *after,
                        gboolean is_renamed) {
  const char *pointer = table_parameter(after, POINTER_KEY);
  const gboolean is_commit =
      pointer != NULL && !text_equal(table_parameter(before, POINTER_KEY), pointer);
  g_autoptr(GString) detail = g_string_new(is_commit ? pointer : NULL);
  add_if_changed(detail, "location", location_of(before), location_of(after));
  add_if_changed(detail, "owner", before->owner, after->owner);
  add_if_changed(detail, "type", before->tableType, after->tableType);
  if (!have_same_columns(before, after))
    add_word(detail, "columns");
  if (!is_commit)
    add_changed_keys(detail, before->parameters, after->parameters);
  if (detail->len > 0 || (!is_renamed && db_has_written(unit->db)))
    unit_audit_event(unit, is_commit ? "commit" : "alter table", name, null_if_empty(detail), NULL);
}

static void audit_whole_table(Unit *unit, const HmsTable *table, gboolean is_created) {
  g_autoptr(Name) name = name_of_table(table);
  unit_audit_event(unit, is_created ? "create table" : "drop table", name,
                   text_or(table_parameter(table, POINTER_KEY), location_of(table)),
                   is_created ? table->owner : NULL);
}

void audit_table(Unit *unit, const HmsTable *before, const HmsTable *after) {
  g_assert(before != NULL || after != NULL);
  if (before == NULL || after == NULL) {
    audit_whole_table(unit, after != NULL ? after : before, after != NULL);
    return;
  }
  g_autoptr(Name) name = name_of_table(after);
  g_autoptr(Name) old_name = name_of_table(before);
  if (!name_equal(old_name, name))
    audit_rename(unit, "rename table", old_name, name);
  audit_alter(unit, name, before, after, !name_equal(old_name, name));
}

void audit_function(Unit *unit, const Name *before, const HmsFunction *after) {
  if (after == NULL) {
    unit_audit_event(unit, "drop function", before, NULL, NULL);
    return;
  }
  g_autoptr(Name) name = name_new(after->catName, after->dbName, after->functionName);
  if (before != NULL && !name_equal(before, name))
    audit_rename(unit, "rename function", before, name);
  else
    unit_audit_event(unit, before == NULL ? "create function" : "alter function", name,
                     after->className, NULL);
}

static GString *partition_text(const HmsTable *table, const HmsPartition *partition) {
  GString *text = g_string_new(NULL);
  for (guint index = 0; index < MIN(table->partitionKeys->len, partition->values->len); index++)
    partition_name_append(text, ((HmsFieldSchema *)table->partitionKeys->pdata[index])->name,
                          partition->values->pdata[index]);
  return text;
}

void audit_partitions(Unit *unit, const char *what, const HmsTable *table,
                      const GPtrArray *partitions) {
  g_autoptr(Name) name = name_of_table(table);
  for (guint index = 0; index < partitions->len; index++) {
    g_autoptr(GString) text = partition_text(table, partitions->pdata[index]);
    unit_audit_event(unit, what, name, text->str, NULL);
  }
}

void audit_partition_altered(Unit *unit, const HmsTable *table, const HmsPartition *before,
                             const HmsPartition *after) {
  g_autoptr(Name) name = name_of_table(table);
  g_autoptr(GString) text = partition_text(table, before);
  g_autoptr(GString) new_text = partition_text(table, after);
  const gboolean is_renamed = !g_string_equal(text, new_text);
  if (is_renamed)
    g_string_append_printf(text, " to %s", new_text->str);
  unit_audit_event(unit, is_renamed ? "rename partition" : "alter partitions", name, text->str,
                   NULL);
}
