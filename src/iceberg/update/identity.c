/* The UUID, format version and location of a table or a view. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"

const char *uuid_name(MetadataKind kind) {
  return kind == TABLE_METADATA ? "table-uuid" : "view-uuid";
}

/* Java lets a table's change, after which each client that has it open fails. */
gboolean assign_uuid(Draft *draft, const json_t *update, GError **error) {
  const char *uuid = member_text(update, "uuid");
  const char *present = member_text(draft->metadata, uuid_name(draft->kind));
  if (text_equal_caseless(uuid, present))
    return TRUE;
  if (present != NULL)
    return fail(error, ERROR_INVALID_INPUT, "The UUID is %s, and cannot be changed", present);
  if (!g_uuid_string_is_valid(uuid))
    return fail(error, ERROR_INVALID_INPUT, "'%s' is not a UUID", uuid);
  member_set_text(draft->metadata, uuid_name(draft->kind), uuid);
  draft->has_changed = TRUE;
  return TRUE;
}

gboolean format_version_check(MetadataKind kind, gint64 version, GError **error) {
  const int highest = kind == TABLE_METADATA ? HIGHEST_TABLE_FORMAT : VIEW_FORMAT;
  if (version < 1 || version > highest)
    return fail(error, ERROR_INVALID_INPUT, "'format-version' must be at least 1 and at most %d",
                highest);
  return TRUE;
}

gboolean upgrade_format_version(Draft *draft, const json_t *update, GError **error) {
  const gint64 from = draft_format(draft);
  const gint64 to = member_number(update, "format-version");
  if (!format_version_check(draft->kind, to, error))
    return FALSE;
  if (to < from)
    return fail(error, ERROR_INVALID_INPUT, "The format version cannot go back from %d to %d",
                (int)from, (int)to);
  if (from < 2 && to >= 2)
    member_set_number(draft->metadata, "last-sequence-number", 0);
  if (from < 3 && to >= 3)
    member_set_number(draft->metadata, "next-row-id", 0);
  draft_raise(draft, "format-version", to);
  return TRUE;
}

char *location_without_last_slashes(const char *location) {
  gsize length = strlen(location);
  while (length > 0 && location[length - 1] == '/' &&
         (length < 3 || strncmp(location + length - 3, "://", 3) != 0))
    length--;
  return g_strndup(location, length);
}

gboolean location_store(Draft *draft, const char *location, GError **error) {
  g_autofree char *stripped = location_without_last_slashes(location);
  if (*stripped == '\0' || !g_utf8_validate(location, -1, NULL))
    return fail(error, ERROR_INVALID_INPUT, "'location' must name a folder");
  /* Java strips only a table's. */
  const char *stored = draft->kind == TABLE_METADATA ? stripped : location;
  draft->has_changed |= !text_equal(stored, member_text(draft->metadata, "location"));
  member_set_text(draft->metadata, "location", stored);
  return TRUE;
}

gboolean set_location(Draft *draft, const json_t *update, GError **error) {
  return location_store(draft, member_text(update, "location"), error);
}
