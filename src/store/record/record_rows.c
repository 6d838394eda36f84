#include "store/record/record_rows.h"

#include "base/meter.h"
#include "base/text.h"

void record_rows_clear(RecordRows *self) {
  g_clear_pointer(&self->heads, db_rows_free);
  for (guint index = 0; index < RECORD_PART_COUNT; index++)
    g_clear_pointer(&self->parts[index], db_rows_free);
}

/* Sorted, and each once. */
static GArray *ids_in(DbRows *heads, HeadColumn column) {
  GArray *ids = id_list_new();
  for (guint place = 0; db_seek(heads, place); place++)
    if (!db_is_null(heads, column))
      g_array_append_vals(ids, &(gint64){db_integer(heads, column)}, 1);
  return id_list_sort(ids);
}

static gboolean find_rare_parts(RecordRows *self, Db *db, GError **error) {
  g_autoptr(GArray) descriptors = ids_in(self->heads, HEAD_DESCRIPTOR_ID);
  g_autoptr(Sql) sql = sql_new("SELECT TRUTH_NUMBER(FALSE");
  for (const RecordPart *part = record_parts; part < record_parts + RECORD_PART_COUNT; part++)
    if (part->need == PART_RARE) {
      sql_add_names(sql, " OR EXISTS (SELECT 1 FROM %s WHERE ", part->table);
      sql_cover_ids(sql, part->owner, descriptors);
      sql_add(sql, ")");
    }
  sql_add(sql, ")");
  gint64 found = 0;
  gboolean done = descriptors->len == 0 || db_take_integer(sql_query(sql, db, error), &found);
  self->has_rare_parts = found != 0;
  return done;
}

/* NULL if none of the records can have that part. */
static Sql *select_part(const RecordKind *kind, const RecordPart *part, DbRows *heads) {
  g_autoptr(GArray) ids = ids_in(heads, part->head_column);
  if (ids->len == 0)
    return NULL;
  Sql *sql = sql_new(NULL);
  g_autofree char *owner = g_strconcat("x.", record_part_owner(kind, part), NULL);
  sql_add_names(sql, "SELECT %s, %s%s, %s", owner, part->position != NULL ? "x." : "",
                text_or(part->position, "NULL"), part->list_id != NULL ? "v.INTEGER_IDX" : "NULL");
  sql_add_columns(sql, "", part->columns, "");
  sql_add_names(sql, " FROM %s x%s", record_part_table(kind, part),
                part->need != PART_RARE ? " BY_PRIMARY_KEY" : "");
  if (part->list_id != NULL)
    sql_add_names(sql, " LEFT JOIN SKEWED_STRING_LIST_VALUES v ON v.STRING_LIST_ID = x.%s",
                  part->list_id);
  sql_add(sql, " WHERE ");
  sql_cover_ids(sql, owner, ids);
  return sql;
}

static gboolean is_wanted(const RecordKind *kind, const RecordPart *part, gboolean is_rare) {
  return is_rare ? part->need == PART_RARE : record_part_is_usual(kind, part);
}

/* Reads the usual parts, and learns whether there are rare ones; or reads those. */
static gboolean read_parts(RecordRows *self, Db *db, const RecordKind *kind, gboolean are_rare,
                           GError **error) {
  Sql *selects[RECORD_PART_COUNT] = {0};
  for (guint index = 0; index < RECORD_PART_COUNT; index++)
    if (is_wanted(kind, &record_parts[index], are_rare) &&
        (selects[index] = select_part(kind, &record_parts[index], self->heads)) != NULL)
      db_foresee(db, selects[index], DB_ANY_ROWS);
  gboolean done = are_rare || find_rare_parts(self, db, error);
  for (guint index = 0; index < RECORD_PART_COUNT; index++) {
    g_autoptr(Sql) sql = selects[index];
    if (done && sql != NULL && (done = (self->parts[index] = sql_query(sql, db, error)) != NULL))
      db_rows_sort(self->parts[index], PART_FIRST_COLUMN);
  }
  return done;
}

static DbRows *query_heads(Db *db, const RecordKind *kind, const Sql *condition, GError **error) {
  g_autoptr(Sql) sql = sql_new("SELECT ");
  sql_add(sql, kind->id);
  sql_add_columns(sql, "", descriptor_columns, "");
  sql_add_columns(sql, "", kind->columns, "");
  sql_add_head_tables(sql, kind);
  sql_add(sql, " WHERE ");
  sql_add_sql(sql, condition);
  DbRows *rows = sql_query(sql, db, error);
  if (rows != NULL)
    db_rows_sort(rows, 1);
  return rows;
}

gboolean record_rows_read(RecordRows *self, Db *db, const RecordKind *kind, const Sql *condition,
                          GError **error) {
  self->heads = query_heads(db, kind, condition, error);
  if (self->heads == NULL || !read_parts(self, db, kind, FALSE, error))
    return FALSE;
  if (self->has_rare_parts && !read_parts(self, db, kind, TRUE, error))
    return FALSE;
  return meter_check(meter_current(), error);
}

guint record_rows_find(const RecordRows *self, RecordPartNumber part, guint *start) {
  DbRows *rows = self->parts[part];
  const HeadColumn column = record_parts[part].head_column;
  if (rows == NULL || db_is_null(self->heads, column))
    return 0;
  const gint64 owner = db_integer(self->heads, column);
  guint count = 0;
  *start = db_rows_search(rows, owner);
  while (db_seek(rows, *start + count) && db_integer(rows, PART_OWNER) == owner)
    count++;
  return count;
}

static void fill(const RecordRows *self, Record *record, RecordPartNumber part) {
  PartReading reading = {.record = record, .row = self->parts[part], .first = PART_FIRST_COLUMN};
  guint start = 0;
  for (guint index = 0, count = record_rows_find(self, part, &start); index < count; index++)
    if (db_seek(self->parts[part], start + index))
      record_parts[part].read(&reading);
}

GPtrArray *record_rows_build(const RecordRows *self, const RecordKind *kind) {
  GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
  const Record *previous = NULL;
  for (guint place = 0; db_seek(self->heads, place); place++) {
    Record *record = record_from_head(kind, self->heads, 0);
    /* Many partitions have one list of columns, and share it here too. */
    gboolean shares = previous != NULL && previous->ids.columns == record->ids.columns &&
                      record->ids.columns != 0;
    if (shares)
      HMS_SET_LIST(record->descriptor, cols, previous->descriptor->cols);
    for (guint part = 0; part < RECORD_PART_COUNT; part++)
      if (part != PART_COLUMNS || !shares)
        fill(self, record, part);
    g_ptr_array_add(records, record);
    previous = record;
  }
  return records;
}
