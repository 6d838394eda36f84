/* Creating and updating a table's metadata. */
#include "updating.h"

static void test_create_renumbers(void) {
  g_autoptr(json_t) table =
      create(TABLE_METADATA,
             "{'schema':{'type':'struct','schema-id':7,'identifier-field-ids':[20],'fields':["
             "{'id':10,'name':'m','required':false,'type':{'type':'map','key-id':11,'key':"
             "{'type':'struct','fields':[{'id':13,'name':'k','required':true,'type':'INT'}]},"
             "'value-id':12,'value-required':false,'value':'decimal( 9,2 )'}},"
             "{'id':20,'name':'id','required':true,'type':'long','doc':null,'later':1}]},"
             "'partition-spec':{'spec-id':5,'fields':[{'source-id':20,'field-id':7,'name':'b',"
             "'transform':'Bucket[08]'}]},'properties':{'uuid':'x','owner':'me'},"
             "'write-order':" ORDER(20, "DESC") "}");
  expect(table, "schemas",
         "[{'type':'struct','schema-id':0,'identifier-field-ids':[2],'fields':["
         "{'id':1,'name':'m','required':false,'type':{'type':'map','key-id':3,'key':"
         "{'type':'struct','fields':[{'id':5,'name':'k','required':true,'type':'int'}]},"
         "'value-id':4,'value-required':false,'value':'decimal(9, 2)'}},"
         "{'id':2,'name':'id','required':true,'type':'long','later':1}]}]");
  expect(table, "partition-specs",
         "[{'spec-id':0,'fields':[{'source-id':2,'field-id':1000,'name':'b',"
         "'transform':'bucket[8]'}]}]");
  expect(table, "sort-orders/0/fields/0/source-id", "2");
  expect(table, "sort-orders/0/fields/0/direction", "'desc'");
  expect(table, "default-sort-order-id", "1");
  expect(table, "last-column-id", "5");
  expect(table, "location", "'/t'");
  expect(table, "properties", "{'write.parquet.compression-codec':'zstd','owner':'me'}");
}

static void test_create_refusals(void) {
  static const char *const cases[][2] = {
      {"[]", "must be an object"},
      {"{}", "'schema'"},
      {"{'schema':" SCHEMA ",'properties':{'a':1}}", "'properties'"},
      {"{'schema':" SCHEMA ",'properties':{'format-version':'4'}}", "'format-version'"},
      {"{'schema':" SCHEMA ",'properties':{'format-version':'two'}}", "'format-version'"},
      {"{'schema':" SCHEMA ",'properties':{'encryption.key-id':'k'}}", "version 3"},
      {"{'schema':" SCHEMA ",'properties':{'write.metadata.metrics.column.x':''}}", "no column"},
      {"{'schema':" SCHEMA ",'write-order':" ORDER(3, "asc") "}", "'source-id' 3"},
      {"{'schema':" STRUCT(FIELD(1, "a", "'int'") "," FIELD(1, "b", "'int'")) "}", "the id 1"},
  };
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) request = parse(cases[index][0]);
    g_assert_null(metadata_create(TABLE_METADATA, request, "/t", &occasion, &error));
    g_assert_nonnull(strstr(error->message, cases[index][1]));
  }
}

static void test_staged_create(void) {
  g_autoptr(json_t) table = NULL;
#define LAYOUT                                                                                     \
  USE_SCHEMA(STRUCT(FIELD(7, "a", "'int'"))) "," USE_SPEC("") "," USE_ORDER("{'fields':[]}")
#define LOCATE "{'action':'set-location','location':'s3://b/t/'}"
  expect_refusal(NULL, LAYOUT, ERROR_INVALID_INPUT, "'location'");
  expect_refusal(NULL, LOCATE, ERROR_INVALID_INPUT, "'current-schema-id'");
  update(&table,
         "{'action':'assign-uuid','uuid':'" OTHER_UUID "'}," UPGRADE(1) "," LAYOUT "," LOCATE);
  expect(table, "format-version", "1");
  expect(table, "table-uuid", "'" OTHER_UUID "'");
  expect(table, "schema/fields/0/id", "7");
  expect(table, "last-partition-id", "999");
  expect(table, "metadata-log", "[]");
  expect(table, "last-sequence-number", NULL);
}

static void test_refusals(void) {
  static const struct {
    ErrorCode code;
    const char *words;
    const char *updates;
  } cases[] = {
      {ERROR_INVALID_INPUT, "must be an object", "1"},
      {ERROR_INVALID_INPUT, "'fly' is not an action", "{'action':'fly'}"},
      {ERROR_INVALID_INPUT, "not an action on a table", "{'action':'add-view-version'}"},
      {ERROR_INVALID_INPUT, "cannot be changed",
       "{'action':'assign-uuid','uuid':'" OTHER_UUID "'}"},
      {ERROR_INVALID_INPUT, "cannot go back", UPGRADE(1)},
      {ERROR_INVALID_INPUT, "at most 3", UPGRADE(4)},
      {ERROR_INVALID_INPUT, "32 bits", UPGRADE(4294967299)},
      {ERROR_INVALID_INPUT, "'location'", "{'action':'set-location','location':'//'}"},
      {ERROR_INVALID_INPUT, "'updates'", SET("'a':null")},
      {ERROR_INVALID_OBJECT, "num-retries", SET("'commit.retry.num-retries':'-1'")},
      {ERROR_INVALID_OBJECT, "versions-max", SET("'write.metadata.previous-versions-max':' 1'")},
      {ERROR_INVALID_INPUT, "'text' is not a type", ADD_SCHEMA(STRUCT(FIELD(1, "a", "'text'")))},
      {ERROR_INVALID_INPUT, "not a type", ADD_SCHEMA(STRUCT(FIELD(1, "a", "'decimal(39,0)'")))},
      {ERROR_INVALID_INPUT, "not a type", ADD_SCHEMA(STRUCT(FIELD(1, "a", "'fixed[2147483648]'")))},
      {ERROR_INVALID_INPUT, "not a type", ADD_SCHEMA(STRUCT(FIELD(1, "a", "'int(1)'")))},
      {ERROR_INVALID_INPUT, "version 3", ADD_SCHEMA(STRUCT(FIELD(1, "a", LIST(2, "'variant'"))))},
      {ERROR_INVALID_INPUT, "version 3",
       ADD_SCHEMA(STRUCT(FIELD(1, "a", "'int','initial-default':1")))},
      {ERROR_INVALID_INPUT, "be required",
       UPGRADE(3) "," ADD_SCHEMA(STRUCT(FIELD(1, "a", LIST(2, "'unknown'"))))},
      {ERROR_INVALID_INPUT, "the id 1", ADD_SCHEMA(STRUCT(FIELD(1, "a", LIST(1, "'int'"))))},
      {ERROR_INVALID_OBJECT, "full name",
       ADD_SCHEMA(STRUCT(FIELD(1, "a.element", "'int'") "," FIELD(2, "a", LIST(3, "'int'"))))},
      {ERROR_INVALID_INPUT, "optional",
       ADD_SCHEMA(
           "{'type':'struct','identifier-field-ids':[1],'fields':[" FIELD(1, "a", "'int'") "]}")},
      {ERROR_INVALID_OBJECT, "added none", "{'action':'set-current-schema','schema-id':-1}"},
      {ERROR_INVALID_INPUT, "no partition spec", "{'action':'set-default-spec','spec-id':1}"},
      {ERROR_INVALID_INPUT, "in use", "{'action':'remove-schemas','schema-ids':[0]}"},
      {ERROR_INVALID_INPUT, "not a transform", ADD_SPEC(PART(1, "p", "bucket[0]"))},
      {ERROR_INVALID_INPUT, "not a transform", ADD_SPEC(PART(1, "p", "bucketed"))},
      {ERROR_INVALID_OBJECT, "of type date", ADD_SPEC(PART(2, "p", "hour"))},
      {ERROR_INVALID_INPUT, "not its source", ADD_SPEC(PART(1, "day", "identity"))},
      {ERROR_INVALID_INPUT, "of another", ADD_SPEC(PART(1, "p", "void") "," PART(2, "p", "void"))},
      {ERROR_INVALID_OBJECT, "in a list",
       USE_SCHEMA(STRUCT(FIELD(1, "a", LIST(2, "'int'")))) "," ADD_SPEC(PART(2, "p", "identity"))},
      {ERROR_INVALID_INPUT, "not its source",
       USE_SCHEMA(STRUCT(FIELD(1, "a", "'int'") "," FIELD(
           2, "l", LIST(3, STRUCT(FIELD(4, "x", "'int'")))))) "," ADD_SPEC(PART(1, "l.x",
                                                                                "identity"))},
      {ERROR_INVALID_OBJECT, "does not fit partition spec 1",
       USE_SPEC(PART(2, "p", "day")) "," USE_SCHEMA(STRUCT(""))},
      {ERROR_INVALID_OBJECT, "does not fit partition spec 1",
       ADD_SPEC(PART(2, "p", "day")) "," USE_SCHEMA(STRUCT(FIELD(2, "a", "'int'")))},
      {ERROR_INVALID_OBJECT, "sort order does not fit",
       USE_ORDER(ORDER(1, "asc")) "," USE_SCHEMA(STRUCT(""))},
      {ERROR_INVALID_INPUT, "'direction'", USE_ORDER(ORDER(1, "up"))},
      {ERROR_INVALID_OBJECT, "already", SNAPSHOT(1, 6, 1000000, "")},
      {ERROR_CONFLICT, "reached 5", SNAPSHOT(2, 5, 1000000, ",'parent-snapshot-id':1")},
      {ERROR_CONFLICT, "reached 5", SNAPSHOT(2, 4, 1000000, "")},
      {ERROR_INVALID_INPUT, "means no snapshot", SNAPSHOT(-1, 6, 1000000, "")},
      {ERROR_INVALID_INPUT, "'snapshot-id'", SNAPSHOT(2.0, 6, 1000000, "")},
      {ERROR_INVALID_INPUT, "'summary'", SNAPSHOT(2, 6, 1000000, ",'summary':{'rows':1}")},
      {ERROR_INVALID_INPUT, "'operation'", SNAPSHOT(2, 6, 1000000, ",'summary':{'operation':'x'}")},
      {ERROR_INVALID_INPUT, "'added-rows'", SNAPSHOT(2, 6, 1000000, ",'first-row-id':0")},
      {ERROR_INVALID_OBJECT, "'first-row-id'", UPGRADE(3) "," SNAPSHOT(2, 6, 1000000, "")},
      {ERROR_INVALID_INPUT, "before the last", SNAPSHOT(2, 6, 939999, "") "," MAIN(2)},
      {ERROR_INVALID_INPUT, "after the server", SNAPSHOT(2, 6, 1060001, "") "," MAIN(2)},
      {ERROR_INVALID_OBJECT, "no snapshot 9", MAIN(9)},
      {ERROR_INVALID_INPUT, "must be a branch", REF("main", 1, "tag", "")},
      {ERROR_INVALID_INPUT, "tag cannot", REF("t", 1, "tag", ",'min-snapshots-to-keep':1")},
      {ERROR_INVALID_INPUT, "positive", REF("b", 1, "branch", ",'max-ref-age-ms':0")},
      {ERROR_INVALID_INPUT, "'statistics-path'",
       "{'action':'set-statistics','statistics':{'snapshot-id':1}}"},
      {ERROR_INVALID_INPUT, "Base64",
       "{'action':'add-encryption-key','encryption-key':{'key-id':'k','encrypted-key-metadata':'YQ='}}"},
  };
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(1, 5, 1000000, "") "," MAIN(1));
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++)
    expect_refusal(table, cases[index].updates, cases[index].code, cases[index].words);
}

static void test_limits_of_readers(void) {
  g_autoptr(json_t) table = new_table(2);
  g_autofree char *key = g_strnfill(LONGEST_KEY + 1, 'k');
  g_autofree char *set = g_strdup_printf(SET("'%s':''"), key);
  g_autofree char *ref = g_strdup_printf(REF("%s", 1, "tag", ""), key);
  g_autofree char *opening = g_strnfill(200, '[');
  g_autofree char *closing = g_strnfill(200, ']');
  g_autofree char *deep = g_strdup_printf(SNAPSHOT(1, 1, 1, ",'later':%s%s"), opening, closing);
  expect_refusal(table, set, ERROR_INVALID_INPUT, "no key of over");
  expect_refusal(table, ref, ERROR_INVALID_INPUT, "'ref-name'");
  expect_refusal(table, deep, ERROR_INVALID_INPUT, "nesting");
}

static void test_default_values(void) {
  /* A type, a value, and what is stored unless it is refused. */
  static const char *const cases[][3] = {
      {"'boolean'", "false", "false"},
      {"'int'", "2147483648", NULL},
      {"'long'", "9007199254740993", "9007199254740993"},
      {"'long'", "1.0", NULL},
      {"'double'", "1", "1.0"},
      {"'float'", "3.4028235e38", "3.4028235e38"},
      {"'float'", "1e39", NULL},
      {"'decimal(9,2)'", "'-001.50'", "'-1.50'"},
      {"'decimal(9,8)'", "'0E-8'", "'0.00000000'"},
      {"'decimal(9,2)'", "'1.5'", NULL},
      {"'decimal(3,2)'", "'10.00'", NULL},
      {"'decimal(3,0)'", "'.'", NULL},
      {"'date'", "'2024-02-29'", "'2024-02-29'"},
      {"'date'", "'2023-02-29'", NULL},
      {"'time'", "'23:59'", "'23:59:00'"},
      {"'time'", "'24:00:00'", NULL},
      {"'timestamp'", "'2024-01-01T00:00:00.120000789'", "'2024-01-01T00:00:00.12'"},
      {"'timestamp'", "'2024-01-01T00:00:00Z'", NULL},
      {"'timestamptz'", "'2024-01-01T00:00:00.000Z'", "'2024-01-01T00:00:00+00:00'"},
      {"'timestamptz'", "'2024-01-01T00:00:00+01:00'", NULL},
      {"'timestamp_ns'", "'2300-01-01T00:00:00'", NULL},
      {"'uuid'", "'0F0E0D0C-0b0a-4908-8706-050403020100'", "'" UUID "'"},
      {"'fixed[2]'", "'0aff'", "'0AFF'"},
      {"'fixed[2]'", "'0a'", NULL},
      {"'binary'", "'0'", NULL},
      {"'variant'", "1", NULL},
      {LIST(2, "'int'"), "[]", NULL},
  };
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(json_t) table = new_table(3);
    g_autofree char *text = g_strdup_printf(
        ADD_SCHEMA(STRUCT(FIELD(1, "a", "%s,'write-default':%s,'initial-default':null"))),
        cases[index][0], cases[index][1]);
    if (cases[index][2] == NULL) {
      expect_refusal(table, text, ERROR_INVALID_INPUT, "Column 'a': Its 'write-default'");
      continue;
    }
    update(&table, text);
    expect(table, "schemas/1/fields/0/write-default", cases[index][2]);
    expect(table, "schemas/1/fields/0/initial-default", NULL);
  }
}

static void test_no_change(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(1, 1, 1000000, "") "," MAIN(1));
  g_autoptr(json_t) same = try_update(
      table,
      USE_SCHEMA(SCHEMA) "," USE_SPEC("") "," USE_ORDER("{'fields':[]}") "," MAIN(1) "," UPGRADE(
          2) "," SET("") ",{'action':'remove-snapshots','snapshot-ids':[5]},"
                         "{'action':'set-location','location':'/t/'},{'action':'assign-uuid','uuid':'" UUID
                         "'}",
      &occasion, NULL);
  g_assert_true(same == table);
}

static void test_partition_ids(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, USE_SPEC(PART(1, "a", "bucket[2]")));
  update(&table, USE_SPEC(PART(2, "b", "day") "," PART(1, "renamed", "bucket[2]")));
  expect(table, "partition-specs/2/fields/0/field-id", "1001");
  expect(table, "partition-specs/2/fields/1/field-id", "1000");
  update(&table, USE_SPEC(PART(1, "a", "BUCKET[2]")));
  expect(table, "default-spec-id", "1");
  expect(table, "last-partition-id", "1001");

  g_autoptr(json_t) first = new_table(1);
  expect_refusal(first, ADD_SPEC("{'source-id':1,'field-id':1001,'name':'a','transform':'void'}"),
                 ERROR_INVALID_OBJECT, "from 1000");
}

static void test_snapshots_and_their_log(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(1, 1, 999001, "") "," MAIN(1) "," SNAPSHOT(
                     9223372036854775807, 2, 999002, ",'later':[1]") "," MAIN(9223372036854775807));
  expect(table, "snapshot-log", "[{'timestamp-ms':999002,'snapshot-id':9223372036854775807}]");
  expect(table, "snapshots/1/later", "[1]");
  update(&table, MAIN(1) "," REF("t", 1, "TAG", ""));
  expect(table, "snapshot-log/1", "{'timestamp-ms':1000000,'snapshot-id':1}");
  update(&table, SNAPSHOT(3, 2, 999003, "") "," MAIN(3));

  g_autoptr(json_t) trimmed = metadata_with_referenced_snapshots(table);
  expect(trimmed, "snapshots/1/snapshot-id", "3");
  expect(table, "snapshots/2/snapshot-id", "3");

  update(&table, "{'action':'remove-snapshots','snapshot-ids':[1]}");
  expect(table, "snapshot-log", "[{'timestamp-ms':999003,'snapshot-id':3}]");
  expect(table, "refs", "{'main':{'snapshot-id':3,'type':'branch'}}");
  update(&table, "{'action':'remove-snapshot-ref','ref-name':'main'}");
  expect(table, "current-snapshot-id", "-1");
  expect(table, "snapshot-log/0/snapshot-id", "3");
}

static void test_row_ids(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, UPGRADE(3) "," SNAPSHOT(1, 1, 1, ",'first-row-id':0,'added-rows':10"));
  expect(table, "next-row-id", "10");
  expect(table, "current-snapshot-id", "null");
  expect_refusal(table, SNAPSHOT(2, 2, 1, ",'first-row-id':9,'added-rows':1"), ERROR_CONFLICT,
                 "reached 10");
  expect_refusal(table, SNAPSHOT(2, 2, 1, ",'first-row-id':10,'added-rows':9223372036854775800"),
                 ERROR_INVALID_INPUT, "not enough");
}

static void test_clock_set_back(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(1, 1, 1, "") "," SNAPSHOT(2, 2, 1060000, "") "," MAIN(2));
  update_at(&table, MAIN(1), 5);
  expect(table, "last-updated-ms", "1000000");
  expect(table, "snapshot-log/1/timestamp-ms", "1000000");
  expect_refusal(table, SNAPSHOT(3, 3, 1060001, "") "," MAIN(3), ERROR_INVALID_INPUT, "after");
}

static void test_metadata_log(void) {
  g_autoptr(json_t) table = new_table(2);
  json_object_set_new(table, "metadata-log",
                      parse("[{'timestamp-ms':1,'metadata-file':'a'},{'timestamp-ms':2,"
                            "'metadata-file':'b'},{'timestamp-ms':3,'metadata-file':'c'}]"));
  g_autoptr(json_t) base = json_incref(table);
  update(&table, SET("'write.metadata.previous-versions-max':'2'"));
  expect(table, "metadata-log",
         "[{'timestamp-ms':3,'metadata-file':'c'},"
         "{'timestamp-ms':1000000,'metadata-file':'/t/metadata/00004-a.metadata.json'}]");
  g_autoptr(GPtrArray) none = metadata_files_let_go(base, table);
  g_assert_cmpuint(none->len, ==, 0);

  g_autoptr(json_t) next = try_update(
      table, SET("'write.metadata.delete-after-commit.enabled':'TRUE'"), &occasion, NULL);
  g_autoptr(GPtrArray) files = metadata_files_let_go(table, next);
  g_assert_cmpuint(files->len, ==, 1);
  g_assert_cmpstr(g_ptr_array_index(files, 0), ==, "c");
}

#define OLD_FILE                                                                                   \
  "{'format-version':1,'location':'/t','last-updated-ms':5,'last-column-id':2,'later':{'a':1},"    \
  "'schema':" SCHEMA ",'partition-spec':[" PART(                                                   \
      1, "id", "identity") "],'current-snapshot-id':8,"                                            \
                           "'snapshots':[{'snapshot-id':8,'timestamp-ms':4,'manifests':['m']}]}"

static void test_old_file(void) {
  g_autoptr(json_t) table = parse(OLD_FILE);
  g_assert_true(metadata_complete(TABLE_METADATA, table, NULL));
  expect(table, "refs", "{'main':{'snapshot-id':8,'type':'branch'}}");
  expect(table, "partition-specs/0/fields/0/field-id", "1000");
  expect(table, "last-partition-id", "1000");
  expect(table, "sort-orders", "[{'order-id':0,'fields':[]}]");
  expect_refusal(table, SNAPSHOT(1, 1, 1, ""), ERROR_INVALID_INPUT, "no 'sequence-number'");
  update(&table, UPGRADE(2));
  expect(table, "table-uuid", "'" UUID "'");
  expect(table, "last-sequence-number", "0");
  expect(table, "schema", NULL);
  expect(table, "later", "{'a':1}");
  expect(table, "snapshots/0/manifests", "['m']");
}

static void test_damaged_files(void) {
  static const char *const cases[][2] = {
      {"{'format-version':4}", "'format-version'"},
      {"{'format-version':2}", "'table-uuid'"},
      {"{'location':null}", "'location'"},
      {"{'properties':{'secret':1}}", "'properties'"},
      {"{'schema':null}", "'current-schema-id' names none"},
      {"{'partition-spec':[{}]}", "partition field"},
      {"{'current-snapshot-id':9}", "names none of 'snapshots'"},
      {"{'refs':{'main':{'snapshot-id':9,'type':'branch'}}}", "differ"},
      {"{'refs':{'secret':1}}", "'refs'"},
      {"{'snapshots':[{'snapshot-id':8},{'snapshot-id':8}]}", "the same id"},
      {"{'snapshots':[{'snapshot-id':8,'sequence-number':1}]}", "beyond"},
      {"{'metadata-log':[{'timestamp-ms':1}]}", "'metadata-file'"},
  };
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) table = parse(OLD_FILE);
    json_object_update_new(table, parse(cases[index][0]));
    g_assert_false(metadata_complete(TABLE_METADATA, table, &error));
    expect_error(error, ERROR_DAMAGED, cases[index][1], cases[index][0]);
    g_assert_null(strstr(error->message, "secret"));
  }
  g_autoptr(json_t) table = new_table(1);
  g_autoptr(json_t) view = new_view();
  g_assert_false(metadata_complete(VIEW_METADATA, table, NULL));
  g_assert_false(metadata_complete(TABLE_METADATA, view, NULL));
}

static void test_requirements(void) {
#define ASSERT_REF(name, id)                                                                       \
  "[{'type':'assert-ref-snapshot-id','ref':'" name "','snapshot-id':" #id "}]"
#define ASSERT_ID(name, id) "[{'type':'assert-" name "','" name "':" #id "}]"
  static const struct {
    const char *requirements;
    ErrorCode code;
    const char *words;
  } cases[] = {
      {"null", 0, NULL},
      {ASSERT_REF("main", 9007199254740993), 0, NULL},
      {ASSERT_REF("other", null), 0, NULL},
      {ASSERT_ID("last-assigned-field-id", 2), 0, NULL},
      {"[{'type':'assert-table-uuid','uuid':'0F0E0D0C-0b0a-4908-8706-050403020100'}]", 0, NULL},
      {"[{'type':'assert-table-uuid','uuid':'x'}]", ERROR_CONFLICT, "UUID does not match"},
      {"[{'type':'assert-create'}]", ERROR_CONFLICT, "Requirement failed: table already exists"},
      {ASSERT_REF("main", 9007199254740992), ERROR_CONFLICT, "branch main has changed"},
      {ASSERT_REF("main", null), ERROR_CONFLICT, "branch main was created concurrently"},
      {ASSERT_REF("other", 1), ERROR_CONFLICT, "branch or tag other is missing, expected 1"},
      {ASSERT_ID("last-assigned-field-id", 1), ERROR_CONFLICT,
       "field id changed: expected id 1 != 2"},
      {ASSERT_ID("last-assigned-partition-id", 1), ERROR_CONFLICT, "partition id changed"},
      {ASSERT_ID("current-schema-id", 1), ERROR_CONFLICT, "current schema changed"},
      {ASSERT_ID("default-spec-id", 1), ERROR_CONFLICT, "default partition spec changed"},
      {ASSERT_ID("default-sort-order-id", 1), ERROR_CONFLICT, "default sort order changed"},
      {ASSERT_ID("default-spec-id", null), ERROR_INVALID_INPUT, "'default-spec-id'"},
      {"{}", ERROR_INVALID_INPUT, "must be a list"},
      {"[{'type':'assert-view-uuid','uuid':'x'}]", ERROR_INVALID_INPUT, "not a requirement"},
      {"[{'type':'assert-create'},{'type':'assert-table-uuid','uuid':'x'}]", ERROR_INVALID_INPUT,
       "cannot come with"},
  };
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(9007199254740993, 1, 1000000, "") "," MAIN(9007199254740993));
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) requirements = parse(cases[index].requirements);
    g_assert_true(requirements_check(TABLE_METADATA, table, requirements, &error) ==
                  (cases[index].words == NULL));
    if (cases[index].words != NULL)
      expect_error(error, cases[index].code, cases[index].words, cases[index].requirements);
  }
  g_autoptr(json_t) creating = parse("[{'type':'assert-create'}]");
  g_assert_true(requirements_assert_create(creating) && !requirements_assert_create(NULL));
  g_assert_true(requirements_check(TABLE_METADATA, NULL, creating, NULL));
}

static gboolean has_landed(const json_t *table, const char *text) {
  g_autoptr(json_t) updates = parse(text);
  return updates_have_landed(table, updates);
}

static void test_resends(void) {
  g_autoptr(json_t) table = new_table(2);
  update(&table, SNAPSHOT(1, 1, 1, ""));
  g_assert_true(has_landed(table, "[" SNAPSHOT(1, 1, 1, "") "," MAIN(1) "]"));
  g_assert_false(has_landed(table, "[" MAIN(1) "]"));
  g_assert_false(has_landed(table, "[" SNAPSHOT(1, 1, 1, "") "," SNAPSHOT(2, 2, 1, "") "]"));
  g_assert_false(has_landed(table, "[" SNAPSHOT(1, 1, 1, ",'manifest-list':'other'") "]"));
  g_assert_false(has_landed(NULL, "[" SNAPSHOT(1, 1, 1, "") "]"));
}

static void test_file_names(void) {
  static const struct {
    MetadataKind kind;
    const char *properties;
    const char *base;
    const char *next;
  } cases[] = {
      {TABLE_METADATA, "{}", NULL, "s3://t/metadata/00000-u.metadata.json"},
      {TABLE_METADATA, "{}", "/99999-a.metadata.json", "s3://t/metadata/100000-u.metadata.json"},
      {TABLE_METADATA, "{}", "/v7.metadata.json", "s3://t/metadata/00000-u.metadata.json"},
      {TABLE_METADATA, "{'write.metadata.path':'/m//','write.metadata.compression-codec':'GZIP'}",
       "/00041-a.metadata.json", "/m/00042-u.gz.metadata.json"},
      {VIEW_METADATA, "{}", NULL, "s3://t/metadata/00000-u.gz.metadata.json"},
      {TABLE_METADATA, "{'write.metadata.compression-codec':'zstd'}", NULL, NULL},
      {TABLE_METADATA, "{'write.metadata.path':''}", NULL, NULL},
  };
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(json_t) metadata =
        json_pack("{ssso}", "location", "s3://t/", "properties", parse(cases[index].properties));
    g_autofree char *next =
        metadata_next_location(cases[index].kind, metadata, cases[index].base, "u", NULL);
    g_assert_cmpstr(next, ==, cases[index].next);
  }
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/update/create/renumbers", test_create_renumbers);
  g_test_add_func("/update/create/refusals", test_create_refusals);
  g_test_add_func("/update/create/staged", test_staged_create);
  g_test_add_func("/update/refusals", test_refusals);
  g_test_add_func("/update/limits-of-readers", test_limits_of_readers);
  g_test_add_func("/update/default-values", test_default_values);
  g_test_add_func("/update/no-change", test_no_change);
  g_test_add_func("/update/partition-ids", test_partition_ids);
  g_test_add_func("/update/snapshots", test_snapshots_and_their_log);
  g_test_add_func("/update/row-ids", test_row_ids);
  g_test_add_func("/update/clock-set-back", test_clock_set_back);
  g_test_add_func("/update/metadata-log", test_metadata_log);
  g_test_add_func("/update/old-file", test_old_file);
  g_test_add_func("/update/damaged-files", test_damaged_files);
  g_test_add_func("/update/requirements", test_requirements);
  g_test_add_func("/update/resends", test_resends);
  g_test_add_func("/update/file-names", test_file_names);
  return g_test_run();
}
