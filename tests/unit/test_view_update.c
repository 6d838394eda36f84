/* Updates to a view's metadata. */
#include "updating.h"

static void test_views(void) {
  g_autoptr(json_t) view = new_view();
  expect(view, "versions/0/schema-id", "0");
  expect(view, "version-log", "[{'timestamp-ms':7,'version-id':1}]");
  expect_refusal(view, USE_VERSION(VERSION(0, SQL("trino", "1"))), ERROR_INVALID_INPUT, "lose");
  expect_refusal(view, USE_VERSION(VERSION(0, SQL("hive", "1") "," SQL("HIVE", "2"))),
                 ERROR_INVALID_INPUT, "multiple queries for dialect hive");
  expect_refusal(view, USE_VERSION(VERSION(0, "{'type':'plan'}")), ERROR_INVALID_INPUT, "'type'");
  expect_refusal(view, USE_VERSION(VERSION(1, SQL("hive", "2"))), ERROR_INVALID_INPUT, "no schema");
  expect_refusal(view, UPGRADE(2), ERROR_INVALID_INPUT, "at most 1");
  expect_refusal(view, SET("'version.history.num-entries':'0'"), ERROR_INVALID_OBJECT, "from 1");

  update(&view, ADD_SCHEMA(STRUCT("")) "," USE_VERSION(VERSION(-1, SQL("Hive", "2"))));
  expect(view, "versions/1/schema-id", "1");
  update(&view, USE_VERSION(VERSION(0, SQL("hive", "3"))));
  update(&view, ADD_SCHEMA(SCHEMA) "," USE_VERSION(VERSION(-1, SQL("hive", "1"))) "," SET(
                    "'version.history.num-entries':'2'"));
  expect(view, "current-version-id", "1");
  expect(view, "versions/1/version-id", "3");
  expect(view, "versions/2", NULL);
  expect(view, "version-log",
         "[{'timestamp-ms':7,'version-id':3},{'timestamp-ms':1000000,'version-id':1}]");
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/update/views", test_views);
  return g_test_run();
}
