/* The actions on statistics files and encryption keys, which the server only keeps. */
#include "base/error.h"
#include "iceberg/update/actions.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static gboolean put(Draft *draft, ListName list, json_t *entry) {
  if (entry == NULL)
    return FALSE;
  roster_put(draft->lists[list], entry);
  draft->has_changed = TRUE;
  return TRUE;
}

static gboolean discard(Draft *draft, ListName list, const char *key) {
  draft->has_changed |= roster_remove(draft->lists[list], key);
  return TRUE;
}

static gboolean normalise_blobs(json_t *file, GError **error) {
  static const Member members[] = {{"type", A_TEXT, NEEDED},
                                   {"snapshot-id", A_LONG, NEEDED},
                                   {"fields", SOME_INTS, NEEDED},
                                   {"sequence-number", A_LONG, NEEDED},
                                   {"properties", A_TEXT_MAP, OPTIONAL},
                                   {0}};
  g_autoptr(json_t) blobs = json_array();
  FOR_EACH (blob, member(file, "blob-metadata"))
    if (json_array_append_new(blobs, members_copy(blob, members, "A blob", error)) != 0)
      return FALSE;
  json_object_set(file, "blob-metadata", blobs);
  return TRUE;
}

gboolean set_statistics(Draft *draft, const json_t *update, GError **error) {
  static const Member members[] = {{"snapshot-id", A_LONG, NEEDED},
                                   {"statistics-path", A_TEXT, NEEDED},
                                   {"file-size-in-bytes", A_LONG, NEEDED},
                                   {"file-footer-size-in-bytes", A_LONG, NEEDED},
                                   {"key-metadata", A_TEXT, OPTIONAL},
                                   {"blob-metadata", SOME_OBJECTS, NEEDED},
                                   {0}};
  g_autoptr(json_t) file =
      members_copy(member(update, "statistics"), members, "A statistics file", error);
  return file != NULL && normalise_blobs(file, error) && put(draft, STATISTICS, file);
}

gboolean remove_statistics(Draft *draft, const json_t *update, GError **error) {
  return discard(draft, STATISTICS, ID_KEY(member_number(update, "snapshot-id")));
}

gboolean set_partition_statistics(Draft *draft, const json_t *update, GError **error) {
  static const Member members[] = {{"snapshot-id", A_LONG, NEEDED},
                                   {"statistics-path", A_TEXT, NEEDED},
                                   {"file-size-in-bytes", A_LONG, NEEDED},
                                   {0}};
  g_autoptr(json_t) file =
      members_copy(member(update, "partition-statistics"), members, "A statistics file", error);
  return put(draft, PARTITION_STATISTICS, file);
}

gboolean remove_partition_statistics(Draft *draft, const json_t *update, GError **error) {
  return discard(draft, PARTITION_STATISTICS, ID_KEY(member_number(update, "snapshot-id")));
}

/* As Java decodes it: the padding may be left out, but not be wrong. */
static gboolean is_base64(const char *text) {
  static const char *const paddings[] = {"", NULL, "==", "="};
  const gsize length = strspn(text, BASE64_DIGITS);
  const char *padding = paddings[length % 4];
  return padding != NULL && (text[length] == '\0' || g_str_equal(text + length, padding));
}

gboolean add_encryption_key(Draft *draft, const json_t *update, GError **error) {
  static const Member members[] = {{"key-id", A_TEXT, NEEDED},
                                   {"encrypted-key-metadata", A_TEXT, NEEDED},
                                   {"encrypted-by-id", A_TEXT, OPTIONAL},
                                   {"properties", A_TEXT_MAP, OPTIONAL},
                                   {0}};
  g_autoptr(json_t) key = members_copy(member(update, "encryption-key"), members, "A key", error);
  if (key == NULL)
    return FALSE;
  if (!is_base64(member_text(key, "encrypted-key-metadata")))
    return fail(error, ERROR_INVALID_INPUT, "'encrypted-key-metadata' must be in Base64");
  return roster_get(draft->lists[ENCRYPTION_KEYS], member_text(key, "key-id")) != NULL ||
         put(draft, ENCRYPTION_KEYS, key);
}

gboolean remove_encryption_key(Draft *draft, const json_t *update, GError **error) {
  return discard(draft, ENCRYPTION_KEYS, member_text(update, "key-id"));
}
