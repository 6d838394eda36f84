#include "store/record/record_statement.h"

#include "base/text.h"
#include "db/write.h"

/* A record has a rare part if one of these has a first row for it. */
static const DbReference rare_tables[] = {{"BUCKETING_COLS", "SD_ID"},
                                          {"SORT_COLS", "SD_ID"},
                                          {"SKEWED_COL_NAMES", "SD_ID"},
                                          {"SKEWED_VALUES", "SD_ID_OID"}};

enum { WIDEST_USUAL_PART = 3 };

static const char *owner_in_head(const RecordKind *kind, const RecordPart *part) {
  const char *const owners[] = {[HEAD_ID] = kind->id,
                                [HEAD_COLUMNS_ID] = "SDS.CD_ID",
                                [HEAD_SERDE_ID] = "SDS.SERDE_ID",
                                [HEAD_DESCRIPTOR_ID] = "SDS.SD_ID"};
  return owners[part->head_column];
}

static void add_joined_columns(Sql *sql, const RecordKind *kind, RecordStatement *self) {
  sql_add(sql, "SELECT n.PART, COALESCE(");
  for (guint index = 0; index < RECORD_PART_COUNT; index++)
    if (record_part_is_usual(kind, &record_parts[index]) && record_parts[index].position != NULL)
      sql_add_names(sql, "x%u.%s, ", index, record_parts[index].position);
  for (guint index = 0; index < G_N_ELEMENTS(rare_tables); index++)
    sql_add_names(sql, "%sr%u.%s", index == 0 ? "0), COALESCE(" : ", ", index,
                  rare_tables[index].column);
  sql_add(sql, ")");
  self->first_of_head = WHOLE_FIRST_PART_COLUMN;
  for (guint index = 0; index < RECORD_PART_COUNT; index++) {
    if (!record_part_is_usual(kind, &record_parts[index]))
      continue;
    g_autofree char *alias = g_strdup_printf("x%u.", index);
    sql_add_columns(sql, alias, record_parts[index].columns, "");
    self->firsts[index] = self->first_of_head;
    self->first_of_head += g_strv_length((char **)record_parts[index].columns);
    self->parts_always_given |= 1U << index;
  }
}

/* The head is joined to a number for each part, and each number to that part's rows alone. */
static void build_with_numbers(Sql *sql, const RecordKind *kind, RecordStatement *self) {
  add_joined_columns(sql, kind, self);
  sql_add_names(sql, ", %s", kind->id);
  sql_add_columns(sql, "CASE n.PART WHEN -1 THEN ", descriptor_columns, " END");
  sql_add_columns(sql, "CASE n.PART WHEN -1 THEN ", kind->columns, " END");
  sql_add_head_tables(sql, kind);
  for (guint index = 0; index < G_N_ELEMENTS(rare_tables); index++)
    sql_add_names(sql, " LEFT JOIN %s r%u ON r%u.%s = SDS.SD_ID AND r%u.INTEGER_IDX = 0",
                  rare_tables[index].table, index, index, rare_tables[index].column, index);
  sql_add(sql, " LEFT JOIN ICELATCH_PARTS n ON 1 = 1");
  for (guint index = 0; index < RECORD_PART_COUNT; index++) {
    const RecordPart *part = &record_parts[index];
    if (record_part_is_usual(kind, part))
      sql_add_names(sql,
                    " LEFT JOIN %s x%u BY_PRIMARY_KEY ON x%u.%s = CASE n.PART WHEN %u THEN %s END",
                    record_part_table(kind, part), index, index, record_part_owner(kind, part),
                    index, owner_in_head(kind, part));
  }
}

static void add_branch(Sql *sql, const RecordKind *kind, guint index) {
  const RecordPart *part = &record_parts[index];
  sql_add_names(sql, " UNION ALL SELECT %u, %s, NULL", index, text_or(part->position, "0"));
  sql_add_columns(sql, "x.", part->columns, "");
  for (guint width = g_strv_length((char **)part->columns); width < WIDEST_USUAL_PART; width++)
    sql_add(sql, ", NULL");
  sql_add_names(sql, " FROM %s x WHERE x.%s = %s", record_part_table(kind, part),
                record_part_owner(kind, part), owner_in_head(kind, part));
}

/* One join in place of ten, each of which would pass on all the head's columns. Those are packed
 * into one, since even a NULL costs something in every row. */
static void build_laterally(Sql *sql, const RecordKind *kind, RecordStatement *self) {
  sql_add_names(sql, "SELECT n.*, CASE n.PART WHEN -1 THEN ROW(%s", kind->id);
  sql_add_columns(sql, "", descriptor_columns, "");
  sql_add_columns(sql, "", kind->columns, "");
  sql_add(sql, ") END");
  sql_add_head_tables(sql, kind);
  for (guint index = 0; index < G_N_ELEMENTS(rare_tables); index++)
    sql_add_names(sql, "%s(SELECT 1 FROM %s r WHERE r.%s = SDS.SD_ID AND r.INTEGER_IDX = 0)",
                  index == 0 ? " CROSS JOIN LATERAL (SELECT -1 AS PART, 0, COALESCE(" : ", ",
                  rare_tables[index].table, rare_tables[index].column);
  sql_add(sql, "), NULL, NULL, NULL");
  for (guint index = 0; index < RECORD_PART_COUNT; index++) {
    self->firsts[index] = WHOLE_FIRST_PART_COLUMN;
    if (record_part_is_usual(kind, &record_parts[index]))
      add_branch(sql, kind, index);
  }
  sql_add(sql, ") n");
  self->is_head_packed = TRUE;
  self->first_of_head = WHOLE_FIRST_PART_COLUMN + WIDEST_USUAL_PART;
}

const RecordStatement *record_statement(const Db *db, const RecordKind *kind) {
  static RecordStatement *built[2][2];
  const gboolean is_lateral = db_has_lateral_joins(db);
  RecordStatement **kept = &built[is_lateral][kind->is_table];
  if (g_once_init_enter(kept)) {
    RecordStatement *self = g_new0(RecordStatement, 1);
    g_autoptr(Sql) sql = sql_new(NULL);
    (is_lateral ? build_laterally : build_with_numbers)(sql, kind, self);
    self->text = g_strconcat(sql->text->str, " WHERE ", NULL);
    g_once_init_leave(kept, self);
  }
  return *kept;
}
