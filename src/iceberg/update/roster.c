#include "iceberg/update/roster.h"

#include "base/error.h"

struct Roster {
  json_t *metadata;
  const char *list_name;
  const char *id_name;
  json_t *entries;
  /* It does not fall with a removal, so no id has two meanings within a request. */
  gint64 highest_id;
  /* By description. Some may be of entries that were removed since. */
  json_t *ids;
  gboolean has_changed;
};

Roster *roster_new(json_t *metadata, const char *list_name, const char *id_name) {
  Roster *self = g_new(Roster, 1);
  *self =
      (Roster){.metadata = metadata, .list_name = list_name, .id_name = id_name, .highest_id = -1};
  return self;
}

void roster_free(Roster *self) {
  json_decref(self->entries);
  json_decref(self->ids);
  g_free(self);
}

static void index_entry(Roster *self, json_t *entry) {
  const json_t *id = member(entry, self->id_name);
  const IdKey number = id_key(json_integer_value(id));
  json_object_set_nocheck(self->entries, json_is_string(id) ? json_string_value(id) : number.text,
                          entry);
  self->highest_id = MAX(self->highest_id, json_integer_value(id));
}

static json_t *entries(Roster *self) {
  if (self->entries == NULL) {
    self->entries = json_object();
    const json_t *list = member(self->metadata, self->list_name);
    FOR_EACH (entry, list)
      index_entry(self, entry);
  }
  return self->entries;
}

json_t *roster_get(Roster *self, const char *key) {
  return json_object_get(entries(self), key);
}

gboolean roster_remove(Roster *self, const char *key) {
  const gboolean was_there = json_object_del(entries(self), key) == 0;
  self->has_changed |= was_there;
  return was_there;
}

gsize roster_size(Roster *self) {
  return json_object_size(entries(self));
}

void roster_put(Roster *self, json_t *entry) {
  entries(self);
  index_entry(self, entry);
  self->has_changed = TRUE;
}

static char *description_of(const json_t *entry, Describe describe) {
  GString *description = g_string_new(NULL);
  describe(entry, description);
  return g_string_free(description, FALSE);
}

static json_t *ids_by_description(Roster *self, Describe describe) {
  if (self->ids != NULL)
    return self->ids;
  self->ids = json_object();
  const char *key;
  json_t *entry;
  json_object_foreach (entries(self), key, entry) {
    g_autofree char *description = description_of(entry, describe);
    if (!key_set_has(self->ids, description))
      json_object_set_nocheck(self->ids, description, member(entry, self->id_name));
  }
  return self->ids;
}

gboolean roster_adopt(Roster *self, json_t *entry, Describe describe, gint64 lowest_id,
                      gboolean *is_added, GError **error) {
  g_autofree char *description = description_of(entry, describe);
  json_t *known = json_object_get(ids_by_description(self, describe), description);
  *is_added = known == NULL || roster_get(self, ID_KEY(json_integer_value(known))) == NULL;
  if (!*is_added) {
    json_object_set(entry, self->id_name, known);
    return TRUE;
  }
  if (self->highest_id >= G_MAXINT32)
    return fail(error, ERROR_INVALID_INPUT, "No '%s' is left to assign", self->id_name);
  member_set_number(entry, self->id_name, MAX(self->highest_id + 1, lowest_id));
  json_object_set_nocheck(self->ids, description, member(entry, self->id_name));
  roster_put(self, entry);
  return TRUE;
}

void roster_store(Roster *self) {
  if (!self->has_changed)
    return;
  json_t *list = json_array();
  const char *key;
  json_t *entry;
  json_object_foreach (self->entries, key, entry)
    json_array_append(list, entry);
  json_object_set_new(self->metadata, self->list_name, list);
  self->has_changed = FALSE;
}

void describe_text(const char *text, GString *description) {
  if (text == NULL)
    g_string_append_c(description, '~');
  else
    g_string_append_printf(description, "%zu:%s", strlen(text), text);
}

static int append_piece(const char *piece, size_t length, void *description) {
  g_string_append_len(description, piece, (gssize)length);
  return 0;
}

void describe_value(const json_t *value, GString *description) {
  if (json_is_integer(value))
    g_string_append(description, ID_KEY(json_integer_value(value)));
  else if (value != NULL)
    json_dump_callback(value, append_piece, description,
                       JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
  g_string_append_c(description, ';');
}
