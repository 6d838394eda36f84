#include "catalog/iceberg/draft.h"

#include "access/rights.h"
#include "base/member.h"
#include "base/text.h"
#include "catalog/databases.h"
#include "catalog/iceberg/entry_row.h"
#include "catalog/table/table_locations.h"
#include "catalog/table/table_rules.h"
#include "warehouse/location.h"
#include "warehouse/warehouse.h"

typedef struct {
  EntryDraft *draft;
  const Change *change;
  const Edit *edit;
  MetadataShare *share;
  Trespass *trespass;
  Occasion occasion;
} Drafting;

static const json_t *asked(const Edit *edit, const char *key) {
  return json_object_get(edit->request, key);
}

gboolean edit_creates(const Edit *self) {
  if (self->how == EDIT_UPDATE)
    return self->kind == TABLE_METADATA && requirements_assert_create(asked(self, "requirements"));
  return self->how == EDIT_CREATE || !json_is_true(asked(self, "overwrite"));
}

void draft_clear(EntryDraft *self) {
  g_clear_object(&self->stored);
  g_clear_object(&self->wanted);
  metadata_text_clear(&self->text);
  g_clear_pointer(&self->new_folder, g_free);
  g_clear_pointer(&self->let_go, g_ptr_array_unref);
}

static gboolean check_name_is_free(const Drafting *self, GError **error) {
  const HmsTable *row = self->draft->stored;
  const Edit *edit = self->edit;
  const MetadataKind other = edit->kind == VIEW_METADATA ? TABLE_METADATA : VIEW_METADATA;
  if (row == NULL)
    return TRUE;
  if (row_is_entry(row, other))
    return fail(error, ERROR_ALREADY_EXISTS, "%s with same name already exists: %s",
                entry_noun(other), edit->name->text);
  return fail(error, ERROR_ALREADY_EXISTS, "%s already exists: %s%s", entry_noun(edit->kind),
              edit->name->text,
              row_is_entry(row, edit->kind)
                  ? ""
                  : ". It is not Iceberg's, so only the Thrift door shows it");
}

/* Returns the namespace. */
static HmsDatabase *check_new_entry(const Drafting *self, GError **error) {
  return check_name_is_free(self, error) ? namespace_get(self->change->db, self->edit->name, error)
                                         : NULL;
}

/* The row of such a table has a hash of the bytes that Java would write, which Java checks. */
static gboolean check_not_encrypted(const Drafting *self, const json_t *metadata, GError **error) {
  const HmsTable *row = self->draft->stored;
  return (json_object_get(json_object_get(metadata, "properties"), "encryption.key-id") == NULL &&
          (row == NULL || table_parameter(row, "metadata_hash") == NULL)) ||
         fail(error, ERROR_INVALID_INPUT,
              "%s is encrypted (encryption.key-id), so it can be written only through the Thrift "
              "door",
              self->edit->name->text);
}

/* The store would find this too, but for a staged create only after its rows were written. */
static gboolean check_columns_fit(const Drafting *self, GError **error) {
  const GPtrArray *columns = self->draft->wanted->sd->cols;
  for (guint index = 0; index < columns->len; index++) {
    const HmsFieldSchema *column = columns->pdata[index];
    if (db_comparable(self->change->db, "COLUMNS_V2.COLUMN_NAME", column->name) == NULL ||
        db_comparable(self->change->db, "COLUMNS_V2.TYPE_NAME", column->type) == NULL)
      return fail(error, ERROR_INVALID_INPUT,
                  "The store's character set cannot hold the name or the type of the column %s; "
                  "see `icelatch schema utf8`",
                  column->name);
  }
  return TRUE;
}

static gboolean make_row(const Drafting *self, const json_t *old_metadata, const json_t *metadata,
                         GError **error) {
  const RowSource source = {.kind = self->edit->kind,
                            .name = self->edit->name,
                            .metadata = metadata,
                            .pointer = self->draft->text.location,
                            .stored = self->draft->stored,
                            .old_metadata = old_metadata,
                            .user = text_or(self->change->caller.user, g_get_user_name()),
                            /* The type came with Hive 3, as catalogs did. */
                            .has_zoned_type = db_column(self->change->db, "DBS.CTLG_NAME") != NULL};
  if (!check_not_encrypted(self, metadata, error))
    return FALSE;
  self->draft->wanted = entry_row_build(&source);
  if (!table_prepare(self->draft->wanted, ERROR_INVALID_INPUT, error) ||
      !table_check_locations(self->trespass, source.stored, self->draft->wanted, error))
    return FALSE;
  return source.stored != NULL || check_columns_fit(self, error);
}

static gboolean check_reach(const Drafting *self, const char *location, GError **error) {
  db_release(self->change->db);
  if (!location_is_absolute(location))
    return fail(error, ERROR_INVALID_INPUT, "%s is not an absolute path or URL", location);
  return warehouse_reaches(location) ||
         fail(error, ERROR_OUT_OF_REACH,
              "%s is outside the warehouse's roots, or on storage that has no endpoint. See the "
              "setting warehouse.other-roots",
              location);
}

static gboolean plan_file(const Drafting *self, const json_t *old_metadata, json_t *metadata,
                          GError **error) {
  EntryDraft *draft = self->draft;
  g_autofree char *uuid = g_uuid_string_random();
  metadata_text_clear(&draft->text);
  draft->text.location =
      metadata_next_location(self->edit->kind, metadata, self->occasion.base_location, uuid, error);
  if (draft->text.location == NULL || !check_reach(self, draft->text.location, error))
    return FALSE;
  if (!make_row(self, old_metadata, metadata, error))
    return FALSE;
  metadata_text_fill(&draft->text, self->edit->kind, metadata, self->occasion.base_location);
  draft->is_new_file = TRUE;
  g_autofree char *folder = location_parent(draft->text.location);
  if (draft->stored == NULL || !location_is_within(self->occasion.base_location, folder))
    draft->new_folder = g_steal_pointer(&folder);
  return TRUE;
}

static json_t *read_file(const Drafting *self, const char *location, GError **error) {
  MetadataText *text = &self->draft->text;
  text->location = g_strdup(location);
  db_release(self->change->db);
  if (!metadata_text_read(text, self->share, error))
    return NULL;
  return metadata_text_parse(text, self->edit->kind, self->share, error);
}

static gboolean draft_update(Drafting *self, GError **error) {
  const Edit *edit = self->edit;
  EntryDraft *draft = self->draft;
  if (!entry_check_changeable(draft->stored, edit->name, error))
    return FALSE;
  self->occasion.base_location = table_parameter(draft->stored, POINTER_KEY);
  g_autoptr(json_t) base = read_file(self, self->occasion.base_location, error);
  if (base == NULL || !requirements_check(edit->kind, base, asked(edit, "requirements"), error))
    return FALSE;
  g_autoptr(json_t) updated =
      metadata_update(edit->kind, base, asked(edit, "updates"), &self->occasion, error);
  if (updated == NULL || updated == base)
    return updated != NULL;
  if (edit->kind == TABLE_METADATA)
    draft->let_go = metadata_files_let_go(base, updated);
  return check_not_encrypted(self, base, error) && plan_file(self, base, updated, error);
}

static gboolean draft_end_of_staged_create(const Drafting *self, GError **error) {
  const Edit *edit = self->edit;
  if (!requirements_check(edit->kind, NULL, asked(edit, "requirements"), error))
    return FALSE;
  g_autoptr(HmsDatabase) namespace = check_new_entry(self, error);
  if (namespace == NULL)
    return FALSE;
  g_autoptr(json_t) metadata =
      metadata_update(edit->kind, NULL, asked(edit, "updates"), &self->occasion, error);
  return metadata != NULL && plan_file(self, NULL, metadata, error);
}

/* Nobody's files can be in the way there, which spares most creates a search of the catalog. */
static gboolean goes_to_fresh_folder(const EntryDraft *draft, const char *usual) {
  FileStatus status;
  return location_is_within(draft->new_folder, usual) && warehouse_status(usual, &status, NULL) &&
         status.kind == FILE_MISSING;
}

/* A table that was renamed keeps its folder, and the caller may have no right on it any more. That
 * is no denial, since the caller has not asked for this folder. */
static gboolean step_aside_if_taken(const Drafting *self, char **folder, GError **error) {
  if (self->trespass == NULL || !rights_are_enforced(self->change->caller.rights))
    return TRUE;
  g_autoptr(Rights) unrecorded = rights_copy(self->change->caller.rights);
  g_autoptr(Trespass) trial = trespass_new(
      &(Change){.db = self->change->db, .caller.rights = unrecorded}, self->edit->name);
  trespass_add(trial, *folder, TOUCH_USE);
  if (trespass_check(trial, error))
    return TRUE;
  hms_replace_text(folder, g_strdup_printf("%s-%.8s", *folder, self->occasion.new_uuid));
  return error_forgive(error, ERROR_DENIED);
}

static gboolean draft_create(const Drafting *self, GError **error) {
  const Edit *edit = self->edit;
  g_autoptr(HmsDatabase) namespace = check_new_entry(self, error);
  if (namespace == NULL)
    return FALSE;
  const char *chosen = member_text(edit->request, "location");
  g_autofree char *usual = database_table_location(namespace, edit->name->object, TRUE);
  g_autofree char *folder_name = table_folder_name(edit->name->object);
  if (text_is_empty(chosen) && strlen(folder_name) > NAME_MAX)
    return fail(error, ERROR_INVALID_INPUT, "The name %s is too long for a folder's",
                edit->name->object);
  if (text_is_empty(chosen) && !step_aside_if_taken(self, &usual, error))
    return FALSE;
  g_autoptr(json_t) metadata = metadata_create(
      edit->kind, edit->request, text_is_empty(chosen) ? usual : chosen, &self->occasion, error);
  if (metadata == NULL || !plan_file(self, NULL, metadata, error))
    return FALSE;
  if (goes_to_fresh_folder(self->draft, usual))
    g_clear_pointer(&self->draft->new_folder, g_free);
  return TRUE;
}

static gboolean check_may_register(const Drafting *self, GError **error) {
  const HmsTable *row = self->draft->stored;
  if (!edit_creates(self->edit) && row_is_entry(row, self->edit->kind))
    return entry_check_changeable(row, self->edit->name, error);
  g_autoptr(HmsDatabase) namespace = check_new_entry(self, error);
  return namespace != NULL;
}

/* For its properties, which must leave the row. It may well be replaced because it is damaged. */
static json_t *read_replaced_file(const Drafting *self) {
  g_auto(MetadataText)
      text = {.location = g_strdup(table_parameter(self->draft->stored, POINTER_KEY))};
  g_autoptr(GError) failure = NULL;
  return metadata_text_read(&text, self->share, &failure)
             ? metadata_text_parse(&text, self->edit->kind, self->share, &failure)
             : NULL;
}

static gboolean draft_register(const Drafting *self, GError **error) {
  const HmsTable *row = self->draft->stored;
  const char *location = member_text(self->edit->request, "metadata-location");
  trespass_add_pointer(self->trespass, location, TOUCH_USE);
  if (!check_may_register(self, error) || !trespass_check(self->trespass, error) ||
      !check_reach(self, location, error))
    return FALSE;
  g_autoptr(json_t) metadata = read_file(self, location, error);
  /* The client chose this file, so its faults are not the server's. */
  if (metadata == NULL)
    return error_recast(error, ERROR_DAMAGED, ERROR_INVALID_INPUT);
  if (row != NULL && pointers_equal(table_parameter(row, POINTER_KEY), location))
    return TRUE;
  g_autoptr(json_t) old_metadata = row != NULL ? read_replaced_file(self) : NULL;
  return make_row(self, old_metadata, metadata, error);
}

static gboolean draft(Drafting *self, GError **error) {
  const Edit *edit = self->edit;
  if (!entry_read_row(self->change->db, edit->name, &self->draft->stored, error))
    return FALSE;
  if (edit->how == EDIT_CREATE)
    return draft_create(self, error);
  if (edit->how == EDIT_REGISTER)
    return draft_register(self, error);
  if (row_is_entry(self->draft->stored, edit->kind))
    return draft_update(self, error);
  return edit_creates(edit) ? draft_end_of_staged_create(self, error)
                            : entry_fail_missing(edit->kind, edit->name, error);
}

gboolean draft_make(EntryDraft *self, const Change *change, const Edit *edit, MetadataShare *share,
                    GError **error) {
  const gsize held = share->held;
  g_autofree char *uuid = g_uuid_string_random();
  g_autoptr(Trespass) trespass = trespass_new(change, edit->name);
  Drafting drafting = {self,     change,
                       edit,     share,
                       trespass, .occasion = {.now = g_get_real_time() / 1000, .new_uuid = uuid}};
  if (!draft(&drafting, error))
    return FALSE;
  db_release(change->db);
  const gsize needed = held + g_bytes_get_size(self->text.json);
  metadata_share_keep(share, needed);
  return metadata_share_grow(share, needed - share->held, error);
}
