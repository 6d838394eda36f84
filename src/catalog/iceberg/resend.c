#include "catalog/iceberg/resend.h"

#include "base/error.h"
#include "base/text.h"

static const json_t *updates_of(const Edit *edit) {
  return json_object_get(edit->request, "updates");
}

static gboolean adds_snapshots(const Edit *edit) {
  const json_t *updates = edit->how == EDIT_UPDATE ? updates_of(edit) : NULL;
  for (size_t index = 0; index < json_array_size(updates); index++) {
    const json_t *action = json_object_get(json_array_get(updates, index), "action");
    if (text_equal_caseless(json_string_value(action), "add-snapshot"))
      return edit->kind == TABLE_METADATA;
  }
  return FALSE;
}

static gboolean look(Db *db, const Edit *edit, MetadataShare *share, gboolean *has_landed,
                     MetadataText *text, GError **error) {
  text->location = entry_pointer(db, edit->kind, edit->name, error);
  if (text->location == NULL || !entry_load(db, edit->kind, edit->name, text, share, error))
    return error_forgive(error, ERROR_NO_SUCH_OBJECT);
  g_autoptr(json_t) metadata = metadata_text_parse(text, edit->kind, share, error);
  *has_landed = metadata != NULL && updates_have_landed(metadata, updates_of(edit));
  return metadata != NULL;
}

gboolean resend_recognise(Db *db, const Edit *edits, guint count, MetadataShare *share,
                          gboolean *has_landed, MetadataText *text, GError **error) {
  const Edit *present = NULL;
  const Edit *absent = NULL;
  for (const Edit *edit = edits; edit < edits + count; edit++) {
    gboolean is_there = FALSE;
    if (!adds_snapshots(edit))
      continue;
    metadata_text_clear(text);
    metadata_share_keep(share, 0);
    if (!look(db, edit, share, &is_there, text, error))
      return FALSE;
    *(is_there ? &present : &absent) = edit;
  }
  *has_landed = present != NULL;
  return present == NULL || absent == NULL ||
         fail(error, ERROR_OUTCOME_UNKNOWN,
              "%s has this transaction's snapshot already, and %s does not. Nothing was written "
              "now. Keep the files: a table needs some of them",
              present->name->text, absent->name->text);
}
