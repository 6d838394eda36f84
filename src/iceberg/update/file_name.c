/* Where the next metadata file goes. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/pointer_name.h"
#include "iceberg/update/actions.h"

#define CODEC_KEY "write.metadata.compression-codec"
#define FOLDER_KEY "write.metadata.path"

static char *folder_of(const json_t *metadata, GError **error) {
  const char *chosen = property_text(metadata, FOLDER_KEY);
  if (chosen != NULL && *chosen == '\0')
    return fail_null(error, ERROR_INVALID_INPUT, "The property " FOLDER_KEY " cannot be empty");
  g_autofree char *folder =
      location_without_last_slashes(chosen != NULL ? chosen : member_text(metadata, "location"));
  return g_strconcat(folder, chosen != NULL ? "" : "/metadata", NULL);
}

/* As in Java, the count begins anew after a name of another kind, or one beyond 32 bits. */
static int next_version(const char *base_location) {
  const gint64 version = pointer_version(base_location);
  const gboolean counts = *pointer_file_name(base_location) != 'v' && version < G_MAXINT32;
  return counts ? (int)version + 1 : 0;
}

char *metadata_next_location(MetadataKind kind, const json_t *metadata, const char *base_location,
                             const char *file_uuid, GError **error) {
  const char *codec = property_text(metadata, CODEC_KEY);
  const gboolean is_gzip =
      codec != NULL ? text_equal_caseless(codec, "gzip") : kind == VIEW_METADATA;
  if (codec != NULL && !is_gzip && !text_equal_caseless(codec, "none"))
    return fail_null(error, ERROR_INVALID_INPUT,
                     "The property " CODEC_KEY " must be none or gzip, not '%s'", codec);
  g_autofree char *folder = folder_of(metadata, error);
  if (folder == NULL)
    return NULL;
  return g_strdup_printf("%s/%05d-%s%s.metadata.json", folder, next_version(base_location),
                         file_uuid, is_gzip ? ".gz" : "");
}
