#include "hive/expression/partition_values.h"

#include "base/text.h"
#include "hive/partition_name.h"

/* In place of a cast. */
#define LOOSELY VALUE_KINDS

struct PartitionValues {
  const GPtrArray *names;
  const GArray *types;
  /* Most values repeat, so each is kept once. */
  GStringChunk *texts;
  /* A list of stored values for each key. */
  GPtrArray *stored;
  /* Lists of sort keys, by a number made of their key and kinds. */
  GHashTable *forms;
  /* For a list of sort keys, the places of each. */
  GHashTable *indexes;
};

PartitionValues *partition_values_new(const GPtrArray *names, const GArray *types) {
  const PartitionValues self = {
      names,
      types,
      g_string_chunk_new(4096),
      g_ptr_array_new_with_free_func(g_free),
      g_hash_table_new_full(NULL, NULL, NULL, g_free),
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
  return g_memdup2(&self, sizeof self);
}

void partition_values_free(PartitionValues *self) {
  g_string_chunk_free(self->texts);
  g_ptr_array_unref(self->stored);
  g_hash_table_unref(self->forms);
  g_hash_table_unref(self->indexes);
  g_free(self);
}

static void split_names(PartitionValues *self) {
  for (guint key = 0; key < self->types->len; key++)
    g_ptr_array_add(self->stored, g_new(const char *, self->names->len + 1));
  for (guint place = 0; place < self->names->len; place++) {
    g_autoptr(GPtrArray) values = text_list_new();
    partition_name_split(self->names->pdata[place], NULL, values);
    for (guint key = 0; key < self->types->len; key++)
      ((const char **)self->stored->pdata[key])[place] =
          g_string_chunk_insert_const(self->texts, key < values->len ? values->pdata[key] : "");
  }
}

const char *const *partition_values_stored(PartitionValues *self, guint key) {
  if (self->stored->len == 0)
    split_names(self);
  return self->stored->pdata[key];
}

/* A value must suit its own type, and is then read as the type that it is cast to. */
static const char *sort_key_of(PartitionValues *self, const char *value, ValueType type,
                               ValueKind cast, ValueKind as) {
  if (cast == LOOSELY) {
    g_autofree char *loose = value_loose_sort_key(value, as);
    return loose != NULL ? g_string_chunk_insert_const(self->texts, loose) : NULL;
  }
  g_autofree char *own = value_sort_key(value, type, type.kind);
  const gboolean is_narrowed = cast == VALUE_FLOAT || cast == VALUE_DATE;
  g_autofree char *key =
      own != NULL ? value_sort_key(value, (ValueType){.kind = is_narrowed ? cast : type.kind}, as)
                  : NULL;
  return key != NULL ? g_string_chunk_insert_const(self->texts, key) : NULL;
}

static const char *const *keys_of(PartitionValues *self, guint key, ValueKind cast, ValueKind as) {
  gpointer form = GSIZE_TO_POINTER(((gsize)key * (LOOSELY + 1) + cast) * VALUE_KINDS + as);
  const char **keys = g_hash_table_lookup(self->forms, form);
  if (keys != NULL)
    return keys;
  const char *const *stored = partition_values_stored(self, key);
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  keys = g_new(const char *, self->names->len + 1);
  for (guint place = 0; place < self->names->len; place++)
    if (!g_hash_table_lookup_extended(known, stored[place], NULL, (gpointer *)&keys[place])) {
      keys[place] =
          sort_key_of(self, stored[place], g_array_index(self->types, ValueType, key), cast, as);
      g_hash_table_insert(known, (gpointer)stored[place], (gpointer)keys[place]);
    }
  g_hash_table_insert(self->forms, form, keys);
  return keys;
}

const char *const *partition_values_keys(PartitionValues *self, guint key, ValueKind cast,
                                         ValueKind as) {
  return keys_of(self, key, cast, as);
}

const char *const *partition_values_loose_keys(PartitionValues *self, guint key) {
  return keys_of(self, key, LOOSELY, g_array_index(self->types, ValueType, key).kind);
}

/* Equal sort keys are one string, so their addresses tell them apart. */
const GArray *partition_values_find(PartitionValues *self, const char *const *keys,
                                    const char *key) {
  GHashTable *index = g_hash_table_lookup(self->indexes, keys);
  if (index == NULL) {
    index = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_hash_table_insert(self->indexes, (gpointer)keys, index);
    for (guint place = 0; place < self->names->len; place++) {
      if (!g_hash_table_contains(index, keys[place]))
        g_hash_table_insert(index, (gpointer)keys[place], g_array_new(FALSE, FALSE, sizeof place));
      g_array_append_val(g_hash_table_lookup(index, keys[place]), place);
    }
  }
  return g_hash_table_lookup(index,
                             key != NULL ? g_string_chunk_insert_const(self->texts, key) : NULL);
}
