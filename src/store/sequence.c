#include "store/sequence.h"

#include "base/error.h"
#include "db/sql.h"

#define MODEL_PACKAGE "org.apache.hadoop.hive.metastore.model."

/* An Iceberg commit may take ids of these, and must not pay for checking them. */
static const char *const commit_models[] = {"MColumnDescriptor", "MNotificationLog", "MSerDeInfo",
                                            "MStorageDescriptor", NULL};

typedef struct {
  Db *db;
  const DbSequence *sequence;
  /* A backup that was not taken at one instant may have rows beyond its SEQUENCE_TABLE. */
  gboolean is_doubted;
} Reservation;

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

static gboolean reserve(Db *db, const Reservation *reservation, guint count, gint64 *first,
                        GError **error) {
  g_autofree char *name = g_strconcat(MODEL_PACKAGE, reservation->sequence->model, NULL);
  g_autoptr(Sql) named = sql_new(NULL);
  sql_add(named, "SEQUENCE_NAME = ?", name);
  const DbHold row = {.table = "SEQUENCE_TABLE", .columns = "NEXT_VAL", .condition = named};
  if (!db_take_integer(db_hold(db, &row, error), first))
    return FALSE;
  if (*first == 0)
    return start_sequence(db, reservation->sequence, name, count, first, error);
  if (reservation->is_doubted && !skip_used(db, reservation->sequence, count, first, error))
    return FALSE;
  return db_execute(db, error, "UPDATE SEQUENCE_TABLE SET NEXT_VAL = ? WHERE SEQUENCE_NAME = ?",
                    *first + count, name);
}

/* In a transaction of its own, so that the row is held briefly and a rollback frees no id. */
static gboolean reserve_apart(gconstpointer data, guint count, gint64 *first, GError **error) {
  const Reservation *reservation = data;
  g_autoptr(Db) own = db_new_as_patient_as(reservation->db);
  if (!db_begin_beside(own, error))
    return FALSE;
  if (!reserve(own, reservation, count, first, error))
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

gboolean db_take_new_ids(Db *db, const DbSequence *sequence, guint count, gint64 *first,
                         GError **error) {
  *first = 0;
  if (count == 0)
    return TRUE;
  DbIdBlocks *blocks = db_pool_id_blocks(db_pool(db));
  const gboolean is_embedded = db_pool_is_embedded(db_pool(db));
  const Reservation reservation = {
      db, sequence, is_embedded || db_id_blocks_were_forgotten(blocks, sequence->model)};
  /* Where there is one writer at a time, a second transaction would wait for the caller's. So
   * it would behind a pooler that has no backend left. */
  if (is_embedded || db_is_crowded(db))
    return reserve(db, &reservation, count, first, error);
  const DbReserver reserver = {reserve_apart, &reservation, !db_is_impatient(db)};
  if (!db_id_blocks_take(blocks, sequence->model, count, &reserver, first, error)) {
    db_turn_back_if_impatient(db);
    return FALSE;
  }
  return g_strv_contains(commit_models, sequence->model) ||
         check_still_reserved(db, sequence->model, *first + count, error);
}
