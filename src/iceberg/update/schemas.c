/* The actions on schemas. */
#include "iceberg/update/actions.h"
#include "iceberg/update/schema_json.h"

gboolean schema_store(Draft *draft, json_t *schema, GError **error) {
  g_autoptr(Columns) columns = columns_new(schema, error);
  gboolean is_added = FALSE;
  if (columns == NULL || !draft_adopt(draft, SCHEMAS, schema, schema_describe, 0, &is_added, error))
    return FALSE;
  if (draft->kind == TABLE_METADATA)
    draft_raise(draft, "last-column-id", columns_highest_id(columns));
  return TRUE;
}

gboolean add_schema(Draft *draft, const json_t *update, GError **error) {
  /* A view's columns may have any type. */
  const gint64 format = draft->kind == TABLE_METADATA ? draft_format(draft) : HIGHEST_TABLE_FORMAT;
  g_autoptr(json_t) schema = schema_normalise(member(update, "schema"), format, error);
  return schema != NULL && schema_store(draft, schema, error);
}

gboolean set_current_schema(Draft *draft, const json_t *update, GError **error) {
  return draft_set_current(draft, SCHEMAS, member_number(update, "schema-id"), error);
}

gboolean remove_schemas(Draft *draft, const json_t *update, GError **error) {
  return draft_remove(draft, SCHEMAS, member(update, "schema-ids"), error);
}
