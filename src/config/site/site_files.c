#include "config/site/site_files.h"

#include "base/error.h"
#include "base/text.h"
#include "config/site/hadoop_xml.h"

#include <errno.h>
#include <unistd.h>

/* Each overrides those before it. */
static const char *const hive_files[] = {"hive-site.xml", "hivemetastore-site.xml",
                                         "metastore-site.xml", NULL};

/* A file that may be there and cannot be read is not passed over: it may ask for protection. */
static char *file_in(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  const gboolean is_absent = access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
  return is_absent ? NULL : g_steal_pointer(&path);
}

static void add_folder(GPtrArray *folders, const char *base, const char *rest) {
  if (!text_is_empty(base))
    g_ptr_array_add(folders, g_build_filename(base, rest, NULL));
}

/* Hive's own folder is first on its class path, and then comes Hadoop's. Where no variable names
 * that, /etc/hive/conf goes with /etc/hadoop/conf, and /opt/hive/conf with /opt/hadoop/etc/hadoop.
 */
static GPtrArray *hadoop_folders(const char *folder) {
  GPtrArray *folders = text_list_new();
  add_folder(folders, folder, NULL);
  /* Where Cloudera Manager puts them. */
  add_folder(folders, folder, "hadoop-conf");
  if (!text_is_empty(g_getenv("HADOOP_CONF_DIR"))) {
    add_folder(folders, g_getenv("HADOOP_CONF_DIR"), NULL);
    return folders;
  }
  add_folder(folders, g_getenv("HADOOP_HOME"), "etc/hadoop");
  g_autofree char *prefix = g_canonicalize_filename(folder, NULL);
  char *hive = g_strrstr(prefix, "/hive/conf");
  if (hive != NULL) {
    hive[1] = '\0';
    add_folder(folders, prefix, "hadoop/conf");
    add_folder(folders, prefix, "hadoop/etc/hadoop");
  }
  return folders;
}

static char *find_hadoop_file(const char *folder, const char *name) {
  g_autoptr(GPtrArray) folders = hadoop_folders(folder);
  char *path = NULL;
  for (guint index = 0; path == NULL && index < folders->len; index++)
    path = file_in(folders->pdata[index], name);
  return path;
}

static gboolean load_hadoop_files(Properties *into, const char *folder, GPtrArray *warnings,
                                  GError **error) {
  g_autofree char *core = find_hadoop_file(folder, "core-site.xml");
  if (core != NULL && !hadoop_xml_load(into, core, error))
    return FALSE;
  /* It is mostly about the name nodes, and is often kept from other users. */
  g_autofree char *hdfs = find_hadoop_file(folder, "hdfs-site.xml");
  g_autoptr(GError) failure = NULL;
  if (hdfs != NULL && !hadoop_xml_load(into, hdfs, &failure))
    g_ptr_array_add(warnings, g_strdup_printf("hdfs-site.xml may set fs.permissions.umask-mode, "
                                              "but was not read whole: %s",
                                              failure->message));
  return TRUE;
}

static GPtrArray *find_hive_files(const char *folder, const char *given_file) {
  g_autofree char *given_name = given_file != NULL ? g_path_get_basename(given_file) : NULL;
  const char *stands_for =
      given_name == NULL || g_strv_contains(hive_files, given_name) ? given_name : hive_files[0];
  GPtrArray *paths = text_list_new();
  for (const char *const *name = hive_files; *name != NULL; name++) {
    char *path = text_equal(*name, stands_for) ? g_strdup(given_file) : file_in(folder, *name);
    if (path != NULL)
      g_ptr_array_add(paths, path);
  }
  return paths;
}

gboolean site_files_load(Properties *into, const char *path, GPtrArray *warnings, GError **error) {
  const gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
  g_autofree char *folder = is_folder ? g_strdup(path) : g_path_get_dirname(path);
  g_autoptr(GPtrArray) paths = find_hive_files(folder, is_folder ? NULL : path);
  if (paths->len == 0)
    return fail(error, ERROR_USAGE, "%s has no %s, %s or %s", path, hive_files[0], hive_files[1],
                hive_files[2]);
  if (!load_hadoop_files(into, folder, warnings, error))
    return FALSE;
  for (guint index = 0; index < paths->len; index++)
    if (!hadoop_xml_load(into, paths->pdata[index], error))
      return FALSE;
  return TRUE;
}
