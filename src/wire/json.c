#include "wire/json.h"

#include "wire/protocol.h"

#include <jansson.h>

/* Translates the struct's binary form, which this program has just written and can trust. */
typedef struct {
  const guint8 *next;
  GString *json;
} Translation;

static const char *const type_names[] = {
    [T_BOOL] = "tf", [T_BYTE] = "i8", [T_DOUBLE] = "dbl", [T_I16] = "i16",
    [T_I32] = "i32", [T_I64] = "i64", [T_STRING] = "str", [T_STRUCT] = "rec",
    [T_MAP] = "map", [T_SET] = "set", [T_LIST] = "lst"};

static gint64 take_number(Translation *self, gsize size) {
  guint64 number = *self->next >= 0x80 ? G_MAXUINT64 : 0;
  for (gsize index = 0; index < size; index++)
    number = number << 8 | *self->next++;
  return (gint64)number;
}

static void translate(Translation *self, ThriftType type);

static void translate_string(Translation *self) {
  gsize length = take_number(self, 4);
  g_autofree char *valid = g_utf8_make_valid((const char *)self->next, (gssize)length);
  json_auto_t *text = json_string(valid);
  g_autofree char *quoted = json_dumps(text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
  g_string_append(self->json, quoted);
  self->next += length;
}

static void translate_struct(Translation *self) {
  g_string_append_c(self->json, '{');
  for (const char *comma = ""; *self->next != T_STOP; comma = ",") {
    ThriftType type = *self->next++;
    g_string_append_printf(self->json, "%s\"%d\":{\"%s\":", comma, (int)take_number(self, 2),
                           type_names[type]);
    translate(self, type);
    g_string_append_c(self->json, '}');
  }
  self->next++;
  g_string_append_c(self->json, '}');
}

static void translate_map(Translation *self) {
  ThriftType key = *self->next++;
  ThriftType value = *self->next++;
  int size = (int)take_number(self, 4);
  g_string_append_printf(self->json, "[\"%s\",\"%s\",%d,{", type_names[key], type_names[value],
                         size);
  for (int index = 0; index < size; index++) {
    g_string_append(self->json, index > 0 ? "," : "");
    translate(self, key);
    g_string_append_c(self->json, ':');
    translate(self, value);
  }
  g_string_append(self->json, "}]");
}

static void translate_list(Translation *self) {
  ThriftType element = *self->next++;
  int size = (int)take_number(self, 4);
  g_string_append_printf(self->json, "[\"%s\",%d", type_names[element], size);
  for (int index = 0; index < size; index++) {
    g_string_append_c(self->json, ',');
    translate(self, element);
  }
  g_string_append_c(self->json, ']');
}

static void translate(Translation *self, ThriftType type) {
  if (type == T_STRING)
    translate_string(self);
  else if (type == T_STRUCT)
    translate_struct(self);
  else if (type == T_MAP)
    translate_map(self);
  else if (type == T_LIST || type == T_SET)
    translate_list(self);
  else
    g_string_append_printf(self->json, "%" G_GINT64_FORMAT,
                           take_number(self, wire_least_size(type)));
}

char *wire_to_json(gconstpointer object) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  wire_encode(bytes, object);
  Translation self = {(const guint8 *)bytes->str, g_string_new(NULL)};
  translate_struct(&self);
  return g_string_free(self.json, FALSE);
}
