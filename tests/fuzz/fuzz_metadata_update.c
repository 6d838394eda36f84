/* Creates and commits. The input is an object with "base" or "create", perhaps "view", and a list
 * of "commits". Whatever is accepted must be whole metadata, and no argument may change.
 *
 * Few changes of bytes leave valid JSON, so each four bytes after the object also edit its tree. */
#include "base/error.h"
#include "fuzz.h"
#include "iceberg/update/columns.h"
#include "iceberg/update/metadata_update.h"
#include "iceberg/update/schema_json.h"

#define UUID "0f0e0d0c-0b0a-4908-8706-050403020100"

enum { EDIT_SIZE = 4, MOST_EDITS = 12, MOST_PLACES = 2000 };

typedef struct {
  json_t *holder;
  /* NULL in a list. */
  const char *key;
  gsize index;
  json_t *value;
} Place;

static void list_places(json_t *holder, GArray *places) {
  const guint first = places->len;
  const char *key;
  json_t *part;
  json_object_foreach (holder, key, part)
    g_array_append_vals(places, &(Place){holder, key, 0, part}, 1);
  FOR_EACH (element, holder)
    g_array_append_vals(places, &(Place){holder, NULL, element_index, element}, 1);
  for (guint index = first, end = places->len; index < end; index++)
    list_places(g_array_index(places, Place, index).value, places);
}

static json_t *odd_value(guint choice) {
  static const json_int_t numbers[] = {
      -1, 0, 1, 2, 3, 1000, G_MAXINT32, G_MININT32, 1LL << 31U, G_MAXINT64, G_MININT64};
  static const char *const others[] = {"null", "true", "false", "\"\"", "[]", "{}", "1.5"};
  choice %= G_N_ELEMENTS(numbers) + G_N_ELEMENTS(others);
  return choice < G_N_ELEMENTS(numbers)
             ? json_integer(numbers[choice])
             : json_loads(others[choice - G_N_ELEMENTS(numbers)], JSON_DECODE_ANY, NULL);
}

static void edit(json_t *input, const guint8 *bytes) {
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
  list_places(input, places);
  if (places->len == 0 || places->len > MOST_PLACES)
    return;
  const Place *place = &g_array_index(places, Place, (bytes[0] << 8 | bytes[1]) % places->len);
  const guint choice = (bytes[2] >> 2) << 8 | bytes[3];
  const guint how = bytes[2] & 3;
  json_t *value = how == 0 ? NULL
                  : how == 1
                      ? odd_value(choice)
                      : json_deep_copy(g_array_index(places, Place, choice % places->len).value);
  if (place->key != NULL && value == NULL)
    json_object_del(place->holder, place->key);
  else if (place->key != NULL)
    json_object_set_new(place->holder, place->key, value);
  else if (value == NULL)
    json_array_remove(place->holder, place->index);
  else if (how == 3)
    json_array_insert_new(place->holder, place->index, value);
  else
    json_array_set_new(place->holder, place->index, value);
}

static gboolean is_accepted(gboolean succeeded, GError **error) {
  assert_outcome(succeeded, *error);
  g_assert_true(succeeded || error_is(*error, ERROR_INVALID_INPUT) ||
                error_is(*error, ERROR_INVALID_OBJECT) || error_is(*error, ERROR_CONFLICT));
  g_assert_true(succeeded || g_utf8_validate((*error)->message, -1, NULL));
  g_clear_error(error);
  return succeeded;
}

static void check_whole(MetadataKind kind, json_t *metadata) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) copy = json_deep_copy(metadata);
  const gboolean is_whole = metadata_complete(kind, copy, &error);
  g_assert_no_error(error);
  g_assert_true(is_whole && json_equal(copy, metadata));
  g_autofree char *location = metadata_next_location(kind, metadata, "7-a.json", UUID, &error);
  is_accepted(location != NULL, &error);
  if (kind == TABLE_METADATA) {
    g_autoptr(json_t) trimmed = metadata_with_referenced_snapshots(copy);
    g_assert_true(metadata_complete(kind, trimmed, NULL));
  }
}

/* What the server spelled, it must take again as it is. */
static void check_schemas(const json_t *metadata) {
  FOR_EACH (schema, member(metadata, "schemas")) {
    g_autoptr(json_t) again = schema_normalise(schema, 3, NULL);
    g_autoptr(Columns) columns = columns_new(schema, NULL);
    g_assert_true(columns != NULL && json_equal(again, schema));
  }
}

/* Gives the metadata after the commit, which is the base if it is refused. */
static json_t *commit(MetadataKind kind, json_t *base, const json_t *request,
                      const Occasion *occasion) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) before = json_deep_copy(base);
  const json_t *requirements = member(request, "requirements");
  const json_t *updates = member(request, "updates");
  is_accepted(requirements_check(kind, base, requirements, &error), &error);
  const gboolean had_landed = updates_have_landed(base, updates);
  json_t *updated = metadata_update(kind, base, updates, occasion, &error);
  g_assert_true(base == NULL || json_equal(base, before));
  if (!is_accepted(updated != NULL, &error))
    return json_incref(base);
  g_assert_true(!had_landed || updated != base);
  check_whole(kind, updated);
  if (kind == TABLE_METADATA)
    g_ptr_array_unref(metadata_files_let_go(base, updated));
  return updated;
}

static json_t *begin(MetadataKind kind, const json_t *input, const Occasion *occasion) {
  g_autoptr(GError) error = NULL;
  if (member(input, "base") == NULL) {
    json_t *created = metadata_create(kind, member(input, "create"), "/t/", occasion, &error);
    if (is_accepted(created != NULL, &error))
      check_whole(kind, created);
    return created;
  }
  g_autoptr(json_t) base = json_deep_copy(member(input, "base"));
  const gboolean is_whole = metadata_complete(kind, base, &error);
  g_assert_true(is_whole ? error == NULL : error_is(error, ERROR_DAMAGED));
  if (!is_whole)
    return NULL;
  check_whole(kind, base);
  return g_steal_pointer(&base);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  json_error_t end;
  g_autoptr(json_t) input =
      size > 0 ? json_loadb((const char *)bytes, size, JSON_DISABLE_EOF_CHECK, &end) : NULL;
  if (input == NULL)
    return 0;
  for (gsize count = 0; count < MIN((size - end.position) / EDIT_SIZE, MOST_EDITS); count++)
    edit(input, bytes + end.position + count * EDIT_SIZE);

  g_autoptr(json_t) as_sent = json_deep_copy(input);
  const MetadataKind kind = json_is_true(member(input, "view")) ? VIEW_METADATA : TABLE_METADATA;
  const Occasion occasion = {"/t/metadata/00001-a.metadata.json", 1000000, UUID};
  g_autoptr(json_t) metadata = begin(kind, input, &occasion);
  FOR_EACH (request, member(input, "commits")) {
    g_autoptr(json_t) base = metadata;
    metadata = commit(kind, base, request, &occasion);
  }
  if (member(input, "base") == NULL)
    check_schemas(metadata);
  g_assert_true(json_equal(input, as_sent));
  return 0;
}
