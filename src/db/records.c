#include "db/records.h"

#include "base/text.h"

/* The columns that every branch fills. Rows are sorted by the first four. */
enum { OWNER, PART, POSITION, NUMBER, TEXT_1, TEXT_2, TEXT_3, SHARED_WIDTH };

/* The further columns of an owner's first row, which its kind's own columns follow. */
enum {
  COLUMNS_ID = SHARED_WIDTH,
  SERDE_ID,
  COMPRESSED,
  IN_SUBDIRECTORIES,
  BUCKET_COUNT,
  SERDE_NAME,
  SERDE_LIBRARY,
  SERDE_DESCRIPTION,
  SERIALIZER,
  DESERIALIZER,
  SERDE_TYPE,
  HEAD_WIDTH
};

static const char head_columns[] =
    "SDS.SD_ID, CASE WHEN COALESCE(BUCKETING_COLS.SD_ID, SORT_COLS.SD_ID, SKEWED_COL_NAMES.SD_ID,"
    " SKEWED_VALUES.SD_ID_OID) IS NULL THEN 0 ELSE 1 END,"
    " SDS.LOCATION, SDS.INPUT_FORMAT, SDS.OUTPUT_FORMAT, SDS.CD_ID, SERDES.SERDE_ID,"
    " SDS.IS_COMPRESSED + 0, SDS.IS_STOREDASSUBDIRECTORIES + 0, SDS.NUM_BUCKETS, SERDES.NAME,"
    " SERDES.SLIB, {SERDES.DESCRIPTION}, {SERDES.SERIALIZER_CLASS}, {SERDES.DESERIALIZER_CLASS},"
    " {SERDES.SERDE_TYPE}";

static const char head_joins[] =
    " LEFT JOIN SERDES ON SERDES.SERDE_ID = SDS.SERDE_ID"
    " LEFT JOIN BUCKETING_COLS ON BUCKETING_COLS.SD_ID = SDS.SD_ID AND BUCKETING_COLS.INTEGER_IDX = 0"
    " LEFT JOIN SORT_COLS ON SORT_COLS.SD_ID = SDS.SD_ID AND SORT_COLS.INTEGER_IDX = 0"
    " LEFT JOIN SKEWED_COL_NAMES ON SKEWED_COL_NAMES.SD_ID = SDS.SD_ID AND SKEWED_COL_NAMES.INTEGER_IDX = 0"
    " LEFT JOIN SKEWED_VALUES ON SKEWED_VALUES.SD_ID_OID = SDS.SD_ID AND SKEWED_VALUES.INTEGER_IDX = 0";

typedef struct {
  const RecordKind *kind;
  DbRows *row;
  GPtrArray *records;
  Record *record;
  /* Lists of columns by CD_ID, which many partitions share. */
  GHashTable *shared_columns;
  /* The inner list being filled, and the part and position that it belongs to. */
  GPtrArray *inner;
  gint64 inner_part;
  gint64 inner_position;
} Reading;

static char *copy_text(const Reading *reading, guint column) {
  return g_strdup(text_or(db_text(reading->row, column), ""));
}

static void add_entry(Reading *reading, GHashTable *map) {
  g_hash_table_insert(map, copy_text(reading, TEXT_1), copy_text(reading, TEXT_2));
}

static void add_field(Reading *reading, GPtrArray *fields) {
  HmsFieldSchema *field = HMS_NEW(FIELD_SCHEMA);
  HMS_SET_TEXT(field, name, db_text(reading->row, TEXT_1));
  HMS_SET_TEXT(field, type, db_text(reading->row, TEXT_2));
  HMS_SET_TEXT(field, comment, db_text(reading->row, TEXT_3));
  g_ptr_array_add(fields, field);
}

static void read_parameter(Reading *reading) {
  add_entry(reading, reading->record->parameters);
}

static void read_partition_key(Reading *reading) {
  add_field(reading, reading->record->table->partitionKeys);
}

static void read_column(Reading *reading) {
  add_field(reading, reading->record->descriptor->cols);
}

static void read_descriptor_parameter(Reading *reading) {
  add_entry(reading, reading->record->descriptor->parameters);
}

static void read_serde_parameter(Reading *reading) {
  add_entry(reading, reading->record->descriptor->serdeInfo->parameters);
}

static void read_bucket_column(Reading *reading) {
  g_ptr_array_add(reading->record->descriptor->bucketCols, copy_text(reading, TEXT_1));
}

static void read_sort_column(Reading *reading) {
  HmsOrder *order = HMS_NEW(ORDER);
  HMS_SET_TEXT(order, col, db_text(reading->row, TEXT_1));
  order->order = db_int(reading->row, NUMBER);
  g_ptr_array_add(reading->record->descriptor->sortCols, order);
}

static void read_skewed_column(Reading *reading) {
  g_ptr_array_add(reading->record->descriptor->skewedInfo->skewedColNames,
                  copy_text(reading, TEXT_1));
}

/* Adds the row's value to the inner list. Returns whether that list is new, and needs an owner. */
static gboolean extend_inner_list(Reading *reading) {
  gint64 part = db_integer(reading->row, PART);
  gint64 position = db_integer(reading->row, POSITION);
  gboolean is_new = reading->inner_part != part || reading->inner_position != position;
  if (is_new)
    reading->inner = text_list_new();
  reading->inner_part = part;
  reading->inner_position = position;
  if (!db_is_null(reading->row, NUMBER))
    g_ptr_array_add(reading->inner, copy_text(reading, TEXT_1));
  return is_new;
}

static void read_skewed_value(Reading *reading) {
  if (extend_inner_list(reading))
    g_ptr_array_add(reading->record->descriptor->skewedInfo->skewedColValues, reading->inner);
}

static void read_skewed_location(Reading *reading) {
  if (extend_inner_list(reading))
    g_hash_table_insert(reading->record->descriptor->skewedInfo->skewedColValueLocationMaps,
                        reading->inner, copy_text(reading, TEXT_2));
}

typedef enum { ALWAYS, FOR_TABLES, RARELY } Need;
typedef enum { BY_OWNER, BY_DESCRIPTOR_ID, THROUGH_DESCRIPTOR } Path;

/* A branch of the union: the columns from POSITION to TEXT_3, of the rows `x` that join an owner.
 */
typedef struct {
  Need need;
  const char *columns;
  Path path;
  const char *table;
  const char *on;
  void (*read)(Reading *reading);
} Branch;

#define ENTRY_COLUMNS "0, 0, x.PARAM_KEY, x.PARAM_VALUE, NULL"
#define FIELD_COLUMNS "x.INTEGER_IDX, 0, x.COLUMN_NAME, x.TYPE_NAME, x.COMMENT"
#define LIST_VALUES " LEFT JOIN SKEWED_STRING_LIST_VALUES v ON v.STRING_LIST_ID = "

/* A part's number is its place here, counted from 1. Part 0 is the head. */
static const Branch branches[] = {
    {ALWAYS, ENTRY_COLUMNS, BY_OWNER, NULL, NULL, read_parameter},
    {FOR_TABLES, "x.INTEGER_IDX, 0, x.PKEY_NAME, x.PKEY_TYPE, x.PKEY_COMMENT", BY_OWNER,
     "PARTITION_KEYS", NULL, read_partition_key},
    {FOR_TABLES, FIELD_COLUMNS, THROUGH_DESCRIPTOR, "COLUMNS_V2", "x.CD_ID = SDS.CD_ID",
     read_column},
    {ALWAYS, ENTRY_COLUMNS, THROUGH_DESCRIPTOR, "SERDE_PARAMS", "x.SERDE_ID = SDS.SERDE_ID",
     read_serde_parameter},
    {ALWAYS, ENTRY_COLUMNS, BY_DESCRIPTOR_ID, "SD_PARAMS", "x.SD_ID", read_descriptor_parameter},
    {RARELY, "x.INTEGER_IDX, 0, x.BUCKET_COL_NAME, NULL, NULL", BY_DESCRIPTOR_ID, "BUCKETING_COLS",
     "x.SD_ID", read_bucket_column},
    {RARELY, "x.INTEGER_IDX, x.\"ORDER\", x.COLUMN_NAME, NULL, NULL", BY_DESCRIPTOR_ID, "SORT_COLS",
     "x.SD_ID", read_sort_column},
    {RARELY, "x.INTEGER_IDX, 0, x.SKEWED_COL_NAME, NULL, NULL", BY_DESCRIPTOR_ID,
     "SKEWED_COL_NAMES", "x.SD_ID", read_skewed_column},
    {RARELY, "x.INTEGER_IDX, v.INTEGER_IDX, v.STRING_LIST_VALUE, NULL, NULL", THROUGH_DESCRIPTOR,
     "SKEWED_VALUES", "x.SD_ID_OID = SDS.SD_ID" LIST_VALUES "x.STRING_LIST_ID_EID",
     read_skewed_value},
    {RARELY, "x.STRING_LIST_ID_KID, v.INTEGER_IDX, v.STRING_LIST_VALUE, x.LOCATION, NULL",
     THROUGH_DESCRIPTOR, "SKEWED_COL_VALUE_LOC_MAP",
     "x.SD_ID = SDS.SD_ID" LIST_VALUES "x.STRING_LIST_ID_KID", read_skewed_location},
};

static void add_padding(Sql *sql, const RecordKind *kind) {
  for (guint column = SHARED_WIDTH; column < HEAD_WIDTH + g_strv_length((char **)kind->columns);
       column++)
    g_string_append(sql->text, ", NULL");
}

static void add_condition(Sql *sql, const Sql *condition) {
  sql_add(sql, " WHERE ");
  sql_add_sql(sql, condition);
}

static void add_head(Sql *sql, const RecordKind *kind, const Sql *condition) {
  sql_add_names(sql, "SELECT %s, 0, %s", kind->id, head_columns);
  for (const char *const *column = kind->columns; *column != NULL; column++)
    g_string_append(g_string_append(sql->text, ", "), *column);
  sql_add_names(sql, " FROM %s LEFT JOIN SDS ON SDS.SD_ID = %s.SD_ID%s", kind->from, kind->table,
                head_joins);
  add_condition(sql, condition);
}

/* The order of the joins is forced: on stale statistics MySQL starts from the wrong end. */
static void add_branch(Sql *sql, const RecordKind *kind, guint index, const Sql *condition) {
  const Branch *branch = &branches[index];
  sql_add_names(sql, " UNION ALL SELECT %s, %u, %s", kind->id, index + 1, branch->columns);
  add_padding(sql, kind);
  sql_add_names(sql, " FROM %s STRAIGHT_JOIN ", kind->from);
  if (branch->path == BY_OWNER)
    sql_add_names(sql, "%s x ON x.%s = %s", text_or(branch->table, kind->parameters->table),
                  kind->parameters->owner, kind->id);
  else if (branch->path == BY_DESCRIPTOR_ID)
    sql_add_names(sql, "%s x ON %s = %s.SD_ID", branch->table, branch->on, kind->table);
  else
    sql_add_names(sql, "SDS ON SDS.SD_ID = %s.SD_ID STRAIGHT_JOIN %s x ON %s", kind->table,
                  branch->table, branch->on);
  add_condition(sql, condition);
}

/* Each shared list comes once, with its negated id for an owner, so that it sorts first. */
static void add_shared_columns(Sql *sql, const RecordKind *kind, const Sql *condition) {
  sql_add(sql, " UNION ALL SELECT -x.CD_ID, -1, " FIELD_COLUMNS);
  add_padding(sql, kind);
  sql_add_names(
      sql, " FROM (SELECT DISTINCT SDS.CD_ID FROM %s STRAIGHT_JOIN SDS ON SDS.SD_ID = %s.SD_ID",
      kind->from, kind->table);
  add_condition(sql, condition);
  sql_add(sql, ") used STRAIGHT_JOIN COLUMNS_V2 x ON x.CD_ID = used.CD_ID");
}

static DbRows *query(Db *db, const RecordKind *kind, const Sql *condition, gboolean with_rare,
                     GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  add_head(sql, kind, condition);
  for (guint index = 0; index < G_N_ELEMENTS(branches); index++)
    if (branches[index].need == ALWAYS ||
        (branches[index].need == FOR_TABLES ? kind->is_table : with_rare))
      add_branch(sql, kind, index, condition);
  if (!kind->is_table)
    add_shared_columns(sql, kind, condition);
  return sql_query(sql, db, error);
}

static HmsSerDeInfo *build_serde(const DbRows *row) {
  HmsSerDeInfo *serde = HMS_NEW(SER_DE_INFO);
  HMS_SET_TEXT(serde, name, db_text(row, SERDE_NAME));
  HMS_SET_TEXT(serde, serializationLib, db_text(row, SERDE_LIBRARY));
  HMS_SET_TEXT(serde, description, db_text(row, SERDE_DESCRIPTION));
  HMS_SET_TEXT(serde, serializerClass, db_text(row, SERIALIZER));
  HMS_SET_TEXT(serde, deserializerClass, db_text(row, DESERIALIZER));
  if (db_integer(row, SERDE_TYPE) > 0)
    HMS_SET(serde, serdeType, db_integer(row, SERDE_TYPE));
  HMS_MARK(serde, parameters);
  return serde;
}

/* Stock servers send every list and map, even an empty one, and clients rely on it. */
static HmsStorageDescriptor *build_descriptor(const DbRows *row) {
  HmsStorageDescriptor *descriptor = HMS_NEW(STORAGE_DESCRIPTOR);
  HMS_SET_TEXT(descriptor, location, db_text(row, TEXT_1));
  HMS_SET_TEXT(descriptor, inputFormat, db_text(row, TEXT_2));
  HMS_SET_TEXT(descriptor, outputFormat, db_text(row, TEXT_3));
  descriptor->compressed = db_integer(row, COMPRESSED) != 0;
  descriptor->numBuckets = db_int(row, BUCKET_COUNT);
  HMS_SET(descriptor, storedAsSubDirectories, db_integer(row, IN_SUBDIRECTORIES) != 0);
  HMS_SET(descriptor, serdeInfo, build_serde(row));
  HMS_SET(descriptor, skewedInfo, HMS_NEW(SKEWED_INFO));
  HMS_MARK(descriptor, cols);
  HMS_MARK(descriptor, bucketCols);
  HMS_MARK(descriptor, sortCols);
  HMS_MARK(descriptor, parameters);
  HMS_MARK(descriptor->skewedInfo, skewedColNames);
  HMS_MARK(descriptor->skewedInfo, skewedColValues);
  HMS_MARK(descriptor->skewedInfo, skewedColValueLocationMaps);
  return descriptor;
}

static void read_head(Reading *reading) {
  const DbRows *row = reading->row;
  Record *record = g_new0(Record, 1);
  record->id = db_integer(row, OWNER);
  record->ids = (DescriptorIds){db_integer(row, POSITION), db_integer(row, COLUMNS_ID),
                                db_integer(row, SERDE_ID)};
  if (!db_is_null(row, POSITION))
    record->descriptor = build_descriptor(row);
  GPtrArray *shared = g_hash_table_lookup(reading->shared_columns, &record->ids.columns);
  if (shared != NULL && record->descriptor != NULL)
    HMS_SET_LIST(record->descriptor, cols, shared);
  reading->kind->build(record, row, HEAD_WIDTH);
  g_ptr_array_add(reading->records, record);
  reading->record = record;
  reading->inner_part = 0;
}

static void read_shared_column(Reading *reading) {
  gint64 id = -db_integer(reading->row, OWNER);
  GPtrArray *columns = g_hash_table_lookup(reading->shared_columns, &id);
  if (columns == NULL) {
    columns = hms_list_new();
    g_hash_table_insert(reading->shared_columns, g_memdup2(&id, sizeof id), columns);
  }
  add_field(reading, columns);
}

/* Returns NULL if a record has rare parts that the rows lack. */
static GPtrArray *assemble(const RecordKind *kind, DbRows *rows, gboolean with_rare) {
  g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
  g_autoptr(GHashTable) shared =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  Reading reading = {.kind = kind, .row = rows, .records = records, .shared_columns = shared};
  db_rows_sort(rows, TEXT_1);
  while (db_next(rows)) {
    gint64 part = db_integer(rows, PART);
    if (part == 0 && !with_rare && db_integer(rows, NUMBER) != 0)
      return NULL;
    if (part < 0)
      read_shared_column(&reading);
    else if (part == 0)
      read_head(&reading);
    else if (reading.record != NULL &&
             (reading.record->descriptor != NULL || branches[part - 1].path == BY_OWNER))
      branches[part - 1].read(&reading);
  }
  return g_steal_pointer(&records);
}

GPtrArray *records_read(Db *db, const RecordKind *kind, const Sql *condition, GError **error) {
  GPtrArray *records = NULL;
  for (gboolean with_rare = FALSE; records == NULL; with_rare = TRUE) {
    g_autoptr(DbRows) rows = query(db, kind, condition, with_rare, error);
    if (rows == NULL)
      return NULL;
    records = assemble(kind, rows, with_rare);
  }
  return records;
}

void record_free(Record *self) {
  g_clear_object(&self->object);
  g_free(self);
}

static const char *const principal_types[] = {[HMS_PRINCIPAL_TYPE_USER] = "USER",
                                              [HMS_PRINCIPAL_TYPE_ROLE] = "ROLE",
                                              [HMS_PRINCIPAL_TYPE_GROUP] = "GROUP"};

HmsPrincipalType principal_type_parse(const char *text) {
  for (guint type = 1; type < G_N_ELEMENTS(principal_types); type++)
    if (text_equal_caseless(text, principal_types[type]))
      return type;
  return 0;
}

const char *principal_type_name(HmsPrincipalType type) {
  return (guint)type < G_N_ELEMENTS(principal_types) ? principal_types[type] : NULL;
}
