#include "iceberg/update/columns.h"

#include "base/error.h"
#include "base/text.h"

/* Full names could take far more room than the schema, as each repeats its parent's. So a name is a
 * number, which is found from its parent's number and one dotless piece at a time. */
typedef gint64 NameNumber;
enum { NO_NAME = -1, ROOT_NAME = 0 };

struct Columns {
  GArray *all;
  /* Places in that array, by the ID_KEY of an id or of a name's number. */
  json_t *by_id;
  json_t *by_full_name;
  json_t *by_short_name;
  json_t *name_numbers;
  gint64 highest_id;
};

/* What a column takes from the one that it lies in. */
typedef struct {
  NameNumber full_name;
  NameNumber short_name;
  gboolean is_required;
  gboolean is_repeated;
  guint depth;
} Parent;

typedef struct {
  gint64 id;
  const char *name;
  const json_t *type;
  gboolean is_required;
  /* Whether its children's short names leave it out, if it is a struct. */
  gboolean is_implied;
} Child;

static NameNumber number_name(json_t *numbers, NameNumber number, const char *name,
                              gboolean may_add) {
  g_autoptr(GString) key = g_string_new(NULL);
  for (const char *piece = name;; piece++) {
    const gsize length = strcspn(piece, ".");
    g_string_append_c(g_string_assign(key, ID_KEY(number)), '.');
    g_string_append_len(key, piece, (gssize)length);
    if (may_add && !key_set_has(numbers, key->str))
      member_set_number(numbers, key->str, (gint64)json_object_size(numbers) + 1);
    if ((number = member_number(numbers, key->str)) == ROOT_NAME)
      return NO_NAME;
    piece += length;
    if (*piece == '\0')
      return number;
  }
}

static gboolean place_once(const Columns *self, json_t *places, gint64 number) {
  const IdKey key = id_key(number);
  if (key_set_has(places, key.text))
    return FALSE;
  member_set_number(places, key.text, self->all->len);
  return TRUE;
}

static gboolean add_children(Columns *self, const json_t *type, TypeKind kind, const Parent *parent,
                             GError **error);

static gboolean add_column(Columns *self, const Child *child, const Parent *parent,
                           GError **error) {
  const Column column = {child->id, type_parse(child->type, NULL).kind,
                         child->is_required && parent->is_required, parent->is_repeated};
  const NameNumber full = number_name(self->name_numbers, parent->full_name, child->name, TRUE);
  const NameNumber brief =
      parent->short_name == parent->full_name
          ? full
          : number_name(self->name_numbers, parent->short_name, child->name, TRUE);
  if (!place_once(self, self->by_id, column.id))
    return fail(error, ERROR_INVALID_INPUT, "Two columns have the id %s", ID_KEY(column.id));
  if (!place_once(self, self->by_full_name, full))
    return fail(error, ERROR_INVALID_OBJECT, "Column %s, '%s', has the full name of another",
                ID_KEY(column.id), child->name);
  if (brief != full)
    place_once(self, self->by_short_name, brief);
  g_array_append_val(self->all, column);
  self->highest_id = MAX(self->highest_id, column.id);

  const gboolean is_skipped = child->is_implied && column.kind == TYPE_STRUCT;
  const Parent inner = {full, is_skipped ? parent->short_name : brief, column.is_required,
                        column.is_repeated || column.kind != TYPE_STRUCT, parent->depth + 1};
  return add_children(self, child->type, column.kind, &inner, error);
}

static gboolean add_children(Columns *self, const json_t *type, TypeKind kind, const Parent *parent,
                             GError **error) {
  if (parent->depth > DEEPEST_TYPE)
    return fail(error, ERROR_INVALID_INPUT, "The schema is nested too deeply");
  const json_t *fields = kind == TYPE_STRUCT ? member(type, "fields") : NULL;
  FOR_EACH (field, fields) {
    const Child child = {member_number(field, "id"), text_or(member_text(field, "name"), ""),
                         member(field, "type"), json_is_true(member(field, "required")), FALSE};
    if (!add_column(self, &child, parent, error))
      return FALSE;
  }
  for (const TypePart *part = type_parts(kind); part->name != NULL; part++) {
    const gboolean is_key = part->required_name == NULL;
    const Child child = {member_number(type, part->id_name), part->name, member(type, part->name),
                         is_key || json_is_true(member(type, part->required_name)), !is_key};
    if (!add_column(self, &child, parent, error))
      return FALSE;
  }
  return TRUE;
}

static const char *identifier_fault(const Column *column) {
  if (column == NULL)
    return "there is no such column";
  if (!type_is_primitive(column->kind) || column->kind == TYPE_FLOAT || column->kind == TYPE_DOUBLE)
    return "its type must be primitive, and not float or double";
  if (column->is_repeated)
    return "it lies in a list or a map";
  return column->is_required ? NULL : "it is optional, or lies in an optional struct";
}

static gboolean check_identifiers(const Columns *self, const json_t *ids, GError **error) {
  FOR_EACH (id, ids) {
    const char *fault = identifier_fault(columns_find(self, json_integer_value(id)));
    if (fault != NULL)
      return fail(error, ERROR_INVALID_INPUT, "'identifier-field-ids' cannot have %s: %s",
                  ID_KEY(json_integer_value(id)), fault);
  }
  return TRUE;
}

Columns *columns_new(const json_t *schema, GError **error) {
  g_autoptr(Columns) self = g_new(Columns, 1);
  *self = (Columns){.all = g_array_new(FALSE, FALSE, sizeof(Column)),
                    .by_id = json_object(),
                    .by_full_name = json_object(),
                    .by_short_name = json_object(),
                    .name_numbers = json_object()};
  const Parent root = {.full_name = ROOT_NAME, .short_name = ROOT_NAME, .is_required = TRUE};
  if (!add_children(self, schema, TYPE_STRUCT, &root, error) ||
      !check_identifiers(self, member(schema, "identifier-field-ids"), error))
    return NULL;
  return g_steal_pointer(&self);
}

void columns_free(Columns *self) {
  g_array_unref(self->all);
  json_decref(self->by_id);
  json_decref(self->by_full_name);
  json_decref(self->by_short_name);
  json_decref(self->name_numbers);
  g_free(self);
}

static const Column *find_in(const Columns *self, const json_t *places, gint64 number) {
  const json_t *place = member(places, ID_KEY(number));
  return place != NULL ? &g_array_index(self->all, Column, json_integer_value(place)) : NULL;
}

const Column *columns_find(const Columns *self, gint64 id) {
  return find_in(self, self->by_id, id);
}

const Column *columns_find_named(const Columns *self, const char *name) {
  const NameNumber number = number_name(self->name_numbers, ROOT_NAME, name, FALSE);
  const Column *column = find_in(self, self->by_full_name, number);
  return column != NULL ? column : find_in(self, self->by_short_name, number);
}

gint64 columns_highest_id(const Columns *self) {
  return self->highest_id;
}
