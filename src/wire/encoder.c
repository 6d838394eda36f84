/* The writing half of wire/protocol.h. */
#include "wire/protocol.h"

#include "base/text.h"
#include "wire/writers.h"

void wire_encode(GString *output, gconstpointer object) {
  wire_write_struct((ThriftStruct *)object, (ThriftProtocol *)output, NULL);
}

gpointer wire_copy(gconstpointer object) {
  return wire_copy_within(object, NULL, NULL);
}

gpointer wire_copy_within(gconstpointer object, WireBudget *budget, GError **error) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  wire_encode(bytes, object);
  return wire_decode(G_OBJECT_TYPE(object), (guint8 *)bytes->str, bytes->len, budget, error);
}

/* Such a map tells its keys apart by address, so two may be equal. Their values then decide. */
static int compare_list_keys(gconstpointer left_key, gconstpointer right_key, gpointer map) {
  const GPtrArray *left = *(GPtrArray *const *)left_key;
  const GPtrArray *right = *(GPtrArray *const *)right_key;
  int order = (left->len > right->len) - (left->len < right->len);
  for (guint index = 0; order == 0 && index < left->len; index++)
    order = g_strcmp0(left->pdata[index], right->pdata[index]);
  return order != 0 ? order
                    : g_strcmp0(g_hash_table_lookup(map, left), g_hash_table_lookup(map, right));
}

gpointer wire_map_keys(GHashTable *map, ThriftType key_type, int *count) {
  guint length = 0;
  gpointer *keys = map != NULL && g_hash_table_size(map) > 0
                       ? g_hash_table_get_keys_as_array(map, &length)
                       : NULL;
  if (key_type == T_STRING && length > 1)
    qsort(keys, length, sizeof *keys, text_compare_indirect);
  if (key_type == T_LIST && length > 1)
    qsort_r(keys, length, sizeof *keys, compare_list_keys, map);
  *count = (int)length;
  return keys;
}
