#include "iceberg/avro/avro_guard.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"

/* A manifest's entry has up to 18 parts for each column that has statistics. */
enum { DEEPEST_TYPE = 32, LARGEST_SCHEMA = 20000, MOST_PARTS = 500000, MOST_BYTES = 32 << 20 };
/* What a part of a value is taken to cost in avro-c's memory. */
enum { PART_COST = MOST_BYTES / MOST_PARTS };

static void mend_type(json_t *type, GHashTable *names, guint depth);

static void set_numbered_name(json_t *object, gsize number) {
  json_object_set_new(object, "name", json_sprintf("icelatch_%zu", number));
}

/* Partition fields are named after columns, in any language. Nothing refers to a field by name. */
static void mend_fields(json_t *fields, GHashTable *names, guint depth) {
  /* Some versions of avro-c reject an empty record, which an unpartitioned table has. */
  if (json_is_array(fields) && json_array_size(fields) == 0)
    json_array_append_new(fields, json_pack("{s:s}", "type", "null"));
  for (gsize index = 0; index < json_array_size(fields); index++) {
    set_numbered_name(json_array_get(fields, index), index);
    mend_type(json_object_get(json_array_get(fields, index), "type"), names, depth);
  }
}

static void mend_type(json_t *type, GHashTable *names, guint depth) {
  if (depth > DEEPEST_TYPE || type == NULL)
    return;
  for (gsize index = 0; index < json_array_size(type); index++)
    mend_type(json_array_get(type, index), names, depth + 1);
  /* A writer may define a type, such as a decimal, again where it could have referred to it. */
  const char *name = member_text(type, "name");
  if (name != NULL && !g_hash_table_add(names, g_strdup(name))) {
    set_numbered_name(type, g_hash_table_size(names));
    g_hash_table_add(names, g_strdup(member_text(type, "name")));
  }
  mend_fields(json_object_get(type, "fields"), names, depth + 1);
  mend_type(json_object_get(type, "items"), names, depth + 1);
  mend_type(json_object_get(type, "values"), names, depth + 1);
}

/* The types directly inside another, and then NULL. */
static avro_schema_t inner_type(avro_schema_t type, int index) {
  switch (avro_typeof(type)) {
  case AVRO_RECORD:
    return (gsize)index < avro_schema_record_size(type)
               ? avro_schema_record_field_get_by_index(type, index)
               : NULL;
  case AVRO_UNION:
    return (gsize)index < avro_schema_union_size(type) ? avro_schema_union_branch(type, index)
                                                       : NULL;
  case AVRO_ARRAY:
    return index == 0 ? avro_schema_array_items(type) : NULL;
  case AVRO_MAP:
    return index == 0 ? avro_schema_map_values(type) : NULL;
  case AVRO_LINK:
    return index == 0 ? avro_schema_link_target(type) : NULL;
  default:
    return NULL;
  }
}

/* References are followed, so a recursive type is too deep. */
static gboolean is_modest(avro_schema_t type, guint depth, gint64 *budget) {
  gint64 width = is_avro_fixed(type) ? avro_schema_fixed_size(type) : 0;
  if (depth > DEEPEST_TYPE || width < 0 || width >= *budget)
    return FALSE;
  *budget -= width + 1;
  for (int index = 0; inner_type(type, index) != NULL; index++)
    if (!is_modest(inner_type(type, index), depth + 1, budget))
      return FALSE;
  return TRUE;
}

avro_schema_t avro_guard_schema(json_t *json) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  mend_type(json, names, 0);
  g_autofree char *text = json_dumps(json, JSON_COMPACT);
  avro_schema_t schema = NULL;
  gint64 budget = LARGEST_SCHEMA;
  if (text == NULL || avro_schema_from_json_length(text, strlen(text), &schema) != 0)
    return NULL;
  if (is_modest(schema, 0, &budget))
    return schema;
  avro_schema_decref(schema);
  return NULL;
}

static gboolean pass_value(avro_schema_t type, AvroCursor *cursor, gint64 *budget);

static gboolean pass_items(avro_schema_t type, AvroCursor *cursor, gint64 *budget) {
  AvroCursor key;
  gint64 count = 0;
  while (avro_cursor_count(cursor, &count)) {
    if (count == 0)
      return TRUE;
    for (; count > 0; count--)
      if ((is_avro_map(type) && !avro_cursor_bytes(cursor, &key)) ||
          !pass_value(inner_type(type, 0), cursor, budget))
        return FALSE;
  }
  return FALSE;
}

static gboolean pass_fields(avro_schema_t type, AvroCursor *cursor, gint64 *budget) {
  avro_schema_t field = NULL;
  for (int index = 0; (field = inner_type(type, index)) != NULL; index++)
    if (!pass_value(field, cursor, budget))
      return FALSE;
  return TRUE;
}

/* avro-c makes room for a union's widest branch, whichever is there. */
static gboolean pass_branch(avro_schema_t type, AvroCursor *cursor, gint64 *budget) {
  gint64 branch = 0;
  gint64 unused = LARGEST_SCHEMA;
  is_modest(type, 0, &unused);
  *budget -= (LARGEST_SCHEMA - unused) * PART_COST;
  return avro_cursor_number(cursor, &branch) && (guint64)branch < avro_schema_union_size(type) &&
         pass_value(inner_type(type, (int)branch), cursor, budget);
}

static gboolean pass_value(avro_schema_t type, AvroCursor *cursor, gint64 *budget) {
  AvroCursor content;
  gint64 number = 0;
  *budget -= PART_COST;
  if (*budget < 0)
    return FALSE;
  switch (avro_typeof(type)) {
  case AVRO_NULL:
    return TRUE;
  case AVRO_BOOLEAN:
    return avro_cursor_skip(cursor, 1);
  case AVRO_FLOAT:
    return avro_cursor_skip(cursor, 4);
  case AVRO_DOUBLE:
    return avro_cursor_skip(cursor, 8);
  case AVRO_FIXED:
    return avro_cursor_skip(cursor, (guint64)avro_schema_fixed_size(type));
  case AVRO_STRING:
  case AVRO_BYTES:
    return avro_cursor_bytes(cursor, &content);
  case AVRO_ARRAY:
  case AVRO_MAP:
    return pass_items(type, cursor, budget);
  case AVRO_RECORD:
  case AVRO_LINK:
    return pass_fields(type, cursor, budget);
  case AVRO_UNION:
    return pass_branch(type, cursor, budget);
  default:
    return avro_cursor_number(cursor, &number);
  }
}

gboolean avro_guard_value(avro_schema_t schema, AvroCursor *cursor, GError **error) {
  gint64 budget = MOST_BYTES;
  const guint8 *start = cursor->next;
  gboolean is_sound = pass_value(schema, cursor, &budget);
  if (budget < 0 || (is_sound && cursor->next - start > MOST_BYTES))
    return fail(error, ERROR_LIMIT, "it has a record that is too large to read");
  return is_sound || fail(error, ERROR_DAMAGED, "it has a record that does not fit its schema");
}
