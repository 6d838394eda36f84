/* A hive-site.xml, with its JDBC URL. Includes are forbidden, so no file is read. */
#include "base/text.h"
#include "config/site/hadoop_xml.h"
#include "config/site/hive_site.h"
#include "fuzz.h"

static void apply(const uint8_t *bytes, size_t size, Purpose purpose) {
  g_autoptr(Properties) properties = properties_new();
  g_autoptr(Settings) read = settings_new();
  g_autoptr(GPtrArray) warnings = text_list_new();
  g_autoptr(GError) error = NULL;
  const gboolean is_applied = hadoop_xml_parse(properties, (const char *)bytes, size, &error) &&
                              hive_site_apply(&(Site){read, properties, purpose, warnings}, &error);
  assert_outcome(is_applied, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  apply(bytes, size, FOR_THE_STORE);
  apply(bytes, size, FOR_SHOWING);
  return 0;
}
