#include "iceberg/avro/avro_records.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "iceberg/avro/avro_guard.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Indexes of fields, or -1. */
typedef struct {
  int outer;
  int inner;
} Place;

struct AvroRecords {
  AvroQuery query;
  Place *places;
  AvroCell *cells;
  avro_schema_t schema;
  avro_value_iface_t *class;
  avro_value_t value;
  avro_reader_t reader;
};

static int find_field(const json_t *record, const AvroField *wanted) {
  const json_t *fields = json_object_get(record, "fields");
  for (gsize index = 0; index < json_array_size(fields); index++) {
    const json_t *field = json_array_get(fields, index);
    const json_t *id = json_object_get(field, "field-id");
    if (json_is_integer(id) ? json_integer_value(id) == wanted->id
                            : text_equal(member_text(field, "name"), wanted->name))
      return (int)index;
  }
  return -1;
}

static Place find_place(const json_t *schema, const AvroField *wanted) {
  if (wanted->parent == NULL)
    return (Place){find_field(schema, wanted), -1};
  int outer = find_field(schema, wanted->parent);
  const json_t *parent = json_array_get(json_object_get(schema, "fields"), (gsize)outer);
  int inner = find_field(json_object_get(parent, "type"), wanted);
  return (Place){inner >= 0 ? outer : -1, inner};
}

static gboolean prepare_value(AvroRecords *self, json_t *json) {
  self->schema = json != NULL ? avro_guard_schema(json) : NULL;
  if (self->schema == NULL || !is_avro_record(self->schema))
    return FALSE;
  self->class = avro_generic_class_from_schema(self->schema);
  return self->class != NULL && avro_generic_value_new(self->class, &self->value) == 0;
}

AvroRecords *avro_records_new(const char *schema, gsize size, const AvroQuery *query,
                              GError **error) {
  g_autoptr(json_t) json = json_loadb(schema, size, 0, NULL);
  AvroRecords *self = g_new0(AvroRecords, 1);
  self->query = *query;
  self->places = g_new(Place, query->field_count);
  self->cells = g_new(AvroCell, query->field_count);
  self->reader = avro_reader_memory("", 0);
  for (guint index = 0; index < query->field_count; index++)
    self->places[index] = find_place(json, &query->fields[index]);
  if (prepare_value(self, json))
    return self;
  avro_records_free(self);
  return fail_null(error, ERROR_DAMAGED, "its Avro schema is malformed, or is not Iceberg's");
}

void avro_records_free(AvroRecords *self) {
  if (self->value.self != NULL)
    avro_value_decref(&self->value);
  if (self->class != NULL)
    avro_value_iface_decref(self->class);
  if (self->schema != NULL)
    avro_schema_decref(self->schema);
  avro_reader_free(self->reader);
  g_free(self->places);
  g_free(self->cells);
  g_free(self);
}

static gboolean enter_field(avro_value_t *value, int index) {
  avro_value_t field;
  if (index < 0 || avro_value_get_type(value) != AVRO_RECORD ||
      avro_value_get_by_index(value, (gsize)index, &field, NULL) != 0)
    return FALSE;
  *value = field;
  return avro_value_get_type(&field) != AVRO_UNION ||
         avro_value_get_current_branch(&field, value) == 0;
}

static AvroCell read_cell(avro_value_t value, Place place) {
  AvroCell cell = {-1, NULL};
  gint32 small = 0;
  gsize size = 0;
  const char *text = NULL;
  if (!enter_field(&value, place.outer) || (place.inner >= 0 && !enter_field(&value, place.inner)))
    return cell;
  avro_type_t type = avro_value_get_type(&value);
  if (type == AVRO_INT32 && avro_value_get_int(&value, &small) == 0)
    cell.number = small;
  if (type == AVRO_INT64)
    (void)avro_value_get_long(&value, &cell.number);
  if (type == AVRO_RECORD)
    cell.number = avro_value_hash(&value);
  /* The size counts the final NUL. Text with another in it would name the wrong file. */
  if (type == AVRO_STRING && avro_value_get_string(&value, &text, &size) == 0 &&
      strnlen(text, size) + 1 == size)
    cell.text = text;
  return cell;
}

static gboolean read_record(AvroRecords *self, AvroCursor *cursor, GError **error) {
  const guint8 *start = cursor->next;
  if (!avro_guard_value(self->schema, cursor, error))
    return FALSE;
  avro_reader_memory_set_source(self->reader, (const char *)start, cursor->next - start);
  /* Records of no width could be claimed without end. */
  if (cursor->next == start || avro_value_read(self->reader, &self->value) != 0)
    return fail(error, ERROR_DAMAGED, "it has a record that does not fit its schema");
  for (guint index = 0; index < self->query.field_count; index++)
    self->cells[index] = read_cell(self->value, self->places[index]);
  return self->query.visit(self->cells, self->query.data, error);
}

gboolean avro_records_read(AvroRecords *self, GBytes *block, gint64 count, GError **error) {
  AvroCursor cursor = {g_bytes_get_data(block, NULL), g_bytes_get_size(block), FALSE};
  for (; count > 0 && cursor.left > 0; count--)
    if (!read_record(self, &cursor, error))
      return FALSE;
  return (count == 0 && cursor.left == 0) ||
         fail(error, ERROR_DAMAGED, "it has a block whose count of records is wrong");
}
