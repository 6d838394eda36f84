#include "catalog/table/table_rules.h"

#include "base/text.h"
#include "catalog/table/column_places.h"
#include "config/settings.h"
#include "hive/name.h"
#include "warehouse/location.h"

/* Numbers are in the order in which they widen. */
static const char *const number_types[] = {"tinyint", "smallint", "int",    "bigint",
                                           "decimal", "float",    "double", NULL};
static const char *const string_types[] = {"string", "varchar", "char", NULL};
static const char *const time_types[] = {
    "date", "datetime", "timestamp", "interval_year_month", "interval_day_time", NULL};
static const char *const other_primitive_types[] = {"void", "boolean", "binary", NULL};
static const char *const complex_types[] = {"array",   "map",     "struct", "uniontype",
                                            "variant", "unknown", NULL};

const char *table_parameter(const HmsTable *table, const char *key) {
  return text_map_get(table->parameters, key);
}

const char *table_serde(const HmsTable *table) {
  return table->sd != NULL && table->sd->serdeInfo != NULL ? table->sd->serdeInfo->serializationLib
                                                           : NULL;
}

gboolean table_is_view(const HmsTable *table) {
  return text_equal(table->tableType, "VIRTUAL_VIEW");
}

gboolean table_is_external(const HmsTable *table) {
  return text_is_true(table_parameter(table, "EXTERNAL"));
}

RowMarks table_marks(const HmsTable *table) {
  return (RowMarks){table->tableType, table_parameter(table, FORMAT_KEY),
                    table_parameter(table, HANDLER_KEY), table_parameter(table, PROVIDER_KEY),
                    table_parameter(table, POINTER_KEY) != NULL};
}

gboolean table_is_guarded(const HmsTable *table) {
  const RowMarks marks = table_marks(table);
  return guard_covers(&marks);
}

gboolean table_is_mirror(const HmsTable *table) {
  const RowMarks marks = table_marks(table);
  return guard_is_mirror(&marks);
}

gboolean parameter_describes_snapshot(const char *key) {
  static const char *const keys[] = {
      "numRows", "numFiles", "totalSize", "snapshot-count", "COLUMN_STATS_ACCURATE", NULL};
  return g_str_has_prefix(key, "current-snapshot-") || g_strv_contains(keys, key);
}

gboolean table_check_not_transactional(const HmsTable *table, GError **error) {
  gboolean is_transactional = text_is_true(table_parameter(table, "transactional")) ||
                              text_is_true(table_parameter(table, "TRANSACTIONAL"));
  return !is_transactional || table_is_guarded(table) ||
         fail(error, ERROR_FORWARD, "%s.%s is a transactional table, whose compaction takes Java",
              table->dbName, table->tableName);
}

gboolean table_owns_its_files(const HmsTable *table) {
  return !table_is_view(table) && table->sd != NULL &&
         (!table_is_external(table) ||
          text_is_true(table_parameter(table, "external.table.purge")));
}

gboolean table_skips_trash(const HmsTable *table, GHashTable *context) {
  return text_is_true(text_map_get(context, "ifPurge")) ||
         text_is_true(table_parameter(table, "auto.purge")) ||
         text_is_true(table_parameter(table, "skip.trash"));
}

char *column_base_type(const char *type) {
  gssize length = 0;
  while (g_ascii_isalnum(type[length]) || type[length] == '_')
    length++;
  return g_ascii_strdown(type, length);
}

static gboolean is_primitive(const char *base) {
  return g_strv_contains(number_types, base) || g_strv_contains(string_types, base) ||
         g_strv_contains(time_types, base) || g_strv_contains(other_primitive_types, base);
}

static gboolean is_known_type(const char *type) {
  g_autofree char *base = column_base_type(type);
  return is_primitive(base) || g_strv_contains(complex_types, base) ||
         text_equal(type, "<derived from deserializer>");
}

gboolean columns_prepare(GPtrArray *columns, GError **error) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint index = 0; index < columns->len; index++) {
    HmsFieldSchema *column = columns->pdata[index];
    if (column->name == NULL || column->type == NULL)
      return fail(error, ERROR_META, "Column %u lacks a name or a type", index + 1);
    HMS_TAKE_TEXT(column, name, text_fold(column->name));

    if (!g_hash_table_add(names, column->name))
      return fail(error, ERROR_META, "Duplicate column name %s; names are stored in lower case",
                  column->name);
  }
  return TRUE;
}

gboolean descriptor_prepare(HmsStorageDescriptor *descriptor, GError **error) {
  if (descriptor == NULL)
    return fail(error, ERROR_META, "The storage descriptor is missing");
  if (descriptor->serdeInfo == NULL)
    return fail(error, ERROR_META, "The storage descriptor has no serdeInfo");
  for (guint index = 0; index < descriptor->sortCols->len; index++) {
    HmsOrder *order = descriptor->sortCols->pdata[index];
    HMS_TAKE_TEXT(order, col, text_fold(text_or(order->col, "")));
  }
  if (!text_is_empty(descriptor->location) && !location_is_absolute(descriptor->location))
    return fail(error, ERROR_META, "The location %s is not an absolute path or URL",
                descriptor->location);
  if (!text_is_empty(descriptor->location))
    HMS_TAKE_TEXT(descriptor, location,
                  location_qualify(descriptor->location, settings()->warehouse_root));
  return columns_prepare(descriptor->cols, error);
}

static gboolean check_types(const GPtrArray *columns, ErrorCode invalid, GError **error) {
  for (guint index = 0; index < columns->len; index++) {
    const HmsFieldSchema *column = columns->pdata[index];
    if (!is_known_type(column->type))
      return fail(error, invalid, "Invalid column type: %s, of column %s", column->type,
                  column->name);
  }
  return TRUE;
}

static gboolean check_skew(const HmsStorageDescriptor *descriptor, ErrorCode invalid,
                           GError **error) {
  const GPtrArray *names =
      descriptor->skewedInfo != NULL ? descriptor->skewedInfo->skewedColNames : NULL;
  if (names == NULL || names->len == 0)
    return TRUE;
  g_autoptr(GHashTable) places = column_places_new(descriptor->cols);
  for (guint index = 0; index < names->len; index++)
    if (column_places_find(places, names->pdata[index]) < 0)
      return fail(error, invalid, "Invalid skew column %s: the table has no such column",
                  (char *)names->pdata[index]);
  return TRUE;
}

gboolean table_prepare(HmsTable *table, ErrorCode invalid, GError **error) {
  if (table->dbName == NULL)
    return fail(error, ERROR_META, "The table has no database name");
  if (table->tableName == NULL)
    return fail(error, ERROR_META, "The table has no name");
  g_autoptr(Name) name = name_of_table(table);
  if (!name_is_valid_for_table(name->object) || !g_str_is_ascii(table->tableName))
    return fail(error, invalid,
                "'%s' is not a valid object name: use ASCII letters, digits and punctuation",
                table->tableName);
  if (table->sd == NULL || !table->sd->__isset_cols)
    return fail(error, ERROR_META, "The storage descriptor, or its list of columns, is missing");
  HMS_SET_TEXT(table, catName, name->catalog);
  HMS_SET_TEXT(table, dbName, text_or(name->database, ""));
  HMS_SET_TEXT(table, tableName, name->object);
  HMS_MARK(table, parameters);
  if (table->ownerType < HMS_PRINCIPAL_TYPE_USER || table->ownerType > HMS_PRINCIPAL_TYPE_GROUP)
    HMS_SET(table, ownerType, HMS_PRINCIPAL_TYPE_USER);
  return descriptor_prepare(table->sd, error) && check_types(table->sd->cols, invalid, error) &&
         check_skew(table->sd, invalid, error) && columns_prepare(table->partitionKeys, error) &&
         check_types(table->partitionKeys, invalid, error);
}

void table_settle_type(HmsTable *table) {
  if (table->tableType == NULL || text_equal(table->tableType, "MANAGED_TABLE") ||
      text_equal(table->tableType, "EXTERNAL_TABLE"))
    HMS_SET_TEXT(table, tableType, table_is_external(table) ? "EXTERNAL_TABLE" : "MANAGED_TABLE");
}

Name *name_of_table(const HmsTable *table) {
  return name_new(table->catName, table->dbName, table->tableName);
}

gint32 seconds_now(void) {
  return (gint32)(g_get_real_time() / G_USEC_PER_SEC);
}

void parameters_ensure_ddl_time(GHashTable *parameters) {
  if (text_map_get(parameters, DDL_TIME_KEY) == NULL)
    text_map_set_number(parameters, DDL_TIME_KEY, seconds_now());
}

char *table_folder_name(const char *table_name) {
  GString *folder = g_string_new(NULL);
  for (const char *at = table_name; *at != '\0'; at++)
    if (g_ascii_isalnum(*at) || *at == '_')
      g_string_append_c(folder, *at);
    else
      g_string_append_printf(folder, "-%d-", *at);
  return g_string_free(folder, FALSE);
}

gboolean table_check_partition_keys(const HmsTable *stored, const HmsTable *wanted,
                                    GError **error) {
  gboolean same = stored->partitionKeys->len == wanted->partitionKeys->len;
  for (guint index = 0; same && index < stored->partitionKeys->len; index++) {
    const HmsFieldSchema *before = stored->partitionKeys->pdata[index];
    const HmsFieldSchema *after = wanted->partitionKeys->pdata[index];
    /* ALTER TABLE PARTITION COLUMN changes a key's type, so only the names are fixed. */
    same = text_equal(before->name, after->name);
  }
  return same || fail(error, ERROR_INVALID_OPERATION, "partition keys can not be changed.");
}

static int rank_of_number(const char *base) {
  for (int rank = 0; number_types[rank] != NULL; rank++)
    if (text_equal(number_types[rank], base))
      return rank;
  return -1;
}

static gboolean can_become(const char *from_type, const char *to_type) {
  g_autofree char *from = column_base_type(text_or(from_type, ""));
  g_autofree char *to = column_base_type(to_type);
  if (text_equal(from, to) || (text_equal(from, "void") && is_primitive(to)))
    return TRUE;
  if (g_strv_contains(string_types, to))
    return g_strv_contains(string_types, from) || g_strv_contains(time_types, from) ||
           rank_of_number(from) >= 0;
  if (g_strv_contains(string_types, from))
    return text_equal(to, "double");
  return rank_of_number(from) >= 0 && rank_of_number(from) < rank_of_number(to);
}

gboolean table_check_column_types(const HmsTable *stored, const HmsTable *wanted, GError **error) {
  g_autoptr(GString) misfits = g_string_new(NULL);
  guint count = stored->sd != NULL ? MIN(stored->sd->cols->len, wanted->sd->cols->len) : 0;
  for (guint index = 0; index < count; index++) {
    const HmsFieldSchema *before = stored->sd->cols->pdata[index];
    const HmsFieldSchema *after = wanted->sd->cols->pdata[index];
    if (!can_become(before->type, after->type))
      g_string_append_printf(misfits, "%s%s", misfits->len > 0 ? "," : "", after->name);
  }
  return misfits->len == 0 ||
         fail(error, ERROR_INVALID_OPERATION,
              "The following columns have types incompatible with the existing columns in their "
              "respective positions :\n%s",
              misfits->str);
}
