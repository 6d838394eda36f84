/* The actions on sort orders. */
#include "iceberg/update/actions.h"
#include "iceberg/update/transforms.h"

enum { UNSORTED = 0 };

gboolean sort_order_check_form(const json_t *order, GError **error) {
  static const Member members[] = {{"transform", A_TEXT, NEEDED},
                                   {"source-id", AN_INT, NEEDED},
                                   {"direction", A_TEXT, NEEDED},
                                   {"null-order", A_TEXT, NEEDED},
                                   {0}};
  if (!members_check(order, MEMBERS({"fields", SOME_OBJECTS, NEEDED}), "A sort order", error))
    return FALSE;
  FOR_EACH (field, member(order, "fields"))
    if (!members_check(field, members, "A sort field", error))
      return FALSE;
  return TRUE;
}

static void describe_order(const json_t *order, GString *description) {
  FOR_EACH (field, member(order, "fields")) {
    transform_describe(field, description);
    describe_text(member_text(field, "direction"), description);
    describe_text(member_text(field, "null-order"), description);
  }
  g_string_ascii_down(description);
}

static gboolean check_fit(const json_t *order, const Columns *columns, GError **error) {
  FOR_EACH (field, member(order, "fields"))
    if (!transform_check_source(field, columns, error)) {
      g_prefix_error(error, "The sort order does not fit the current schema: ");
      return FALSE;
    }
  return TRUE;
}

gboolean sort_order_check_fit(Draft *draft, GError **error) {
  const Columns *columns = draft_columns(draft, error);
  const json_t *order = columns != NULL ? draft_current(draft, SORT_ORDERS, error) : NULL;
  return order != NULL && check_fit(order, columns, error);
}

static json_t *normalise_fields(const json_t *sent, GError **error) {
  static const char *const directions[] = {"asc", "desc", NULL};
  static const char *const null_orders[] = {"nulls-first", "nulls-last", NULL};
  g_autoptr(json_t) fields = json_array();
  FOR_EACH (original, sent) {
    json_t *field = json_copy(original);
    json_array_append_new(fields, field);
    if (!transform_normalise(field, error) ||
        !member_choose(field, "direction", directions, error) ||
        !member_choose(field, "null-order", null_orders, error))
      return NULL;
  }
  return g_steal_pointer(&fields);
}

static void store_unsorted(Draft *draft, json_t *order) {
  draft->last_added[SORT_ORDERS] = UNSORTED;
  if (roster_get(draft->lists[SORT_ORDERS], ID_KEY(UNSORTED)) != NULL)
    return;
  member_set_number(order, "order-id", UNSORTED);
  roster_put(draft->lists[SORT_ORDERS], order);
  draft->has_changed = TRUE;
}

gboolean sort_order_store(Draft *draft, const json_t *sent, GError **error) {
  if (!sort_order_check_form(sent, error))
    return FALSE;
  g_autoptr(json_t) order = json_copy((json_t *)sent);
  if (json_array_size(member(sent, "fields")) == 0) {
    store_unsorted(draft, order);
    return TRUE;
  }
  const Columns *columns = draft_columns(draft, error);
  gboolean is_added = FALSE;
  return columns != NULL &&
         json_object_set_new(order, "fields", normalise_fields(member(sent, "fields"), error)) ==
             0 &&
         check_fit(order, columns, error) &&
         draft_adopt(draft, SORT_ORDERS, order, describe_order, UNSORTED + 1, &is_added, error);
}

gboolean add_sort_order(Draft *draft, const json_t *update, GError **error) {
  return sort_order_store(draft, member(update, "sort-order"), error);
}

gboolean set_default_sort_order(Draft *draft, const json_t *update, GError **error) {
  return draft_set_current(draft, SORT_ORDERS, member_number(update, "sort-order-id"), error);
}
