#include "base/text.h"
#include "wire/output.h"
#include "wire/protocol.h"
#include "wire/reader.h"
#include "wire/types.h"

/* Gives out its bytes a few at a time, as a slow network does. */
typedef struct {
  WireChannel channel;
  const GString *bytes;
  gsize position;
} Trickle;

static gssize trickle_read(WireChannel *channel, void *buffer, gsize size, gint64 deadline,
                           GError **error) {
  Trickle *self = (Trickle *)channel;
  gsize count = MIN(MIN(size, 7), self->bytes->len - self->position);
  memcpy(buffer, self->bytes->str + self->position, count);
  self->position += count;
  return (gssize)count;
}

static HmsTable *sample_table(void) {
  HmsTable *table = HMS_NEW(TABLE);
  HMS_SET_TEXT(table, tableName, "таблица");
  HMS_SET(table, sd, HMS_NEW(STORAGE_DESCRIPTOR));
  HMS_SET(table->sd, skewedInfo, HMS_NEW(SKEWED_INFO));
  GPtrArray *values = text_list_new();
  g_ptr_array_add(values, g_strdup("skewed"));
  g_ptr_array_add(table->sd->skewedInfo->skewedColValues, g_ptr_array_ref(values));
  g_hash_table_insert(table->sd->skewedInfo->skewedColValueLocationMaps, values, g_strdup("there"));
  HMS_MARK(table->sd->skewedInfo, skewedColValues);
  HMS_MARK(table->sd->skewedInfo, skewedColValueLocationMaps);
  text_map_set(table->parameters, "key", "value");
  HMS_MARK(table, parameters);
  return table;
}

static HmsTable *receive(const GString *bytes, GError **error) {
  Trickle trickle = {{.read = trickle_read}, bytes, 0};
  g_autoptr(WireReader) reader = wire_reader_new_for_requests(&trickle.channel);
  WireMessage message;
  if (!wire_reader_next(reader, &message, error))
    return NULL;
  return wire_decode(HMS_TYPE_TABLE, message.bytes + message.body, message.size - message.body,
                     NULL, error);
}

static GString *call_with(const HmsTable *table) {
  GString *bytes = g_string_new(NULL);
  wire_put_header(bytes, "method", T_CALL, 1);
  wire_encode(bytes, table);
  return bytes;
}

static void test_round_trip(void) {
  g_autoptr(HmsTable) sent = sample_table();
  g_autoptr(GString) bytes = call_with(sent);
  g_autoptr(HmsTable) received = receive(bytes, NULL);
  g_autoptr(GString) again = call_with(received);
  g_assert_cmpmem(again->str, again->len, bytes->str, bytes->len);
  g_assert_cmpstr(received->tableName, ==, "таблица");
  g_assert_null(received->privileges);
}

/* Under LeakSanitizer, this also shows that no failed read leaks. */
static void test_damaged_bytes(void) {
  g_autoptr(HmsTable) sent = sample_table();
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (guint round = 0; round < 20000; round++) {
    g_autoptr(GString) bytes = call_with(sent);
    bytes->str[g_rand_int_range(random, 0, (int)bytes->len)] =
        (char)g_rand_int_range(random, -2, 17);
    if (round % 4 == 0)
      g_string_truncate(bytes, g_rand_int_range(random, 1, (int)bytes->len));
    g_autoptr(GError) error = NULL;
    g_autoptr(HmsTable) received = receive(bytes, &error);
    g_assert_true((received == NULL) == (error != NULL));
  }
}

static void test_maps_have_one_encoding(void) {
  enum { KEYS = 200000 };
  g_autoptr(HmsTable) forwards = sample_table();
  g_autoptr(HmsTable) backwards = sample_table();
  for (int index = 0; index < KEYS; index++) {
    g_hash_table_insert(forwards->parameters, g_strdup_printf("%d", index), g_strdup(""));
    g_hash_table_insert(backwards->parameters, g_strdup_printf("%d", KEYS - 1 - index),
                        g_strdup(""));
  }
  g_autoptr(GString) one = call_with(forwards);
  g_autoptr(GString) other = call_with(backwards);
  g_assert_cmpmem(one->str, one->len, other->str, other->len);
}

/* Some keys are empty, some begin alike, and some are equal. */
static void add_skewed_location(const HmsTable *table, int number) {
  GPtrArray *values = text_list_new();
  for (int index = 0; index < number % 3; index++)
    g_ptr_array_add(values, g_strdup_printf("%d", index * (number % 7)));
  g_hash_table_insert(table->sd->skewedInfo->skewedColValueLocationMaps, values,
                      g_strdup_printf("%d", number));
}

static void test_maps_of_lists_have_one_encoding(void) {
  enum { KEYS = 100 };
  g_autoptr(HmsTable) forwards = sample_table();
  g_autoptr(HmsTable) backwards = sample_table();
  for (int index = 0; index < KEYS; index++) {
    add_skewed_location(forwards, index);
    add_skewed_location(backwards, KEYS - 1 - index);
  }
  g_autoptr(GString) one = call_with(forwards);
  g_autoptr(GString) other = call_with(backwards);
  g_assert_cmpmem(one->str, one->len, other->str, other->len);
}

static void note_freed(gpointer freed) {
  *(gboolean *)freed = TRUE;
}

static void test_finalizers_chain_up(void) {
  gboolean freed = FALSE;
  GObject *table = HMS_NEW(TABLE);
  g_object_set_data_full(table, "probe", &freed, note_freed);
  g_object_unref(table);
  g_assert_true(freed);
}

static void test_missing_field_is_named(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(wire_decode(HMS_TYPE_UNLOCK_REQUEST, (const guint8 *)"", 1, NULL, &error));
  g_assert_nonnull(strstr(error->message, "lockid"));
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/wire/round-trip", test_round_trip);
  g_test_add_func("/wire/damaged-bytes", test_damaged_bytes);
  g_test_add_func("/wire/maps", test_maps_have_one_encoding);
  g_test_add_func("/wire/maps-of-lists", test_maps_of_lists_have_one_encoding);
  g_test_add_func("/wire/finalizers", test_finalizers_chain_up);
  g_test_add_func("/wire/missing-field", test_missing_field_is_named);
  return g_test_run();
}
