#include "store/sequence.h"

#include "base/error.h"
#include "db/sql.h"

#define MODEL_PACKAGE "org.apache.hadoop.hive.metastore.model."

/* An Iceberg commit may take ids of these, and must not pay for checking them. */
static const char *const commit_models[] = {"MColumnDescriptor", "MNotificationLog", "MSerDeInfo",
                                            "MStorageDescriptor", NULL};

static gboolean find_first_unused(Db *db, const DbSequence *sequence, gint64 *id, GError **error) {
  g_autoptr(Sql) highest = sql_new(NULL);
  sql_add_names(highest, "SELECT COALESCE(MAX(%s), 0) + 1 FROM %s", sequence->column,
                sequence->table);
  return db_take_integer(sql_query(highest, db, error), id);
}

static gboolean skip_used(Db *db, const DbSequence *sequence, guint count, gint64 *first,
                          GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "SELECT COUNT(*) FROM %s WHERE %s", sequence->table, sequence->column);
  sql_add(sql, " BETWEEN ? AND ?", *first, *first + count - 1);
  gint64 used = 0;
  return db_take_integer(sql_query(sql, db, error), &used) &&
         (used == 0 || find_first_unused(db, sequence, first, error));
}

/* A new row starts above every id in use. Two servers that add it at once collide, and one retries.
 */
static gboolean start_sequence(Db *db, const DbSequence *sequence, const char *name, guint count,
                               gint64 *first, GError **error) {
  return find_first_unused(db, sequence, first, error) &&
         db_execute(db, error, "INSERT INTO SEQUENCE_TABLE (SEQUENCE_NAME, NEXT_VAL) VALUES (?, ?)",
                    name, *first + count);
}

/* A backup that was not taken at one instant may have rows beyond its SEQUENCE_TABLE. */
static gboolean is_doubted(Db *db, const DbIdOrder *order) {
  return db_pool_is_embedded(db_pool(db)) ||
         db_id_blocks_were_forgotten(db_pool_id_blocks(db_pool(db)), order->name);
}

/* `held` has the sequence's row, if there is one. */
static gboolean advance(Db *db, DbIdOrder *order, DbRows *held, GError **error) {
  g_autofree char *name = g_strconcat(MODEL_PACKAGE, order->name, NULL);
  order->first = db_next(held) ? db_integer(held, 0) : 0;
  if (order->first == 0)
    return start_sequence(db, order->series, name, order->count, &order->first, error);
  if (is_doubted(db, order) && !skip_used(db, order->series, order->count, &order->first, error))
    return FALSE;
  return db_execute(db, error, "UPDATE SEQUENCE_TABLE SET NEXT_VAL = ? WHERE SEQUENCE_NAME = ?",
                    order->first + order->count, name);
}

static int compare_orders(const void *left, const void *right) {
  return strcmp(((const DbIdOrder *)left)->name, ((const DbIdOrder *)right)->name);
}

/* The rows are held in one order, so that two nodes cannot deadlock over them. */
static gboolean reserve(Db *db, DbIdOrder *orders, guint count, GError **error) {
  g_autoptr(GPtrArray) conditions = sql_list_new();
  g_autofree DbHold *holds = g_new(DbHold, count);
  qsort(orders, count, sizeof *orders, compare_orders);
  for (guint index = 0; index < count; index++) {
    g_autofree char *name = g_strconcat(MODEL_PACKAGE, orders[index].name, NULL);
    Sql *named = sql_new(NULL);
    sql_add(named, "SEQUENCE_NAME = ?", sql_keep(named, name));
    g_ptr_array_add(conditions, named);
    holds[index] = (DbHold){.table = "SEQUENCE_TABLE", .columns = "NEXT_VAL", .condition = named};
  }
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)db_rows_free);
  gboolean done = db_hold_all(db, holds, count, held, error);
  for (guint index = 0; done && index < count; index++)
    done = advance(db, &orders[index], held->pdata[index], error);
  return done;
}

/* In a transaction of its own, so that the rows are held briefly and a rollback frees no id. */
static gboolean reserve_apart(gconstpointer db, DbIdOrder *orders, guint count, GError **error) {
  g_autoptr(Db) own = db_new_as_patient_as((Db *)db);
  if (!db_begin_beside(own, error))
    return FALSE;
  if (!reserve(own, orders, count, error))
    return FALSE;
  return db_commit(own, error) || error_recast(error, ERROR_OUTCOME_UNKNOWN, ERROR_RETRY);
}

/* Returns how many rows must match: one, or none if no ids are reserved. */
static gint64 match_reserved(Sql *sql, const char *model, gint64 end) {
  g_autofree char *name = g_strconcat(MODEL_PACKAGE, model, NULL);
  sql_add(sql, "(SEQUENCE_NAME = ? AND NEXT_VAL >= ?)", sql_keep(sql, name),
          end > 0 ? end : G_MAXINT64);
  return end > 0;
}

/* A restore takes SEQUENCE_TABLE back, and then another server would be given the ids that this one
 * holds. This write does nothing unless that has happened. Then it repeats a key, so the blocks are
 * forgotten and the call runs again. Being a write, it travels with the others. */
static gboolean check_still_reserved(Db *db, const char *model, gint64 end, GError **error) {
  DbIdBlocks *blocks = db_pool_id_blocks(db_pool(db));
  g_autoptr(Sql) sql =
      sql_new("INSERT INTO ICELATCH_PARTS (PART) SELECT 0 FROM SEQUENCE_TABLE WHERE ");
  gint64 expected = match_reserved(sql, model, MAX(end, db_id_blocks_end(blocks, model)));
  for (const char *const *other = commit_models; *other != NULL; other++) {
    sql_add(sql, " OR ");
    expected += match_reserved(sql, *other, db_id_blocks_end(blocks, *other));
  }
  sql_add(sql, " HAVING COUNT(*) < ?", expected);
  return db_execute_values(db, sql->text->str, sql_values(sql), NULL, error);
}

/* Where there is one writer at a time, a second transaction would wait for the caller's. So it
 * would behind a pooler that has no backend left. */
static gboolean can_reserve_apart(Db *db) {
  return !db_pool_is_embedded(db_pool(db)) && !db_is_crowded(db);
}

static DbReserver reserver_for(Db *db) {
  return (DbReserver){reserve_apart, db, !db_is_impatient(db)};
}

gboolean db_expect_ids(Db *db, const DbIdNeed *needs, guint count, GError **error) {
  g_autofree DbIdOrder *orders = g_new(DbIdOrder, count);
  for (guint index = 0; index < count; index++)
    orders[index] =
        (DbIdOrder){needs[index].sequence->model, needs[index].sequence, needs[index].count, 0};
  const DbReserver reserver = reserver_for(db);
  if (!can_reserve_apart(db) ||
      db_id_blocks_stock_up(db_pool_id_blocks(db_pool(db)), orders, count, &reserver, error))
    return TRUE;
  db_turn_back_if_impatient(db);
  return FALSE;
}

static gboolean take_reserved(Db *db, DbIdOrder *order, GError **error) {
  const DbReserver reserver = reserver_for(db);
  if (!db_id_blocks_take(db_pool_id_blocks(db_pool(db)), order, &reserver, error)) {
    db_turn_back_if_impatient(db);
    return FALSE;
  }
  return g_strv_contains(commit_models, order->name) ||
         check_still_reserved(db, order->name, order->first + order->count, error);
}

gboolean db_take_new_ids(Db *db, const DbSequence *sequence, guint count, gint64 *first,
                         GError **error) {
  DbIdOrder order = {sequence->model, sequence, count, 0};
  const gboolean done = count == 0 || (can_reserve_apart(db) ? take_reserved(db, &order, error)
                                                             : reserve(db, &order, 1, error));
  *first = order.first;
  return done;
}
