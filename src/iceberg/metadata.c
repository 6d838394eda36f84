#include "iceberg/metadata.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "iceberg/metadata_file.h"

enum { MAX_EARLIER_FILES = 100, MAX_PARTITION_FIELDS = 256, MAX_SOURCE_NAME = 1024 };

/* The element of a top-level array that has a given id. */
typedef struct {
  const char *container;
  const char *id_key;
  gint64 id;
  json_t *found;
  /* An element was too large to parse, and may have been the one. */
  gboolean is_uncertain;
} Search;

typedef struct {
  Search schema;
  Search spec;
  Search snapshot;
  /* Format 1's `schema.fields` and `partition-spec`, for a file that has nothing newer. */
  json_t *only_columns;
  json_t *only_spec;
  Metadata *metadata;
  PieceVisitor also_visit;
  gpointer data;
} Findings;

static gint64 number_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_integer(value) ? json_integer_value(value) : -1;
}

static void search_piece(const char *key, json_t *piece, gpointer data) {
  Search *self = data;
  if (self->found != NULL || self->id == -1 || !text_equal(key, self->container))
    return;
  if (piece == NULL)
    self->is_uncertain = TRUE;
  else if (number_at(piece, self->id_key) == self->id)
    self->found = json_incref(piece);
}

static gboolean search_check(const Search *self, GError **error) {
  if (self->found != NULL || self->id == -1)
    return TRUE;
  if (self->is_uncertain)
    return fail(error, ERROR_OUT_OF_REACH, "one of its '%s' is more than icelatch can read",
                self->container);
  return fail(error, ERROR_DAMAGED, "the current one of its '%s' is not among them",
              self->container);
}

static void note_earlier_file(GPtrArray *files, const char *location) {
  if (text_is_empty(location))
    return;
  if (files->len == MAX_EARLIER_FILES)
    g_ptr_array_remove_index(files, files->len - 1);
  g_ptr_array_insert(files, 0, g_strdup(location));
}

/* Only what is shown is kept, so that the size of the pieces does not add up. */
static void note_partition_field(json_t *spec, json_t *field) {
  if (json_array_size(spec) < MAX_PARTITION_FIELDS)
    json_array_append_new(spec, json_pack("{s:s?, s:s?, s:I}", "name", member_text(field, "name"),
                                          "transform", member_text(field, "transform"), "source-id",
                                          (json_int_t)number_at(field, "source-id")));
}

static void visit_piece(const char *key, json_t *piece, gpointer data) {
  Findings *self = data;
  if (self->also_visit != NULL)
    self->also_visit(key, piece, self->data);
  search_piece(key, piece, &self->schema);
  search_piece(key, piece, &self->spec);
  search_piece(key, piece, &self->snapshot);
  if (text_equal(key, "metadata-log"))
    note_earlier_file(self->metadata->earlier_files, member_text(piece, "metadata-file"));
  else if (text_equal(key, "properties") && self->metadata->metadata_folder == NULL)
    self->metadata->metadata_folder = g_strdup(member_text(piece, "write.metadata.path"));
  else if (text_equal(key, "partition-spec") && self->spec.id == -1)
    note_partition_field(self->only_spec, piece);
  else if (text_equal(key, "schema") && self->schema.id == -1 && self->only_columns == NULL)
    self->only_columns = json_incref(json_object_get(piece, "fields"));
}

static void append_type(GString *text, const json_t *type);

static void append_members(GString *text, const json_t *fields) {
  for (gsize index = 0; index < json_array_size(fields); index++) {
    const json_t *field = json_array_get(fields, index);
    g_string_append_printf(text, "%s%s: ", index > 0 ? ", " : "",
                           text_or(member_text(field, "name"), "?"));
    append_type(text, json_object_get(field, "type"));
  }
}

static void append_type(GString *text, const json_t *type) {
  if (!json_is_object(type)) {
    g_string_append(text, text_or(json_string_value(type), "?"));
    return;
  }
  const char *kind = text_or(member_text(type, "type"), "?");
  g_string_append_printf(text, "%s<", kind);
  if (text_equal(kind, "list")) {
    append_type(text, json_object_get(type, "element"));
  } else if (text_equal(kind, "map")) {
    append_type(text, json_object_get(type, "key"));
    g_string_append(text, ", ");
    append_type(text, json_object_get(type, "value"));
  } else {
    append_members(text, json_object_get(type, "fields"));
  }
  g_string_append_c(text, '>');
}

static void add_field(GArray *fields, const json_t *source, GString *type) {
  const MetadataField field = {g_strdup(text_or(member_text(source, "name"), "?")),
                               g_string_free(type, FALSE),
                               json_is_true(json_object_get(source, "required"))};
  g_array_append_val(fields, field);
}

static void add_columns(Metadata *self, const json_t *columns) {
  for (gsize index = 0; index < json_array_size(columns); index++) {
    const json_t *column = json_array_get(columns, index);
    GString *type = g_string_new(NULL);
    append_type(type, json_object_get(column, "type"));
    add_field(self->columns, column, type);
  }
}

/* The dotted name of a column, which may be within structs, or NULL. */
static char *column_name(const json_t *columns, gint64 id) {
  for (gsize index = 0; index < json_array_size(columns); index++) {
    const json_t *column = json_array_get(columns, index);
    const char *name = text_or(member_text(column, "name"), "?");
    if (number_at(column, "id") == id)
      return g_strdup(name);
    g_autofree char *inner =
        column_name(json_object_get(json_object_get(column, "type"), "fields"), id);
    if (inner != NULL)
      return g_strconcat(name, ".", inner, NULL);
  }
  return NULL;
}

/* Format 3 may list its sources. */
static gint64 source_of(const json_t *field) {
  const json_t *first = json_array_get(json_object_get(field, "source-ids"), 0);
  return first != NULL ? json_integer_value(first) : number_at(field, "source-id");
}

static void add_partition_fields(Metadata *self, const json_t *fields, const json_t *columns) {
  for (gsize index = 0; index < MIN(json_array_size(fields), MAX_PARTITION_FIELDS); index++) {
    const json_t *field = json_array_get(fields, index);
    g_autofree char *source = column_name(columns, source_of(field));
    const gboolean is_shown = source != NULL && strlen(source) <= MAX_SOURCE_NAME;
    GString *value = g_string_new(text_or(member_text(field, "transform"), "?"));
    g_string_append_printf(value, "(%s)", is_shown ? source : "?");
    add_field(self->partition_fields, field, value);
  }
}

static gboolean add_manifests(Metadata *self, const json_t *snapshot, GError **error) {
  const json_t *manifests = json_object_get(snapshot, "manifests");
  self->manifest_list = g_strdup(member_text(snapshot, "manifest-list"));
  if (snapshot == NULL || self->manifest_list != NULL)
    return TRUE;
  if (!json_is_array(manifests))
    return fail(error, ERROR_DAMAGED, "its current snapshot has no manifest list");
  for (gsize index = 0; index < json_array_size(manifests); index++) {
    const char *location = json_string_value(json_array_get(manifests, index));
    if (location == NULL)
      return fail(error, ERROR_DAMAGED, "its current snapshot has a manifest with no location");
    g_ptr_array_add(self->manifests, g_strdup(location));
  }
  return TRUE;
}

static void add_snapshot(Metadata *self, const json_t *snapshot) {
  const json_t *summary = json_object_get(snapshot, "summary");
  self->has_snapshot = snapshot != NULL;
  self->snapshot_id = number_at(snapshot, "snapshot-id");
  self->snapshot_time = number_at(snapshot, "timestamp-ms");
  self->operation = g_strdup(member_text(summary, "operation"));
  self->rows = member_count(summary, "total-records");
  self->data_files = member_count(summary, "total-data-files");
  self->delete_files = member_count(summary, "total-delete-files");
  self->bytes = member_count(summary, "total-files-size");
}

static gboolean add_findings(Metadata *self, const Findings *findings, GError **error) {
  if (!search_check(&findings->snapshot, error))
    return FALSE;
  /* The files can be checked without the columns, so too large a schema is only left out. */
  if (!findings->schema.is_uncertain && !search_check(&findings->schema, error))
    return FALSE;
  const json_t *schema = findings->schema.found, *spec = findings->spec.found;
  const json_t *columns =
      schema != NULL ? json_object_get(schema, "fields") : findings->only_columns;
  add_columns(self, columns);
  add_partition_fields(self, spec != NULL ? json_object_get(spec, "fields") : findings->only_spec,
                       columns);
  add_snapshot(self, findings->snapshot.found);
  return add_manifests(self, findings->snapshot.found, error);
}

static Search search_for(const json_t *skeleton, const char *current_key, const char *container,
                         const char *id_key) {
  const gboolean is_listed = json_is_array(json_object_get(skeleton, container));
  return (Search){container, id_key, is_listed ? number_at(skeleton, current_key) : -1, NULL,
                  FALSE};
}

/* A view's schema is named by its current version, which takes a pass of its own to find. */
static gboolean find_view_schema(const char *location, gint64 deadline, const json_t *skeleton,
                                 gint64 *schema_id, GError **error) {
  Search search = search_for(skeleton, "current-version-id", "versions", "version-id");
  const gboolean was_read = metadata_file_visit(location, deadline, search_piece, &search, error);
  g_autoptr(json_t) version = search.found;
  *schema_id = number_at(version, "schema-id");
  return was_read && search_check(&search, error);
}

static void findings_clear(Findings *self) {
  json_decref(self->schema.found);
  json_decref(self->spec.found);
  json_decref(self->snapshot.found);
  json_decref(self->only_columns);
  json_decref(self->only_spec);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static void field_clear(gpointer data) {
  MetadataField *field = data;
  g_free(field->name);
  g_free(field->type);
}

static GArray *fields_new(void) {
  GArray *fields = g_array_new(FALSE, FALSE, sizeof(MetadataField));
  g_array_set_clear_func(fields, field_clear);
  return fields;
}

static Metadata *metadata_new(const json_t *skeleton) {
  Metadata *self = g_new0(Metadata, 1);
  self->is_view = skeleton_is_view(skeleton);
  self->format_version = number_at(skeleton, "format-version");
  self->uuid = g_strdup(skeleton_uuid(skeleton));
  self->location = g_strdup(member_text(skeleton, "location"));
  self->updated_at = number_at(skeleton, "last-updated-ms");
  self->columns = fields_new();
  self->partition_fields = fields_new();
  self->manifests = g_ptr_array_new_with_free_func(g_free);
  self->earlier_files = g_ptr_array_new_with_free_func(g_free);
  return self;
}

/* The current ids may come after the arrays that they select from, so they are read first. */
Metadata *metadata_read_visiting(const char *location, gint64 deadline, PieceVisitor visit,
                                 gpointer data, GError **error) {
  g_autoptr(json_t) skeleton =
      metadata_file_scan(location, &(MetadataPass){.deadline = deadline}, error);
  if (skeleton == NULL)
    return NULL;
  g_autoptr(Metadata) self = metadata_new(skeleton);
  g_auto(Findings) findings = {
      .schema = search_for(skeleton, "current-schema-id", "schemas", "schema-id"),
      .spec = search_for(skeleton, "default-spec-id", "partition-specs", "spec-id"),
      .snapshot = {"snapshots", "snapshot-id", number_at(skeleton, "current-snapshot-id"), NULL,
                   FALSE},
      .only_spec = json_array(),
      .metadata = self,
      .also_visit = visit,
      .data = data,
  };
  if (self->is_view && !find_view_schema(location, deadline, skeleton, &findings.schema.id, error))
    return NULL;
  if (!metadata_file_visit(location, deadline, visit_piece, &findings, error) ||
      !add_findings(self, &findings, error))
    return NULL;
  return g_steal_pointer(&self);
}

Metadata *metadata_read(const char *location, gint64 deadline, GError **error) {
  return metadata_read_visiting(location, deadline, NULL, NULL, error);
}

void metadata_free(Metadata *self) {
  if (self == NULL)
    return;
  g_free(self->uuid);
  g_free(self->location);
  g_free(self->metadata_folder);
  g_array_unref(self->columns);
  g_array_unref(self->partition_fields);
  g_free(self->operation);
  g_free(self->manifest_list);
  g_ptr_array_unref(self->manifests);
  g_ptr_array_unref(self->earlier_files);
  g_free(self);
}
