#include "iceberg/summary.h"

#include "base/text.h"
#include "iceberg/metadata.h"

enum { LONGEST_READ = 20 * G_TIME_SPAN_SECOND };

static void copy_fields(GPtrArray **target, const GArray *fields) {
  g_autoptr(GPtrArray) copies = hms_list_new();
  for (guint index = 0; fields != NULL && index < fields->len; index++) {
    const MetadataField *field = &g_array_index(fields, MetadataField, index);
    HmsIcebergField *copy = HMS_NEW(ICEBERG_FIELD);
    copy->name = g_utf8_make_valid(text_or(field->name, ""), -1);
    copy->type = g_utf8_make_valid(text_or(field->type, ""), -1);
    copy->is_required = field->required;
    g_ptr_array_add(copies, copy);
  }
  hms_share_list(target, copies);
}

static char *valid_copy(const char *text) {
  return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

static HmsIcebergSummary *summarize(const Metadata *metadata) {
  HmsIcebergSummary *summary = HMS_NEW(ICEBERG_SUMMARY);
  summary->format_version = metadata->format_version;
  summary->is_view = metadata->is_view;
  HMS_TAKE_TEXT(summary, uuid, valid_copy(metadata->uuid));
  copy_fields(&summary->columns, metadata->columns);
  copy_fields(&summary->partition_fields, metadata->partition_fields);
  if (metadata->has_snapshot)
    HMS_SET(summary, snapshot_id, metadata->snapshot_id);
  HMS_TAKE_TEXT(summary, operation, valid_copy(metadata->operation));
  summary->snapshot_time = metadata->snapshot_time;
  /* A table with no snapshot is known to be empty. */
  if (metadata->has_snapshot || metadata->is_view) {
    summary->rows = metadata->rows;
    summary->data_files = metadata->data_files;
    summary->delete_files = metadata->delete_files;
    summary->bytes = metadata->bytes;
  }
  return summary;
}

void summary_add(HmsTableDescription *description) {
  if (!description->guarded || description->pointer == NULL)
    return;
  g_autoptr(GError) error = NULL;
  g_autoptr(Metadata) metadata =
      metadata_read(description->pointer, g_get_monotonic_time() + LONGEST_READ, &error);
  if (metadata != NULL)
    HMS_SET(description, metadata, summarize(metadata));
  else
    HMS_TAKE_TEXT(description, metadata_error, valid_copy(error->message));
}
