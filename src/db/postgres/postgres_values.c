#include "db/postgres/postgres_values.h"

#include "base/error.h"
#include "base/text.h"

/* Fixed in pg_type, and in no header of libpq's. */
enum {
  TYPE_BOOLEAN = 16,
  TYPE_BYTES = 17,
  TYPE_BIGINT = 20,
  TYPE_SMALLINT = 21,
  TYPE_INTEGER = 23,
  TYPE_REAL = 700,
  TYPE_DOUBLE = 701,
};

static const char *parameter_of(DbValue value, GStringChunk *texts) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  switch (value.type) {
  case DB_INTEGER:
    g_snprintf(number, sizeof number, "%" G_GINT64_FORMAT, value.integer);
    return g_string_chunk_insert(texts, number);
  case DB_REAL:
    return g_string_chunk_insert(texts, g_ascii_dtostr(number, sizeof number, value.real));
  case DB_NULL:
    return NULL;
  default:
    return value.length > 0 ? value.text : "";
  }
}

gboolean postgres_parameters_init(PostgresParameters *self, DbValues values, GError **error) {
  *self = (PostgresParameters){g_new(const char *, values.count), g_new(int, values.count),
                               g_new(int, values.count), g_string_chunk_new(256)};
  for (guint index = 0; index < values.count; index++) {
    const DbValue value = values.items[index];
    self->values[index] = parameter_of(value, self->texts);
    self->lengths[index] = (int)value.length;
    self->formats[index] = value.type == DB_BYTES;
    if (value.type == DB_TEXT && strlen(self->values[index]) != value.length)
      return fail(error, ERROR_META, "PostgreSQL cannot store the character U+0000");
  }
  return TRUE;
}

void postgres_parameters_clear(PostgresParameters *self) {
  g_free((gpointer)self->values);
  g_free(self->lengths);
  g_free(self->formats);
  g_clear_pointer(&self->texts, g_string_chunk_free);
}

static void add_bytes(DbRows *rows, const char *escaped) {
  size_t length = 0;
  unsigned char *bytes = PQunescapeBytea((const unsigned char *)escaped, &length);
  db_rows_add_cell(rows, (DbValue){DB_BYTES, length, .text = (const char *)bytes});
  PQfreemem(bytes);
}

static DbValue cell_of(Oid type, const char *text, int length) {
  switch (type) {
  case TYPE_BOOLEAN:
    return db_from_integer(*text == 't');
  case TYPE_BIGINT:
  case TYPE_SMALLINT:
  case TYPE_INTEGER:
    return db_from_integer(g_ascii_strtoll(text, NULL, 10));
  case TYPE_REAL:
  case TYPE_DOUBLE:
    return db_from_real(g_ascii_strtod(text, NULL));
  default:
    return (DbValue){DB_TEXT, length, .text = text};
  }
}

static void add_cell(DbRows *rows, const PGresult *result, int row, int column) {
  if (PQgetisnull(result, row, column)) {
    db_rows_add_cell(rows, db_null());
    return;
  }
  const char *text = PQgetvalue(result, row, column);
  const Oid type = PQftype(result, column);
  if (type == TYPE_BYTES)
    add_bytes(rows, text);
  else
    db_rows_add_cell(rows, cell_of(type, text, PQgetlength(result, row, column)));
}

void postgres_add_rows(DbRows *rows, const PGresult *result) {
  const int width = PQnfields(result);
  for (int row = 0; row < PQntuples(result); row++)
    for (int column = 0; column < width; column++)
      add_cell(rows, result, row, column);
}

/* Within quotes, a quote or a backslash is doubled. Returns the end of the field. */
static const char *unpack_field(const char *at, GString *field) {
  if (*at != '"') {
    g_string_append_len(field, at, (gssize)strcspn(at, ",)"));
    return at + field->len;
  }
  for (at++; *at != '\0'; at += 2) {
    const gsize length = strcspn(at, "\"\\");
    g_string_append_len(field, at, (gssize)length);
    at += length;
    if (*at == '\0' || at[1] != *at)
      return at + (*at != '\0');
    g_string_append_c(field, *at);
  }
  return at;
}

DbRows *postgres_unpack_row(const char *text) {
  g_autoptr(GPtrArray) fields = text_list_new();
  for (const char *at = text; *at == '(' || *at == ',';) {
    GString *field = g_string_new(NULL);
    const char *start = at + 1;
    at = unpack_field(start, field);
    g_ptr_array_add(fields, g_string_free(field, at == start));
  }
  DbRows *row = db_rows_new(fields->len);
  for (guint index = 0; index < fields->len; index++)
    db_rows_add_cell(row, db_from_text(fields->pdata[index]));
  db_next(row);
  return row;
}
