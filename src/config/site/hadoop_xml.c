#include "config/site/hadoop_xml.h"

#include "base/error.h"
#include "base/text.h"
#include "base/xml.h"

enum { DEEPEST_INCLUDE = 8 };

typedef struct {
  Properties *properties;
  /* NULL for text that is no file, and so may include none. */
  const char *path;
  guint include_depth;
  GError *error;

  guint depth;
  /* The parts of the property being read, by element name. */
  GHashTable *parts;
  /* An include that was not found is an error unless it has a fallback, which is otherwise skipped.
   */
  GError *missing_include;
  guint skip_below;
} Reader;

static gboolean load(Properties *properties, const char *path, guint include_depth, GError **error);

static const char *local_name(const char *element) {
  const char *colon = strchr(element, ':');
  return colon != NULL ? colon + 1 : element;
}

static const char *attribute(const char **attributes, const char *name) {
  for (; *attributes != NULL; attributes += 2)
    if (text_equal(*attributes, name))
      return attributes[1];
  return NULL;
}

static void include(Reader *reader, const char *reference) {
  if (reference == NULL || reader->path == NULL || reader->include_depth >= DEEPEST_INCLUDE) {
    error_set(&reader->error, ERROR_USAGE, "an include has no href, or includes nest too deeply");
    return;
  }
  g_autofree char *absolute = g_canonicalize_filename(reader->path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  g_autofree char *path = g_canonicalize_filename(
      reference + (g_str_has_prefix(reference, "file:") ? strlen("file:") : 0), folder);
  g_clear_error(&reader->missing_include);
  load(reader->properties, path, reader->include_depth + 1,
       g_file_test(path, G_FILE_TEST_EXISTS) ? &reader->error : &reader->missing_include);
}

static void start_element(const char *element, const char **attributes, gpointer data) {
  Reader *reader = data;
  const char *name = local_name(element);
  if (++reader->depth > reader->skip_below || reader->error != NULL)
    return;
  if (reader->depth == 1 && !text_equal(name, "configuration") && reader->include_depth == 0)
    error_set(&reader->error, ERROR_USAGE, "its outermost element is not <configuration>");
  else if (text_equal(name, "include"))
    include(reader, attribute(attributes, "href"));
  else if (text_equal(name, "fallback") && reader->missing_include == NULL)
    reader->skip_below = reader->depth;
  else if (text_equal(name, "fallback"))
    g_clear_error(&reader->missing_include);
  else if (text_equal(name, "property"))
    for (g_hash_table_remove_all(reader->parts); *attributes != NULL; attributes += 2)
      text_map_set(reader->parts, attributes[0], attributes[1]);
}

static void add_property(const Reader *reader) {
  const char *name = text_map_get(reader->parts, "name");
  if (name != NULL)
    properties_add(reader->properties, name, text_or(text_map_get(reader->parts, "value"), ""),
                   text_is_true(text_map_get(reader->parts, "final")), text_or(reader->path, ""));
}

static void end_element(const char *element, char *text, gpointer data) {
  Reader *reader = data;
  const char *name = local_name(element);
  if (reader->depth-- > reader->skip_below || reader->error != NULL)
    return;
  reader->skip_below = G_MAXUINT;
  if (text_equal(name, "property"))
    add_property(reader);
  else if (text_equal(name, "include"))
    reader->error = g_steal_pointer(&reader->missing_include);
  else
    text_map_set(reader->parts, name, text != NULL ? text_strip(text) : "");
}

static gboolean parse(Reader *reader, const char *bytes, gsize length, GError **error) {
  g_autoptr(GHashTable) parts = reader->parts = text_map_new();
  reader->skip_below = G_MAXUINT;
  g_autoptr(GError) fault = NULL;
  if (!xml_read(bytes, length, &(XmlVisitor){start_element, end_element}, reader, &fault) &&
      reader->error == NULL)
    error_set(&reader->error, ERROR_USAGE, "%s", fault->message);
  g_clear_error(&reader->missing_include);
  if (reader->error == NULL)
    return TRUE;
  g_propagate_error(error, reader->error);
  return FALSE;
}

static gboolean load(Properties *properties, const char *path, guint include_depth,
                     GError **error) {
  g_autofree char *bytes = NULL;
  gsize length = 0;
  g_autoptr(GError) failure = NULL;
  if (!g_file_get_contents(path, &bytes, &length, &failure))
    return fail(error, ERROR_USAGE, "%s", failure->message);
  Reader reader = {.properties = properties, .path = path, .include_depth = include_depth};
  return parse(&reader, bytes, length, &failure) ||
         fail(error, ERROR_USAGE, "%s: %s", path, failure->message);
}

gboolean hadoop_xml_parse(Properties *into, const char *bytes, gsize length, GError **error) {
  return parse(&(Reader){.properties = into}, bytes, length, error);
}

gboolean hadoop_xml_load(Properties *into, const char *path, GError **error) {
  properties_begin_resource(into);
  return load(into, path, 0, error);
}
