#include "db/postgres/postgres_definitions.h"

#include "base/text.h"
#include "db/postgres/postgres_names.h"

/* Columns whose type differs from the one that Hive gives them elsewhere. */
static const struct {
  const char *tables;
  const char *columns;
  const char *type;
} other_types[] = {
    {"CTLGS|DBS|IDXS|PARTITIONS|ROLES|ROLE_MAP|TBLS|\\w+_PRIVS",
     "CREATE_TIME|LAST_ACCESS_TIME|ADD_TIME|RETENTION", "BIGINT"},
    {"(BUCKETING|SORT)_COLS|KEY_CONSTRAINTS|PARTITION_KEY(S|_VALS)|SKEWED_\\w+|TYPE_FIELDS",
     "\\w*INTEGER_IDX|\"ORDER\"", "BIGINT"},
    {"SDS|SCHEDULED_QUERIES", "NUM_BUCKETS|ACTIVE_EXECUTION_ID", "BIGINT"},
    {"COLUMNS_V2", "\"?COMMENT\"?", "VARCHAR(4000)"},
    {"WM_POOL", "\"?PATH\"?|SCHEDULING_POLICY", "VARCHAR(1024)"},
    {"WM_TRIGGER", "IS_IN_UNMANAGED", "SMALLINT"}};

/* Before 4.0 these are in lower case, with their columns. */
static const char lower_case_tables[] =
    "AUX_TABLE|COMPACTION_QUEUE|COMPLETED_(COMPACTIONS|TXN_COMPONENTS)|HIVE_LOCKS|"
    "MATERIALIZATION_REBUILD_LOCKS|MIN_HISTORY_(LEVEL|WRITE_ID)|NEXT_(COMPACTION_QUEUE|LOCK|TXN|WRITE)_ID|"
    "REPL_TXN_MAP|RUNTIME_STATS|TXNS|TXN_COMPONENTS|TXN_TO_WRITE_ID|WRITE_SET";

static gboolean is_one_of(const char *table, const char *pattern) {
  g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);
  return g_regex_match_simple(whole, table, 0, 0);
}

static char *table_of(const char *statement) {
  g_autoptr(GRegex) form =
      g_regex_new("^(?:CREATE TABLE|INSERT INTO|CREATE INDEX \\w+ ON) (\\w+)", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(form, statement, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

static void replace(char **statement, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autofree char *before = *statement;
  *statement = g_regex_replace(regex, before, -1, 0, replacement, 0, NULL);
}

static void change_types(char **statement, const char *table) {
  for (guint index = 0; index < G_N_ELEMENTS(other_types); index++) {
    if (!is_one_of(table, other_types[index].tables))
      continue;
    g_autofree char *column =
        g_strdup_printf("\n  (?:%s) \\K\\w+(\\(\\d+\\))?", other_types[index].columns);
    replace(statement, column, other_types[index].type);
  }
  replace(statement, "SMALLINT NOT NULL DEFAULT \\KFALSE", "0");
}

/* A key may lead to a table that is made later. Without its name it gets the one that Hive's has.
 */
static void move_foreign_keys(char **statement, const char *table, GPtrArray *keys) {
  static const char pattern[] = ",\n  CONSTRAINT \\w+ (FOREIGN KEY [^\n]*[^,\n])";
  g_autoptr(GRegex) form = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(form, *statement, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *key = g_match_info_fetch(match, 1);
    g_ptr_array_add(keys, g_strdup_printf("alter table %s add %s deferrable", table, key));
  }
  replace(statement, pattern, "");
}

static gboolean is_before_hive_4(const GPtrArray *statements) {
  for (guint index = 0; index < statements->len; index++)
    if (g_str_has_prefix(statements->pdata[index], "CREATE TABLE TXN_LOCK_TBL "))
      return FALSE;
  return TRUE;
}

static char *spell(const char *statement, gboolean is_lower_case) {
  return is_lower_case ? postgres_lower_names(statement) : postgres_spell_names(statement, NULL);
}

GPtrArray *postgres_adapt_definitions(const GPtrArray *statements) {
  GPtrArray *adapted = text_list_new();
  GPtrArray *all_keys = text_list_new();
  const gboolean is_old = is_before_hive_4(statements);
  for (guint index = 0; index < statements->len; index++) {
    g_autofree char *statement = g_strdup(statements->pdata[index]);
    g_autofree char *table = table_of(statement);
    g_autoptr(GPtrArray) keys = text_list_new();
    const gboolean is_lower_case = is_old && is_one_of(table, lower_case_tables);
    change_types(&statement, table);
    move_foreign_keys(&statement, table, keys);
    g_ptr_array_add(adapted, spell(statement, is_lower_case));
    for (guint key = 0; key < keys->len; key++)
      g_ptr_array_add(all_keys, spell(keys->pdata[key], is_lower_case));
  }
  g_ptr_array_extend_and_steal(adapted, all_keys);
  return adapted;
}
