#include "store/schema/schema.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "db/definitions.h"
#include "store/schema/blueprint.h"

static const char *const essential_tables[] = {
    "DBS",        "TBLS",         "TABLE_PARAMS",   "SDS",    "SERDES", "COLUMNS_V2",
    "HIVE_LOCKS", "NEXT_LOCK_ID", "SEQUENCE_TABLE", "VERSION"};

/* Those of the first release. A node can do without the ones that were added since. */
static const char *const first_tables[] = {"ICELATCH_COMMIT_LOCKS",
                                           "ICELATCH_ENDED_LOCKS",
                                           "ICELATCH_HISTORY",
                                           "ICELATCH_REFUSALS",
                                           "ICELATCH_PARTS",
                                           "ICELATCH_FORMAT",
                                           NULL};

gboolean schema_is_written(const char *table) {
  return g_regex_match_simple(
      "^(ICELATCH_.*|CTLGS|DBS|TBLS|PARTITIONS|PARTITION_KEY(S|_VALS)|SDS|CDS|SERDES|COLUMNS_V2|"
      "(DATABASE|TABLE|PARTITION|SD|SERDE)_PARAMS|(BUCKETING|SORT)_COLS|SKEWED_.*|FUNCS|FUNC_RU|"
      "(TAB|PART)_COL_STATS|(GLOBAL|DB|TBL|PART|TBL_COL|PART_COL)_PRIVS|ROLES|ROLE_MAP|KEY_CONSTRAINTS|"
      "STORED_PROCS|PACKAGES|PARTITION_EVENTS|MV_.*|NOTIFICATION_(LOG|SEQUENCE)|HIVE_LOCKS|NEXT_LOCK_ID|SEQUENCE_TABLE)$",
      table, 0, 0);
}

gboolean schema_is_known_layout(const char *layout) {
  return g_strv_contains(blueprint_layouts, layout);
}

gboolean schema_has_hive_tables(DbPool *pool) {
  return db_layout_has_table(db_pool_layout(pool), "DBS");
}

static GPtrArray *missing_own_tables(const DbLayout *layout) {
  g_autoptr(Blueprint) own = blueprint_of_icelatch();
  return blueprint_missing_from(own, layout);
}

/* The statements that give icelatch's tables, where they exist, the columns that they lack. */
static GPtrArray *missing_columns(const DbLayout *layout) {
  GPtrArray *additions = text_list_new();
  g_autoptr(Blueprint) own = blueprint_of_icelatch();
  for (guint index = 0; index < own->len; index++) {
    const TablePlan *table = own->pdata[index];
    for (guint place = 0; db_layout_has_table(layout, table->name) && place < table->parts->len;
         place++) {
      const char *part = table->parts->pdata[place];
      g_autofree char *column = table_plan_column_of(part);
      g_autofree char *name = g_strjoin(".", table->name, column, NULL);
      if (column != NULL && db_layout_column(layout, name) == NULL)
        g_ptr_array_add(additions,
                        g_strdup_printf("ALTER TABLE %s ADD COLUMN %s", table->name, part));
    }
  }
  return additions;
}

/* Another node may be adding the same, so only what is still missing afterwards has failed. */
static void add_missing_columns(DbPool *pool, const DbLayout *found) {
  g_autoptr(GPtrArray) additions = missing_columns(found);
  for (guint index = 0; index < additions->len; index++) {
    g_autoptr(GError) failure = NULL;
    if (db_alter(pool, additions->pdata[index], &failure))
      continue;
    g_autoptr(DbLayout) present = db_pool_read_layout(pool, NULL);
    g_autoptr(GPtrArray) left = missing_columns(present != NULL ? present : found);
    if (text_list_contains(left, additions->pdata[index])) {
      log_warning("cannot add columns to the ICELATCH_ tables, which takes the ALTER privilege "
                  "once, and no backup or other long transaction on them: %s. Until a node starts "
                  "that can, the history omits writers' query ids",
                  failure->message);
      return;
    }
  }
}

gboolean schema_read_format(Db *db, const DbLayout *found, gint64 *format, GError **error) {
  *format = 0;
  if (db_layout_has_table(found, "ICELATCH_FORMAT") &&
      !db_take_integer(db_query(db, error, "SELECT MAX(VERSION) FROM ICELATCH_FORMAT"), format))
    return FALSE;
  if (*format == SCHEMA_UNFINISHED)
    return fail(
        error, ERROR_STORE,
        "%s is unfinished: a `store copy` or `schema init` is filling it, or was cut off and "
        "must be run again",
        db_pool_description(db_pool(db)));
  return *format <= SCHEMA_FORMAT ||
         fail(
             error, ERROR_STORE,
             "the ICELATCH_ tables have format %d, but this icelatch knows only up to %d; upgrade it",
             (int)*format, SCHEMA_FORMAT);
}

/* Another node may be doing the same, or may have died halfway, so what exists is passed over. */
static gboolean create_own_tables(DbPool *pool, GError **error) {
  g_autoptr(Blueprint) own = blueprint_of_icelatch();
  g_autoptr(GPtrArray) definitions = text_list_new();
  for (guint index = 0; index < own->len; index++) {
    const TablePlan *table = own->pdata[index];
    table_plan_add_definitions(table, definitions);
    g_ptr_array_extend_and_steal(definitions, text_list_copy(table->first_rows));
  }
  g_ptr_array_add(definitions,
                  g_strdup_printf("INSERT INTO ICELATCH_FORMAT VALUES (%d)", SCHEMA_FORMAT));
  g_autoptr(GError) failure = NULL;
  return db_define_missing(pool, definitions, &failure) ||
         fail(error, ERROR_STORE,
              "cannot add the ICELATCH_ tables, which takes the CREATE privilege once: %s",
              failure->message);
}

static gboolean fail_missing(DbPool *pool, const char *table, GError **error) {
  return fail(error, ERROR_STORE,
              "%s is not a whole metastore: the table %s is missing, or hidden from this user",
              db_pool_description(pool), table);
}

static gboolean check_essential_tables(DbPool *pool, const DbLayout *found, GError **error) {
  for (guint index = 0; index < G_N_ELEMENTS(essential_tables); index++)
    if (!db_layout_has_table(found, essential_tables[index]))
      return fail_missing(pool, essential_tables[index], error);
  return TRUE;
}

gboolean schema_check_still_whole(DbPool *pool, const DbLayout *found, GError **error) {
  if (!check_essential_tables(pool, found, error))
    return FALSE;
  /* A backup may be of another version, so only that version's tables count. */
  g_autoptr(Blueprint) tables = blueprint_of_hive(blueprint_layout_for(found));
  g_autoptr(GPtrArray) missing = blueprint_missing_from(tables, found);
  for (guint index = 0; index < missing->len; index++) {
    const char *table = missing->pdata[index];
    if (schema_is_written(table) && db_layout_has_table(db_pool_layout(pool), table))
      return fail_missing(pool, table, error);
  }
  return TRUE;
}

gboolean schema_has_lost_own_tables(DbPool *pool, const DbLayout *found) {
  g_autoptr(GPtrArray) missing = missing_own_tables(found);
  for (guint index = 0; index < missing->len; index++)
    if (db_layout_has_table(db_pool_layout(pool), missing->pdata[index]))
      return TRUE;
  return FALSE;
}

static gboolean check_content(DbPool *pool, GError **error) {
  g_autoptr(DbRows) faults = db_pool_read_faults(pool, error);
  return faults != NULL &&
         (!db_next(faults) || fail(error, ERROR_STORE, "%s cannot be served: %s",
                                   db_pool_description(pool), db_text(faults, 0)));
}

gboolean schema_check(DbPool *pool, gint64 *format, GError **error) {
  g_autoptr(Db) db = db_new(pool);
  if (!schema_read_format(db, db_pool_layout(pool), format, error))
    return FALSE;
  if (!schema_has_hive_tables(pool))
    return fail(error, ERROR_STORE,
                "%s has no metastore tables; create them with `icelatch schema init --store URL`%s",
                db_pool_description(pool), db_pool_hint_for_no_tables(pool));
  return check_essential_tables(pool, db_pool_layout(pool), error) && check_content(pool, error);
}

static gboolean lacks_only_optional_tables(const DbLayout *found) {
  g_autoptr(GPtrArray) missing = missing_own_tables(found);
  for (guint index = 0; index < missing->len; index++)
    if (g_strv_contains(first_tables, missing->pdata[index]))
      return FALSE;
  return TRUE;
}

gboolean schema_add_own_tables(DbPool *pool, const DbLayout *found, gint64 format, GError **error) {
  add_missing_columns(pool, found);
  if (format != SCHEMA_FORMAT || !lacks_only_optional_tables(found))
    return create_own_tables(pool, error);
  /* A store that was served before must still be, even if the CREATE privilege has been taken back.
   */
  g_autoptr(GError) failure = NULL;
  g_autoptr(GPtrArray) missing = missing_own_tables(found);
  if (missing->len > 0 && !create_own_tables(pool, &failure))
    log_warning(
        "%s. Until a node starts with it, %sthere may be no audit, undrop or protection, catalogs may take no parameters, and the REST door ignores Idempotency-Key",
        failure->message,
        db_layout_has_table(found, "ICELATCH_FILE_CLAIMS")
            ? ""
            : "file work that a node leaves unfinished needs a hand, a create does not wait "
              "for a deletion, ");
  return TRUE;
}

gboolean schema_prepare(DbPool *pool, GError **error) {
  gint64 format = 0;
  if (!schema_check(pool, &format, error))
    return FALSE;
  g_autoptr(GPtrArray) missing = missing_own_tables(db_pool_layout(pool));
  g_autoptr(GPtrArray) additions = missing_columns(db_pool_layout(pool));
  if (format == SCHEMA_FORMAT && missing->len == 0 && additions->len == 0)
    return TRUE;
  return schema_add_own_tables(pool, db_pool_layout(pool), format, error) &&
         db_pool_refresh_layout(pool, error);
}
