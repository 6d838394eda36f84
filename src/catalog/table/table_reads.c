#include "catalog/table/table_reads.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/batches.h"
#include "catalog/databases.h"
#include "catalog/table/avro_table.h"
#include "catalog/table/materialized_views.h"
#include "catalog/table/table_rules.h"
#include "config/settings.h"
#include "store/table/table_lists.h"
#include "store/table/table_store.h"

enum { TABLES_PER_STATEMENT = 64 };

HmsTable *table_get(Db *db, const Name *name, GError **error) {
  g_autoptr(Record) stored = table_store_get(db, name, error);
  return stored != NULL && materialized_view_describe_sources(db, stored->table, error)
             ? g_object_ref(stored->table)
             : NULL;
}

gboolean table_check_readable_here(const HmsTable *table, const char *valid_write_ids,
                                   GError **error) {
  if (settings()->upstream_url == NULL)
    return TRUE;
  if (table->creationMetadata != NULL)
    return fail(error, ERROR_FORWARD, "%s is one of Hive's materialized views", table->tableName);
  return valid_write_ids == NULL || table_check_not_transactional(table, error);
}

gboolean tables_check_database(Db *db, const Name *name, GError **error) {
  if (text_is_empty(name->database))
    return fail(error, ERROR_UNKNOWN_DB, "DB name is null or empty");
  g_autoptr(HmsDatabase) database = database_get(db, name, error);
  return database != NULL || error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_UNKNOWN_DB);
}

static GPtrArray *distinct_names(const GPtrArray *names) {
  GPtrArray *distinct = text_list_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < names->len; index++) {
    g_autofree char *name = text_fold(names->pdata[index]);
    if (!g_hash_table_contains(seen, name) && g_hash_table_add(seen, name))
      g_ptr_array_add(distinct, g_steal_pointer(&name));
  }
  return distinct;
}

gboolean table_get_many(Db *db, const Name *database, const GPtrArray *names, TableVisitor visit,
                        gpointer data, GError **error) {
  g_autoptr(GPtrArray) distinct = distinct_names(names);
  guint found = 0;
  if (!db_in_transaction(db) && !db_begin_snapshot(db, error))
    return FALSE;
  for (Batches batch = {.total = distinct->len, .most = TABLES_PER_STATEMENT};
       batches_next(&batch);) {
    g_autoptr(GPtrArray) records = table_store_get_many(
        db, database, (char **)distinct->pdata + batch.start, batch.count, error);
    if (batches_shrink(&batch, error))
      continue;
    if (records == NULL)
      return FALSE;
    for (guint index = 0; index < records->len; index++, found++) {
      HmsTable *table = ((Record *)records->pdata[index])->table;
      if (!materialized_view_describe_sources(db, table, error))
        return FALSE;
      visit(table, data);
    }
  }
  /* Clients list a database, which gives nothing if it is missing, and ask for what they got. */
  return found > 0 || (names->len == 0 && !text_is_empty(database->database)) ||
         tables_check_database(db, database, error);
}

GPtrArray *table_names(Db *db, const Name *database, const char *pattern, const char *type,
                       GError **error) {
  if (!name_check(database, NAME_OF_DATABASE, error))
    return NULL;
  g_autoptr(Pattern) parsed = pattern_new(pattern, error);
  return parsed != NULL ? table_list_names(db, database, parsed, type, error) : NULL;
}

GPtrArray *table_names_by_filter(Db *db, const Name *database, const char *filter, gint64 limit,
                                 GError **error) {
  if (text_is_empty(database->catalog) || text_is_empty(database->database))
    return fail_null(error, ERROR_UNKNOWN_DB, "The name of the catalog or the database is empty");
  if (filter == NULL)
    return fail_null(error, ERROR_INVALID_OPERATION, "The filter is missing");
  g_autoptr(Filter) parsed = filter_parse(filter, error);
  return parsed != NULL ? table_list_by_filter(db, database, parsed, limit, error) : NULL;
}

GPtrArray *table_summaries(Db *db, const char *catalog, const char *database_pattern,
                           const char *table_pattern, const GPtrArray *types, GError **error) {
  g_autoptr(Pattern) databases = pattern_new(database_pattern, error);
  g_autoptr(Pattern) tables = databases != NULL ? pattern_new(table_pattern, error) : NULL;
  return tables != NULL ? table_list_summaries(db, catalog, databases, tables, types, error) : NULL;
}

static void add_fields(GPtrArray *fields, const GPtrArray *more) {
  for (guint index = 0; index < more->len; index++)
    g_ptr_array_add(fields, g_object_ref(more->pdata[index]));
}

GPtrArray *table_fields(Db *db, const Name *name, gboolean with_partition_keys, GError **error) {
  g_autoptr(HmsTable) table = table_get(db, name, error);
  if (table == NULL) {
    error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_UNKNOWN_TABLE);
    return NULL;
  }
  g_autoptr(GPtrArray) columns = table_columns_in_force(db, table, error);
  if (columns == NULL)
    return NULL;
  GPtrArray *fields = hms_list_new();
  add_fields(fields, columns);
  if (with_partition_keys)
    add_fields(fields, table->partitionKeys);
  return fields;
}

GPtrArray *table_rewriting_views(Db *db, const Name *database, GError **error) {
  return table_list_rewriting_views(db, database, error);
}

static void add_capability(GPtrArray *list, const char *capability) {
  if (capability != NULL)
    g_ptr_array_add(list, g_strdup(capability));
}

/* The numbers and names are those of Hive's translation layer. icelatch hides no table from a
 * client that lacks a capability, and changes no transactional one. */
HmsExtendedTableInfo *table_describe_access(const HmsTable *table, guint32 fields) {
  enum { ACCESS_TYPE = 1, CAPABILITIES = 2, READ_ONLY = 2, READ_WRITE = 8 };
  const gboolean is_acid = !table_check_not_transactional(table, NULL);
  const gboolean is_external = table_is_external(table);
  const gboolean only_inserts =
      text_equal_caseless(table_parameter(table, "transactional_properties"), "insert_only");
  HmsExtendedTableInfo *info = HMS_NEW(EXTENDED_TABLE_INFO);
  info->tblName = g_strdup(table->tableName);
  if ((fields & ACCESS_TYPE) != 0)
    HMS_SET(info, accessType, is_acid || table_is_view(table) ? READ_ONLY : READ_WRITE);
  if ((fields & CAPABILITIES) == 0)
    return info;
  const char *const acid[][2] = {{"HIVEFULLACIDREAD", "HIVEFULLACIDWRITE"},
                                 {"HIVEMANAGEDINSERTREAD", "HIVEMANAGEDINSERTWRITE"}};
  add_capability(info->requiredReadCapabilities, is_acid       ? acid[only_inserts][0]
                                                 : is_external ? "EXTREAD"
                                                               : NULL);
  add_capability(info->requiredWriteCapabilities, is_acid       ? acid[only_inserts][1]
                                                  : is_external ? "EXTWRITE"
                                                                : NULL);
  HMS_MARK(info, requiredReadCapabilities);
  HMS_MARK(info, requiredWriteCapabilities);
  return info;
}
