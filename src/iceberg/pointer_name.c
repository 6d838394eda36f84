#include "iceberg/pointer_name.h"

#include "base/text.h"
#include "warehouse/location.h"

#define DIGITS "0123456789"

enum { MOST_VERSION_DIGITS = 18, UUID_LENGTH = 36 };

const char *pointer_file_name(const char *pointer) {
  const char *slash = strrchr(text_or(pointer, ""), '/');
  return slash != NULL ? slash + 1 : text_or(pointer, "");
}

gint64 pointer_version(const char *pointer) {
  const char *name = pointer_file_name(pointer);
  const char *digits = *name == 'v' ? name + 1 : name;
  const gsize count = strspn(digits, DIGITS);
  if (count == 0 || count > MOST_VERSION_DIGITS || (digits[count] != '-' && digits[count] != '.'))
    return NO_VERSION;
  return g_ascii_strtoll(digits, NULL, 10);
}

gboolean pointer_is_published(const char *pointer) {
  static const char *const endings[] = {".metadata.json",      ".gz.metadata.json",
                                        ".metadata.json.gz",   ".zstd.metadata.json",
                                        ".metadata.json.zstd", NULL};
  const char *name = pointer_file_name(pointer);
  return *name == 'v' && g_ascii_isdigit(name[1]) &&
         g_strv_contains(endings, name + 1 + strspn(name + 1, DIGITS));
}

/* One file system goes by many authorities, or by none. A bucket has one name. */
static gboolean is_file_system(const Location *location) {
  return location_is_on_hadoop(location) ||
         text_equal_caseless(text_or(location->scheme, "file"), "file");
}

static Location *parse_folder(const char *pointer) {
  g_autofree char *folder = g_strndup(pointer, pointer_file_name(pointer) - pointer);
  return location_parse(folder);
}

gboolean pointers_may_share_folder(const char *left, const char *right) {
  if (left == NULL || right == NULL)
    return FALSE;
  g_autoptr(Location) one = parse_folder(left);
  g_autoptr(Location) other = parse_folder(right);
  return text_equal(one->path, other->path) &&
         (is_file_system(one) || is_file_system(other) ||
          text_equal_caseless(one->authority, other->authority));
}

static gboolean has_uuid(const char *name) {
  const char *dash = strchr(name, '-');
  g_autofree char *uuid = g_strndup(dash != NULL ? dash + 1 : "", UUID_LENGTH);
  return g_uuid_string_is_valid(uuid);
}

gboolean pointers_may_be_one_file(const char *left, const char *right) {
  const char *name = pointer_file_name(left);
  return text_equal(name, pointer_file_name(right)) &&
         (has_uuid(name) || pointers_may_share_folder(left, right));
}
