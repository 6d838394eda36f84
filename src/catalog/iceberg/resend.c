#include "catalog/iceberg/resend.h"

#include "base/error.h"
#include "base/text.h"

static const json_t *updates_of(const Edit *edit) {
  return json_object_get(edit->request, "updates");
}

typedef struct {
  gboolean has_snapshots;
  gboolean is_in_effect;
} Finding;

static gboolean look(Db *db, const Edit *edit, MetadataShare *share, Finding *finding,
                     MetadataText *text, GError **error) {
  *finding = (Finding){0};
  metadata_text_clear(text);
  metadata_share_keep(share, 0);
  text->location = entry_pointer(db, edit->kind, edit->name, error);
  if (text->location == NULL || !entry_load(db, edit->kind, edit->name, text, share, error))
    return error_forgive(error, ERROR_NO_SUCH_OBJECT);
  g_autoptr(json_t) metadata = metadata_text_parse(text, edit->kind, share, error);
  if (metadata == NULL)
    return FALSE;
  finding->has_snapshots = updates_have_landed(metadata, updates_of(edit));
  finding->is_in_effect = (finding->has_snapshots || !updates_add_snapshots(updates_of(edit))) &&
                          updates_are_in_effect(metadata, updates_of(edit));
  return TRUE;
}

static gboolean adds_snapshots(const Edit *edit) {
  return edit->how == EDIT_UPDATE && edit->kind == TABLE_METADATA &&
         updates_add_snapshots(updates_of(edit));
}

gboolean resend_recognise(Db *db, const Edit *edits, guint count, MetadataShare *share,
                          gboolean *has_landed, MetadataText *text, GError **error) {
  const Edit *present = NULL;
  Finding finding;
  for (const Edit *edit = edits; present == NULL && edit < edits + count; edit++) {
    if (!adds_snapshots(edit))
      continue;
    if (!look(db, edit, share, &finding, text, error))
      return FALSE;
    present = finding.has_snapshots ? edit : NULL;
  }
  *has_landed = present != NULL;
  for (const Edit *edit = edits; present != NULL && edit < edits + count; edit++) {
    if (count > 1 && !look(db, edit, share, &finding, text, error))
      return FALSE;
    if (!finding.is_in_effect)
      return fail(error, ERROR_PARTLY_THERE,
                  "%s has this request's snapshot already, but %s is not as the request would "
                  "leave it. Nothing was written now. Keep the files, since a table needs them, "
                  "and load the table",
                  present->name->text, edit->name->text);
  }
  return TRUE;
}
