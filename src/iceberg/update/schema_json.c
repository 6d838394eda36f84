#include "iceberg/update/schema_json.h"

#include "base/error.h"
#include "iceberg/update/default_values.h"
#include "iceberg/update/roster.h"

#define IDENTIFIERS "identifier-field-ids"

static const char *const default_names[] = {"initial-default", "write-default"};

static gboolean normalise_type(json_t *holder, const char *name, gboolean is_required,
                               gint64 format_version, GError **error);

static gboolean normalise_defaults(json_t *field, gint64 format_version, GError **error) {
  for (gsize index = 0; index < G_N_ELEMENTS(default_names); index++) {
    const char *name = default_names[index];
    json_t *value = member(field, name);
    if (value == NULL) {
      json_object_del(field, name);
      continue;
    }
    const Type type = type_parse(member(field, "type"), NULL);
    if (json_object_set_new(field, name, default_value_normalise(type, value)) != 0)
      return fail(error, ERROR_INVALID_INPUT, "Its '%s' is not possible for this %s", name,
                  type_kind_name(type.kind));
  }
  if (format_version < 3 && member(field, "initial-default") != NULL)
    return fail(error, ERROR_INVALID_INPUT, "An 'initial-default' needs format version 3");
  return TRUE;
}

static json_t *normalise_field(const json_t *sent, gint64 format_version, GError **error) {
  static const Member members[] = {{"id", AN_INT, NEEDED},       {"name", A_TEXT, NEEDED},
                                   {"required", A_FLAG, NEEDED}, {"type", A_TYPE, NEEDED},
                                   {"doc", A_TEXT, OPTIONAL},    {0}};
  g_autoptr(json_t) field = members_copy(sent, members, "A field", error);
  if (field != NULL &&
      normalise_type(field, "type", json_is_true(member(field, "required")), format_version,
                     error) &&
      normalise_defaults(field, format_version, error))
    return g_steal_pointer(&field);
  if (member_text(sent, "name") != NULL)
    g_prefix_error(error, "Column '%s': ", member_text(sent, "name"));
  return NULL;
}

static gboolean normalise_fields(json_t *type, gint64 format_version, GError **error) {
  if (!members_check(type, MEMBERS({"fields", SOME_OBJECTS, NEEDED}), "A struct", error))
    return FALSE;
  g_autoptr(json_t) fields = json_array();
  FOR_EACH (field, member(type, "fields"))
    if (json_array_append_new(fields, normalise_field(field, format_version, error)) != 0)
      return FALSE;
  json_object_set(type, "fields", fields);
  return TRUE;
}

static gboolean normalise_parts(json_t *type, TypeKind kind, gint64 format_version,
                                GError **error) {
  for (const TypePart *part = type_parts(kind); part->name != NULL; part++) {
    const Member *members = MEMBERS({part->id_name, AN_INT, NEEDED}, {part->name, A_TYPE, NEEDED},
                                    {part->required_name, A_FLAG, NEEDED});
    const gboolean is_required =
        part->required_name == NULL || json_is_true(member(type, part->required_name));
    if (!members_check(type, members, kind == TYPE_LIST ? "A list" : "A map", error) ||
        !normalise_type(type, part->name, is_required, format_version, error))
      return FALSE;
  }
  return TRUE;
}

/* Replaces the type that is the holder's member of that name. */
static gboolean normalise_type(json_t *holder, const char *name, gboolean is_required,
                               gint64 format_version, GError **error) {
  json_t *sent = member(holder, name);
  g_autoptr(GString) spelling = g_string_new(NULL);
  const TypeKind kind = type_parse(sent, spelling).kind;
  if (kind == TYPE_INVALID && json_is_string(sent))
    return fail(error, ERROR_INVALID_INPUT, "'%s' is not a type", json_string_value(sent));
  if (kind == TYPE_INVALID)
    return fail(error, ERROR_INVALID_INPUT, "A nested type must be a struct, a list or a map");
  if (type_needs_format_3(kind) && format_version < 3)
    return fail(error, ERROR_INVALID_INPUT, "The type %s needs format version 3", spelling->str);
  if (kind == TYPE_UNKNOWN && is_required)
    return fail(error, ERROR_INVALID_INPUT, "What has the type unknown cannot be required");

  json_t *type = json_is_string(sent) ? json_string(spelling->str) : json_copy(sent);
  json_object_set_new(holder, name, type);
  return kind == TYPE_STRUCT ? normalise_fields(type, format_version, error)
                             : normalise_parts(type, kind, format_version, error);
}

static void normalise_identifiers(json_t *schema) {
  g_autoptr(json_t) seen = json_object();
  g_autoptr(json_t) ids = json_array();
  FOR_EACH (id, member(schema, IDENTIFIERS))
    if (key_set_add(seen, ID_KEY(json_integer_value(id))))
      json_array_append(ids, id);
  if (json_array_size(ids) > 0)
    json_object_set(schema, IDENTIFIERS, ids);
  else
    json_object_del(schema, IDENTIFIERS);
}

json_t *schema_normalise(const json_t *sent, gint64 format_version, GError **error) {
  g_autoptr(json_t) schema =
      members_copy(sent, MEMBERS({IDENTIFIERS, SOME_INTS, OPTIONAL}), "A schema", error);
  if (schema == NULL)
    return NULL;
  if (type_parse(schema, NULL).kind != TYPE_STRUCT)
    return fail_null(error, ERROR_INVALID_INPUT, "A schema must have \"struct\" as 'type'");
  normalise_identifiers(schema);
  return normalise_fields(schema, format_version, error) ? g_steal_pointer(&schema) : NULL;
}

static void renumber_one(json_t *holder, const char *id_name, json_t *new_ids) {
  const IdKey old = id_key(member_number(holder, id_name));
  member_set_number(holder, id_name, (gint64)json_object_size(new_ids) + 1);
  json_object_set(new_ids, old.text, member(holder, id_name));
}

/* Siblings come before their children, as in Java. */
static void renumber_type(json_t *type, json_t *new_ids) {
  const TypeKind kind = type_parse(type, NULL).kind;
  const json_t *fields = kind == TYPE_STRUCT ? member(type, "fields") : NULL;
  FOR_EACH (field, fields)
    renumber_one(field, "id", new_ids);
  FOR_EACH (field, fields)
    renumber_type(member(field, "type"), new_ids);
  for (const TypePart *part = type_parts(kind); part->name != NULL; part++)
    renumber_one(type, part->id_name, new_ids);
  for (const TypePart *part = type_parts(kind); part->name != NULL; part++)
    renumber_type(member(type, part->name), new_ids);
}

json_t *schema_renumber(json_t *schema) {
  json_t *new_ids = json_object();
  renumber_type(schema, new_ids);
  json_t *identifiers = member(schema, IDENTIFIERS);
  FOR_EACH (id, identifiers)
    json_array_set(identifiers, id_index, member(new_ids, ID_KEY(json_integer_value(id))));
  return new_ids;
}

static void describe_default(const json_t *field, const char *name, GString *description) {
  json_t *value = member(field, name);
  if (value == NULL) {
    describe_value(NULL, description);
    return;
  }
  const Type type = type_parse(member(field, "type"), NULL);
  g_autoptr(json_t) normal = default_value_normalise(type, value);
  /* Writers differ in how many digits of a float they print. */
  if (normal != NULL && type.kind == TYPE_FLOAT)
    json_real_set(normal, (float)json_real_value(normal));
  describe_value(normal != NULL ? normal : value, description);
}

static void describe_type(const json_t *type, guint depth, GString *description);

static void describe_field(const json_t *field, guint depth, GString *description) {
  describe_value(member(field, "id"), description);
  describe_text(member_text(field, "name"), description);
  describe_text(member_text(field, "doc"), description);
  g_string_append_c(description, json_is_true(member(field, "required")) ? '!' : '?');
  for (gsize index = 0; index < G_N_ELEMENTS(default_names); index++)
    describe_default(field, default_names[index], description);
  describe_type(member(field, "type"), depth + 1, description);
}

static void describe_type(const json_t *type, guint depth, GString *description) {
  if (depth > DEEPEST_TYPE)
    return;
  g_autoptr(GString) spelling = g_string_new(NULL);
  const TypeKind kind = type_parse(type, spelling).kind;
  describe_text(spelling->len > 0 ? spelling->str : type_kind_name(kind), description);
  const json_t *fields = kind == TYPE_STRUCT ? member(type, "fields") : NULL;
  FOR_EACH (field, fields)
    describe_field(field, depth, description);
  for (const TypePart *part = type_parts(kind); part->name != NULL; part++) {
    describe_value(member(type, part->id_name), description);
    describe_value(member(type, part->required_name), description);
    describe_type(member(type, part->name), depth + 1, description);
  }
  g_string_append_c(description, '>');
}

static int compare_ids(gconstpointer left, gconstpointer right) {
  const gint64 one = *(const gint64 *)left;
  const gint64 other = *(const gint64 *)right;
  return (one > other) - (one < other);
}

void schema_describe(const json_t *schema, GString *description) {
  describe_type(schema, 0, description);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
  FOR_EACH (id, member(schema, IDENTIFIERS)) {
    const gint64 number = json_integer_value(id);
    g_array_append_val(ids, number);
  }
  g_array_sort(ids, compare_ids);
  for (guint index = 0; index < ids->len; index++)
    describe_text(ID_KEY(g_array_index(ids, gint64, index)), description);
}
