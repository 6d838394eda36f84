#include "store/lock/lock_ids.h"

#include "db/sql.h"

enum { FAR = 1000 * 1000 };

static gboolean start_counter(Db *db, GError **error) {
  return db_execute(db, error,
                    "INSERT INTO NEXT_LOCK_ID (NL_NEXT)"
                    " SELECT COALESCE(MAX(HL_LOCK_EXT_ID), 0) + 1 FROM HIVE_LOCKS");
}

/* Running Hive's installer twice leaves two rows. All get the highest value. */
static gboolean level_counters(Db *db, GError **error) {
  gint64 highest = 0;
  return db_take_integer(db_query(db, error, "SELECT MAX(NL_NEXT) FROM NEXT_LOCK_ID"), &highest) &&
         db_execute(db, error, "UPDATE NEXT_LOCK_ID SET NL_NEXT = ?", highest);
}

static gboolean advance_counter(Db *db, GError **error) {
  guint64 counters = 0;
  if (!db_execute_counting(db, &counters, error, "UPDATE NEXT_LOCK_ID SET NL_NEXT = NL_NEXT + 1"))
    return FALSE;
  if (counters == 0)
    return start_counter(db, error) && advance_counter(db, error);
  return counters == 1 || level_counters(db, error);
}

static DbRows *advance_and_read(Db *db, const LockRows *locks, guint count, GError **error) {
  g_autoptr(Sql) sql = sql_new(
      "SELECT NL_NEXT, NOW_MS(), TRUTH_NUMBER(EXISTS (SELECT 1 FROM HIVE_LOCKS WHERE 1 = 1");
  lock_store_narrow_to_rivals(sql, db, locks);
  sql_add(sql, ")) FROM NEXT_LOCK_ID");
  if (!db_execute(db, error, "UPDATE NEXT_LOCK_ID SET NL_NEXT = NL_NEXT + ?", count))
    return NULL;
  return db_query_few(db, sql->text->str, sql_values(sql), error);
}

/* Every lock request waits for the counter. So one round trip moves it, reads it and, in the usual
 * case that there are no rivals, shows that the queue is empty. Should another node add the missing
 * row between the two statements, the key of HIVE_LOCKS refuses the id that both then have. */
gboolean lock_ids_take(Db *db, LockRows *locks, guint count, gint64 *first, gboolean *has_rivals,
                       GError **error) {
  enum { NEXT_ID, CLOCK, HAS_RIVALS };
  g_autoptr(DbRows) rows = advance_and_read(db, locks, count, error);
  if (rows == NULL)
    return FALSE;
  if (db_rows_count(rows) == 0)
    return start_counter(db, error) && lock_ids_take(db, locks, count, first, has_rivals, error);
  *first = G_MININT64;
  while (db_next(rows))
    *first = MAX(*first, db_integer(rows, NEXT_ID) - count);
  *has_rivals = db_integer(rows, HAS_RIVALS) != 0;
  locks->now = db_integer(rows, CLOCK);
  return db_rows_count(rows) == 1 || level_counters(db, error);
}

gboolean lock_ids_choose_far(Db *db, gint64 *id, gint64 *now, GError **error) {
  enum { NEXT_ID, HIGHEST_ID, CLOCK };
  g_autoptr(DbRows) rows = db_query(db, error,
                                    "SELECT (SELECT MAX(NL_NEXT) FROM NEXT_LOCK_ID),"
                                    " (SELECT MAX(HL_LOCK_EXT_ID) FROM HIVE_LOCKS), NOW_MS()");
  if (rows == NULL || !db_next(rows))
    return FALSE;
  *id = (MAX(db_integer(rows, NEXT_ID), db_integer(rows, HIGHEST_ID)) / FAR + 2) * FAR;
  *now = db_integer(rows, CLOCK);
  return TRUE;
}

gboolean lock_ids_skip_past(Db *db, gint64 id, gboolean *is_in_time, GError **error) {
  gint64 next = 0;
  if (!advance_counter(db, error) ||
      !db_take_integer(db_query(db, error, "SELECT NL_NEXT FROM NEXT_LOCK_ID"), &next))
    return FALSE;
  *is_in_time = next - 1 <= id;
  return !*is_in_time || db_execute(db, error, "UPDATE NEXT_LOCK_ID SET NL_NEXT = ?", id + 1);
}
