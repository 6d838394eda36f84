#include "store/record/descriptor_store.h"

#include "base/text.h"
#include "store/sequence.h"

static const DbSequence descriptor_sequence = {"MStorageDescriptor", "SDS", "SD_ID"};
static const DbSequence serde_sequence = {"MSerDeInfo", "SERDES", "SERDE_ID"};
static const DbSequence columns_sequence = {"MColumnDescriptor", "CDS", "CD_ID"};
static const DbSequence list_sequence = {"MStringList", "SKEWED_STRING_LIST", "STRING_LIST_ID"};

static const ParameterTable descriptor_parameters = PARAMETER_TABLE("SD_PARAMS", "SD_ID");
static const ParameterTable serde_parameters = PARAMETER_TABLE("SERDE_PARAMS", "SERDE_ID");

gboolean columns_equal(const GPtrArray *left, const GPtrArray *right) {
  if (left->len != right->len)
    return FALSE;
  for (guint index = 0; left != right && index < left->len; index++) {
    const HmsFieldSchema *one = left->pdata[index];
    const HmsFieldSchema *other = right->pdata[index];
    if (!text_equal(one->name, other->name) || !text_equal(one->type, other->type) ||
        !text_equal(one->comment, other->comment))
      return FALSE;
  }
  return TRUE;
}

gboolean columns_insert(Db *db, const GPtrArray *columns, gint64 *id, GError **error) {
  if (!db_take_new_ids(db, &columns_sequence, 1, id, error))
    return FALSE;
  g_autoptr(DbBatch) batch =
      db_batch_new(db, "COLUMNS_V2", "CD_ID, COLUMN_NAME, TYPE_NAME, COMMENT, INTEGER_IDX");
  for (guint index = 0; index < columns->len; index++) {
    const HmsFieldSchema *column = columns->pdata[index];
    db_batch_add(batch, *id, column->name, column->type, column->comment, index);
  }
  return db_insert(db, error, "CDS", "CD_ID", *id) && db_batch_insert(batch, error);
}

gboolean columns_delete_unused(Db *db, const GArray *ids, GError **error) {
  static const DbReference references[] = {{"COLUMNS_V2", "CD_ID"}, {"CDS", "CD_ID"}, {0}};
  g_autofree char *query = g_strconcat(
      "SELECT CD_ID FROM CDS WHERE NOT EXISTS (SELECT 1 FROM SDS WHERE SDS.CD_ID = CDS.CD_ID)",
      db_has_table(db, "SCHEMA_VERSION")
          ? " AND NOT EXISTS (SELECT 1 FROM SCHEMA_VERSION v WHERE v.CD_ID = CDS.CD_ID)"
          : "",
      " AND CD_ID IN ", NULL);
  g_autoptr(GArray) unused = sql_query_ids_for_ids(db, query, ids, error);
  return unused != NULL && db_delete_references(db, references, unused, error);
}

/* The rows of descriptors, in the order in which their keys let them be inserted. */
enum {
  SERDES,
  SERDE_PARAMETERS,
  DESCRIPTORS,
  PARAMETERS,
  BUCKETS,
  SORTS,
  SKEWED_NAMES,
  LISTS,
  LIST_VALUES,
  SKEWED_VALUES,
  SKEWED_LOCATIONS,
  BATCH_COUNT
};

static GPtrArray *batches_new(Db *db) {
  static const char *const shapes[BATCH_COUNT][2] = {
      {"SERDES",
       "SERDE_ID, NAME, SLIB, DESCRIPTION, SERIALIZER_CLASS, DESERIALIZER_CLASS, SERDE_TYPE"},
      {"SERDE_PARAMS", "SERDE_ID, PARAM_KEY, PARAM_VALUE"},
      {"SDS", "SD_ID, CD_ID, SERDE_ID, LOCATION, INPUT_FORMAT, OUTPUT_FORMAT, IS_COMPRESSED, "
              "IS_STOREDASSUBDIRECTORIES, NUM_BUCKETS"},
      {"SD_PARAMS", "SD_ID, PARAM_KEY, PARAM_VALUE"},
      {"BUCKETING_COLS", "SD_ID, BUCKET_COL_NAME, INTEGER_IDX"},
      {"SORT_COLS", "SD_ID, COLUMN_NAME, ORDER, INTEGER_IDX"},
      {"SKEWED_COL_NAMES", "SD_ID, SKEWED_COL_NAME, INTEGER_IDX"},
      {"SKEWED_STRING_LIST", "STRING_LIST_ID"},
      {"SKEWED_STRING_LIST_VALUES", "STRING_LIST_ID, STRING_LIST_VALUE, INTEGER_IDX"},
      {"SKEWED_VALUES", "SD_ID_OID, STRING_LIST_ID_EID, INTEGER_IDX"},
      {"SKEWED_COL_VALUE_LOC_MAP", "SD_ID, STRING_LIST_ID_KID, LOCATION"}};
  GPtrArray *batches = g_ptr_array_new_with_free_func((GDestroyNotify)db_batch_free);
  for (guint index = 0; index < BATCH_COUNT; index++)
    g_ptr_array_add(batches, db_batch_new(db, shapes[index][0], shapes[index][1]));
  return batches;
}

static gboolean batches_insert(GPtrArray *batches, GError **error) {
  for (guint index = 0; index < batches->len; index++)
    if (!db_batch_insert(batches->pdata[index], error))
      return FALSE;
  return TRUE;
}

static void add_texts(DbBatch *batch, gint64 owner, const GPtrArray *texts) {
  for (guint index = 0; index < texts->len; index++)
    db_batch_add(batch, owner, texts->pdata[index], index);
}

static void add_serde_row(GPtrArray *batches, gint64 id, const HmsSerDeInfo *serde) {
  db_batch_add(batches->pdata[SERDES], id, serde->name, serde->serializationLib, serde->description,
               serde->serializerClass, serde->deserializerClass,
               serde->__isset_serdeType ? (int)serde->serdeType : 0);
}

static void add_descriptor_row(GPtrArray *batches, DescriptorIds ids,
                               const HmsStorageDescriptor *descriptor) {
  db_batch_add(batches->pdata[DESCRIPTORS], ids.descriptor,
               DB_VALUE_IF(ids.columns != 0, ids.columns), DB_VALUE_IF(ids.serde != 0, ids.serde),
               descriptor->location, descriptor->inputFormat, descriptor->outputFormat,
               descriptor->compressed, descriptor->storedAsSubDirectories, descriptor->numBuckets);
}

static gboolean add_skew(Db *db, GPtrArray *batches, gint64 id, const HmsSkewedInfo *skew,
                         GError **error) {
  gint64 list = 0;
  guint count = skew->skewedColValues->len + g_hash_table_size(skew->skewedColValueLocationMaps);
  if (!db_take_new_ids(db, &list_sequence, count, &list, error))
    return FALSE;
  for (guint index = 0; index < count; index++)
    db_batch_add(batches->pdata[LISTS], list + index);
  add_texts(batches->pdata[SKEWED_NAMES], id, skew->skewedColNames);
  for (guint index = 0; index < skew->skewedColValues->len; index++, list++) {
    add_texts(batches->pdata[LIST_VALUES], list, skew->skewedColValues->pdata[index]);
    db_batch_add(batches->pdata[SKEWED_VALUES], id, list, index);
  }
  GHashTableIter entries;
  gpointer values = NULL;
  gpointer location = NULL;
  g_hash_table_iter_init(&entries, skew->skewedColValueLocationMaps);
  for (; g_hash_table_iter_next(&entries, &values, &location); list++) {
    add_texts(batches->pdata[LIST_VALUES], list, values);
    db_batch_add(batches->pdata[SKEWED_LOCATIONS], id, list, location);
  }
  return TRUE;
}

/* An arrangement is a descriptor's buckets, sorting and skew. */
static gboolean add_arrangement(Db *db, GPtrArray *batches, gint64 id,
                                const HmsStorageDescriptor *descriptor, GError **error) {
  add_texts(batches->pdata[BUCKETS], id, descriptor->bucketCols);
  for (guint index = 0; index < descriptor->sortCols->len; index++) {
    const HmsOrder *order = descriptor->sortCols->pdata[index];
    db_batch_add(batches->pdata[SORTS], id, order->col, order->order, index);
  }
  return descriptor->skewedInfo == NULL || add_skew(db, batches, id, descriptor->skewedInfo, error);
}

static gboolean has_arrangement(const HmsStorageDescriptor *descriptor) {
  const HmsSkewedInfo *skew = descriptor->skewedInfo;
  return descriptor->bucketCols->len + descriptor->sortCols->len > 0 ||
         (skew != NULL && skew->skewedColNames->len + skew->skewedColValues->len > 0);
}

static const char select_skewed_values[] =
    "SELECT STRING_LIST_ID_EID FROM SKEWED_VALUES WHERE SD_ID_OID IN ";
static const char select_skewed_keys[] =
    "SELECT STRING_LIST_ID_KID FROM SKEWED_COL_VALUE_LOC_MAP WHERE SD_ID IN ";

static gboolean delete_arrangements(Db *db, const GArray *ids, GError **error) {
  static const DbReference of_descriptor[] = {
      {"BUCKETING_COLS", "SD_ID"},           {"SORT_COLS", "SD_ID"},
      {"SKEWED_COL_NAMES", "SD_ID"},         {"SKEWED_VALUES", "SD_ID_OID"},
      {"SKEWED_COL_VALUE_LOC_MAP", "SD_ID"}, {0}};
  static const DbReference of_list[] = {{"SKEWED_STRING_LIST_VALUES", "STRING_LIST_ID"},
                                        {"SKEWED_STRING_LIST", "STRING_LIST_ID"},
                                        {0}};
  g_autoptr(GArray) lists = sql_query_ids_for_ids(db, select_skewed_values, ids, error);
  if (lists == NULL)
    return FALSE;
  g_autoptr(GArray) keys = sql_query_ids_for_ids(db, select_skewed_keys, ids, error);
  if (keys == NULL)
    return FALSE;
  if (!db_delete_references(db, of_descriptor, ids, error))
    return FALSE;
  return db_delete_references(db, of_list, g_array_append_vals(lists, keys->data, keys->len),
                              error);
}

gboolean descriptors_take_owner_ids(Db *db, const DbSequence *owners, guint count,
                                    gboolean has_new_columns, gint64 *first, GError **error) {
  const DbIdNeed needs[] = {{owners, count},
                            {&descriptor_sequence, count},
                            {&serde_sequence, count},
                            {&columns_sequence, has_new_columns}};
  return db_expect_ids(db, needs, G_N_ELEMENTS(needs), error) &&
         db_take_new_ids(db, owners, count, first, error);
}

gboolean descriptors_insert(Db *db, HmsStorageDescriptor *const *descriptors, DescriptorIds *ids,
                            guint count, GError **error) {
  gint64 first_descriptor = 0;
  gint64 first_serde = 0;
  if (!db_take_new_ids(db, &descriptor_sequence, count, &first_descriptor, error) ||
      !db_take_new_ids(db, &serde_sequence, count, &first_serde, error))
    return FALSE;
  g_autoptr(GPtrArray) batches = batches_new(db);
  for (guint index = 0; index < count; index++) {
    const HmsStorageDescriptor *descriptor = descriptors[index];
    if (descriptor == NULL)
      continue;
    ids[index].descriptor = first_descriptor + index;
    ids[index].serde = first_serde + index;
    add_serde_row(batches, ids[index].serde, descriptor->serdeInfo);
    parameters_add(batches->pdata[SERDE_PARAMETERS], ids[index].serde,
                   descriptor->serdeInfo->parameters);
    add_descriptor_row(batches, ids[index], descriptor);
    parameters_add(batches->pdata[PARAMETERS], ids[index].descriptor, descriptor->parameters);
    if (!add_arrangement(db, batches, ids[index].descriptor, descriptor, error))
      return FALSE;
  }
  return batches_insert(batches, error);
}

static gboolean serde_rows_equal(const HmsSerDeInfo *left, const HmsSerDeInfo *right) {
  return text_equal(left->name, right->name) &&
         text_equal(left->serializationLib, right->serializationLib) &&
         text_equal(left->description, right->description) &&
         text_equal(left->serializerClass, right->serializerClass) &&
         text_equal(left->deserializerClass, right->deserializerClass) &&
         left->serdeType == right->serdeType;
}

static gboolean descriptor_rows_equal(const HmsStorageDescriptor *left,
                                      const HmsStorageDescriptor *right) {
  return text_equal(left->location, right->location) &&
         text_equal(left->inputFormat, right->inputFormat) &&
         text_equal(left->outputFormat, right->outputFormat) &&
         left->compressed == right->compressed && left->numBuckets == right->numBuckets &&
         left->storedAsSubDirectories == right->storedAsSubDirectories;
}

static gboolean update_serde(Db *db, GPtrArray *batches, DescriptorIds *ids,
                             const HmsSerDeInfo *stored, const HmsSerDeInfo *wanted,
                             GError **error) {
  gboolean is_new = ids->serde == 0;
  if (is_new && !db_take_new_ids(db, &serde_sequence, 1, &ids->serde, error))
    return FALSE;
  if (is_new || !serde_rows_equal(stored, wanted))
    add_serde_row(batches, ids->serde, wanted);
  if (!(is_new ? db_batch_insert : db_batch_update)(batches->pdata[SERDES], error))
    return FALSE;
  return parameters_update(db, &serde_parameters, ids->serde, stored->parameters,
                           wanted->parameters, error);
}

gboolean descriptor_update(Db *db, Record *stored, const HmsStorageDescriptor *wanted,
                           gint64 columns_id, GError **error) {
  const HmsStorageDescriptor *old = stored->descriptor;
  const DescriptorIds old_ids = stored->ids;
  DescriptorIds *ids = &stored->ids;
  g_autoptr(GPtrArray) batches = batches_new(db);
  if (columns_id != 0)
    ids->columns = columns_id;
  else if (!columns_equal(old->cols, wanted->cols) &&
           !columns_insert(db, wanted->cols, &ids->columns, error))
    return FALSE;
  if (!update_serde(db, batches, ids, old->serdeInfo, wanted->serdeInfo, error))
    return FALSE;
  if (ids->columns != old_ids.columns || ids->serde != old_ids.serde ||
      !descriptor_rows_equal(old, wanted))
    add_descriptor_row(batches, *ids, wanted);

  g_autoptr(GArray) self = id_list_of(ids->descriptor);
  g_autoptr(GArray) old_columns = id_list_of(old_ids.columns);
  if (!db_batch_update(batches->pdata[DESCRIPTORS], error))
    return FALSE;
  if (ids->columns != old_ids.columns && !columns_delete_unused(db, old_columns, error))
    return FALSE;
  if (!parameters_update(db, &descriptor_parameters, ids->descriptor, old->parameters,
                         wanted->parameters, error))
    return FALSE;
  if (has_arrangement(old) && !delete_arrangements(db, self, error))
    return FALSE;
  if (!add_arrangement(db, batches, ids->descriptor, wanted, error))
    return FALSE;
  return batches_insert(batches, error);
}

/* The descriptors' lists of columns, and those of their serdes that no schema has. */
static gboolean read_dependents(Db *db, const GArray *ids, GArray *serdes, GArray *columns,
                                GError **error) {
  for (guint start = 0; start < ids->len; start += SQL_LONGEST_LIST) {
    g_autoptr(Sql) sql = sql_new("SELECT CD_ID, ");
    sql_add(sql, db_has_table(db, "SCHEMA_VERSION")
                     ? "CASE WHEN NOT EXISTS (SELECT 1 FROM SCHEMA_VERSION v"
                       " WHERE v.SERDE_ID = SDS.SERDE_ID) THEN SERDE_ID END"
                     : "SERDE_ID");
    sql_add(sql, " FROM SDS WHERE SD_ID IN ");
    sql_add_ids(sql, &g_array_index(ids, gint64, start), MIN(ids->len - start, SQL_LONGEST_LIST));
    g_autoptr(DbRows) rows = sql_query(sql, db, error);
    if (rows == NULL)
      return FALSE;
    while (db_next(rows)) {
      g_array_append_vals(columns, &(gint64){db_integer(rows, 0)}, 1);
      g_array_append_vals(serdes, &(gint64){db_integer(rows, 1)}, !db_is_null(rows, 1));
    }
  }
  return TRUE;
}

gboolean descriptors_delete(Db *db, const GArray *ids, GError **error) {
  static const DbReference of_descriptor[] = {{"SD_PARAMS", "SD_ID"}, {"SDS", "SD_ID"}, {0}};
  static const DbReference of_serde[] = {{"SERDE_PARAMS", "SERDE_ID"}, {"SERDES", "SERDE_ID"}, {0}};
  g_autoptr(GArray) serdes = id_list_new();
  g_autoptr(GArray) columns = id_list_new();
  sql_foresee_for_ids(db, select_skewed_values, ids);
  sql_foresee_for_ids(db, select_skewed_keys, ids);
  if (!read_dependents(db, ids, serdes, columns, error))
    return FALSE;
  if (!delete_arrangements(db, ids, error))
    return FALSE;
  if (!db_delete_references(db, of_descriptor, ids, error))
    return FALSE;
  if (!db_delete_references(db, of_serde, serdes, error))
    return FALSE;
  return columns_delete_unused(db, id_list_sort(columns), error);
}
