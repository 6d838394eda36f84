#include "db/mysql/mysql_values.h"

/* Most text fits here. Longer text is fetched again, at its own size. */
enum { INLINE_TEXT = 240 };

typedef struct {
  unsigned long length;
  MysqlFlag is_null;
  union {
    gint64 integer;
    double real;
    char text[INLINE_TEXT];
  };
} Slot;

gboolean mysql_values_send(MYSQL_STMT *statement, DbValues values) {
  static const enum enum_field_types types[] = {[DB_NULL] = MYSQL_TYPE_NULL,
                                                [DB_INTEGER] = MYSQL_TYPE_LONGLONG,
                                                [DB_REAL] = MYSQL_TYPE_DOUBLE,
                                                [DB_TEXT] = MYSQL_TYPE_STRING,
                                                [DB_BYTES] = MYSQL_TYPE_BLOB};
  g_assert(values.count == mysql_stmt_param_count(statement));
  g_autofree MYSQL_BIND *binds = g_new0(MYSQL_BIND, values.count + 1);
  for (guint index = 0; index < values.count; index++) {
    const DbValue *value = &values.items[index];
    binds[index].buffer_type = types[value->type];
    binds[index].buffer = value->type >= DB_TEXT ? (void *)value->text : (void *)&value->integer;
    binds[index].buffer_length = value->length;
  }
  return !mysql_stmt_bind_param(statement, binds) && mysql_stmt_execute(statement) == 0;
}

static enum enum_field_types slot_type(enum enum_field_types column) {
  switch (column) {
  case MYSQL_TYPE_TINY:
  case MYSQL_TYPE_SHORT:
  case MYSQL_TYPE_INT24:
  case MYSQL_TYPE_LONG:
  case MYSQL_TYPE_LONGLONG:
    return MYSQL_TYPE_LONGLONG;
  case MYSQL_TYPE_FLOAT:
  case MYSQL_TYPE_DOUBLE:
    return MYSQL_TYPE_DOUBLE;
  default:
    return MYSQL_TYPE_STRING;
  }
}

static gboolean bind_slots(MYSQL_STMT *statement, MYSQL_BIND *binds, Slot *slots, guint width) {
  MYSQL_RES *description = mysql_stmt_result_metadata(statement);
  if (description == NULL)
    return FALSE;
  for (guint column = 0; column < width; column++)
    binds[column] =
        (MYSQL_BIND){.buffer_type = slot_type(mysql_fetch_field_direct(description, column)->type),
                     .buffer = slots[column].text,
                     .buffer_length = INLINE_TEXT,
                     .length = &slots[column].length,
                     .is_null = &slots[column].is_null};
  mysql_free_result(description);
  return !mysql_stmt_bind_result(statement, binds);
}

static gboolean add_long_text(MYSQL_STMT *statement, guint column, gsize length, DbRows *rows) {
  g_autofree char *text = g_malloc(length + 1);
  MYSQL_BIND bind = {.buffer_type = MYSQL_TYPE_STRING, .buffer = text, .buffer_length = length + 1};
  if (mysql_stmt_fetch_column(statement, &bind, column, 0) != 0)
    return FALSE;
  db_rows_add_cell(rows, (DbValue){DB_TEXT, length, .text = text});
  return TRUE;
}

static gboolean add_row(MYSQL_STMT *statement, const MYSQL_BIND *binds, const Slot *slots,
                        guint width, DbRows *rows) {
  for (guint column = 0; column < width; column++) {
    const Slot *slot = &slots[column];
    if (slot->is_null)
      db_rows_add_cell(rows, db_null());
    else if (binds[column].buffer_type == MYSQL_TYPE_LONGLONG)
      db_rows_add_cell(rows, db_from_integer(slot->integer));
    else if (binds[column].buffer_type == MYSQL_TYPE_DOUBLE)
      db_rows_add_cell(rows, db_from_real(slot->real));
    else if (slot->length < INLINE_TEXT)
      db_rows_add_cell(rows, (DbValue){DB_TEXT, slot->length, .text = slot->text});
    else if (!add_long_text(statement, column, slot->length, rows))
      return FALSE;
  }
  return TRUE;
}

DbRows *mysql_values_fetch(MYSQL_STMT *statement, const DbDrain *drain) {
  guint width = mysql_stmt_field_count(statement);
  g_autofree MYSQL_BIND *binds = g_new(MYSQL_BIND, width);
  g_autofree Slot *slots = g_new0(Slot, width);
  g_autoptr(DbRows) rows = db_rows_new_draining(width, drain);
  if (!bind_slots(statement, binds, slots, width))
    return NULL;
  int status = 0;
  while ((status = mysql_stmt_fetch(statement)) == 0 || status == MYSQL_DATA_TRUNCATED)
    if (!add_row(statement, binds, slots, width, rows))
      return NULL;
  return status == MYSQL_NO_DATA ? g_steal_pointer(&rows) : NULL;
}
