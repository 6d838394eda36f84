#include "config/site/properties.h"

#include "base/text.h"

enum { MOST_SUBSTITUTIONS = 20, LONGEST_VALUE = 1 << 20 };

typedef struct {
  /* Its value is NULL until it is asked for. */
  Property property;
  char *text;
  gboolean is_final;
} Entry;

struct Properties {
  GHashTable *entries;
  /* The JVM's system properties. */
  GHashTable *definitions;
  guint rank;
};

static void entry_free(gpointer entry) {
  Entry *self = entry;
  g_free(self->property.name);
  g_free(self->property.place);
  g_free(self->property.value);
  g_free(self->property.unset_variable);
  g_free(self->text);
  g_free(self);
}

Properties *properties_new(void) {
  Properties *self = g_new(Properties, 1);
  *self = (Properties){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free),
                       text_map_new(), 0};
  g_autofree char *folder = g_get_current_dir();
  text_map_set(self->definitions, "user.name", g_get_user_name());
  text_map_set(self->definitions, "user.home", g_get_home_dir());
  text_map_set(self->definitions, "user.dir", folder);
  text_map_set(self->definitions, "java.io.tmpdir", g_get_tmp_dir());
  text_map_set(self->definitions, "file.separator", "/");
  text_map_set(self->definitions, "hadoop.home.dir", g_getenv("HADOOP_HOME"));
  return self;
}

void properties_free(Properties *self) {
  g_hash_table_unref(self->entries);
  g_hash_table_unref(self->definitions);
  g_free(self);
}

static const char *current_name(const char *name) {
  return text_equal(name, "fs.default.name") ? "fs.defaultFS"
         : text_equal(name, "dfs.umaskmode") ? "fs.permissions.umask-mode"
                                             : name;
}

static Entry *entry_of(const Properties *self, const char *name) {
  return g_hash_table_lookup(self->entries, current_name(name));
}

static void put(Properties *self, const char *name, const char *text, gboolean is_final,
                const char *place) {
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){{.name = g_strdup(current_name(name)), g_strdup(place), self->rank},
                   g_strdup(text),
                   is_final};
  g_hash_table_replace(self->entries, entry->property.name, entry);
}

void properties_begin_resource(Properties *self) {
  self->rank++;
}

void properties_add(Properties *self, const char *name, const char *text, gboolean is_final,
                    const char *place) {
  Entry *earlier = entry_of(self, name);
  /* Hadoop passes over a property with no value, so an earlier one stands. */
  if (earlier != NULL && (earlier->is_final || *text == '\0'))
    earlier->is_final |= is_final;
  else
    put(self, name, text, is_final, place);
}

void properties_define(Properties *self, const char *assignment, const char *place) {
  g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
  const char *value = assignment + strlen(name) + (assignment[strlen(name)] == '=');
  text_map_set(self->definitions, name, value);
  put(self, name, value, TRUE, place);
}

/* NAME, NAME:-FALLBACK and NAME-FALLBACK. */
static const char *environment_value(const char *reference) {
  g_autofree char *name = g_strndup(reference, strcspn(reference, ":-"));
  const char *value = g_getenv(name);
  const char *rest = reference + strlen(name);
  if (g_str_has_prefix(rest, ":-") && text_is_empty(value))
    return rest + 2;
  return *rest == '-' && value == NULL ? rest + 1 : value;
}

/* Those of Hadoop's and Hive's own defaults that sites build on. */
static const char *default_value(const char *name) {
  static const char *const defaults[][2] = {
      {"fs.defaultFS", "file:///"},
      {"hadoop.tmp.dir", "/tmp/hadoop-${user.name}"},
      {"hive.exec.scratchdir", "/tmp/hive"},
      {"hive.metastore.port", "9083"},
      {"hive.metastore.warehouse.dir", "/user/hive/warehouse"}};
  for (guint index = 0; index < G_N_ELEMENTS(defaults); index++)
    if (text_equal(current_name(name), defaults[index][0]))
      return defaults[index][1];
  return NULL;
}

static const char *plain_value(const Properties *self, const char *name) {
  const Entry *entry = entry_of(self, name);
  return text_or(text_map_get(self->definitions, name),
                 entry != NULL && *entry->text != '\0' ? entry->text : default_value(name));
}

/* Files that copy Hive's template define keys such as system:user.name, prefix and all. */
static const char *variable_value(const Properties *self, const char *name) {
  const char *value = plain_value(self, name);
  if (g_str_has_prefix(name, "env.") || g_str_has_prefix(name, "env:"))
    return text_or(environment_value(name + strlen("env.")), value);
  if (g_str_has_prefix(name, "system:") || g_str_has_prefix(name, "hiveconf:"))
    return text_or(value, plain_value(self, strchr(name, ':') + 1));
  return value;
}

/* The name in the next ${NAME} from `*position` on, which is moved to it. NULL at the end. */
static char *next_variable(const char *text, gsize *position) {
  for (const char *open = strstr(text + *position, "${"); open != NULL;
       open = strstr(open + 2, "${")) {
    const size_t length = strcspn(open + 2, "}$ ");
    *position = open - text;
    if (length > 0 && open[2 + length] == '}')
      return g_strndup(open + 2, length);
  }
  return NULL;
}

/* Replaces the first variable that has a value. Others stay as they are, as in Hadoop. */
static gboolean substitute_one(const Properties *self, GString *text) {
  for (gsize position = 0;; position++) {
    g_autofree char *name = next_variable(text->str, &position);
    if (name == NULL)
      return FALSE;
    const char *value = variable_value(self, name);
    if (value == NULL)
      continue;
    g_string_erase(text, (gssize)position, (gssize)(strlen(name) + strlen("${}")));
    g_string_insert(text, (gssize)position, value);
    return TRUE;
  }
}

static void resolve(const Properties *self, Entry *entry) {
  GString *text = g_string_new(entry->text);
  for (guint count = 0; count < MOST_SUBSTITUTIONS && text->len < LONGEST_VALUE; count++)
    if (!substitute_one(self, text))
      break;
  entry->property.unset_variable = next_variable(text->str, &(gsize){0});
  entry->property.value = g_string_free(text, FALSE);
}

const Property *properties_find(Properties *self, const char *name) {
  Entry *entry = entry_of(self, name);
  if (entry != NULL && entry->property.value == NULL)
    resolve(self, entry);
  return entry != NULL && *entry->property.value != '\0' ? &entry->property : NULL;
}

const char *properties_value(Properties *self, const char *name) {
  const Property *found = properties_find(self, name);
  return found != NULL ? found->value : NULL;
}

gboolean properties_has_empty(const Properties *self, const char *name) {
  const Entry *entry = entry_of(self, name);
  return entry != NULL && *text_or(entry->property.value, entry->text) == '\0';
}

GPtrArray *properties_unread(const Properties *self, const char *pattern) {
  g_autoptr(GRegex) wanted = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  GPtrArray *names = g_ptr_array_new();
  g_autoptr(GList) entries = g_hash_table_get_values(self->entries);
  for (const GList *link = entries; link != NULL; link = link->next) {
    const Entry *entry = link->data;
    if (entry->property.value == NULL && *entry->text != '\0' &&
        g_regex_match(wanted, entry->property.name, 0, NULL))
      g_ptr_array_add(names, entry->property.name);
  }
  g_ptr_array_sort(names, text_compare_indirect);
  return names;
}
