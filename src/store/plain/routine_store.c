#include "store/plain/routine_store.h"

#include "base/error.h"
#include "base/text.h"
#include "db/write.h"
#include "hive/pattern.h"
#include "store/name_sql.h"
#include "store/sequence.h"

static const struct {
  const char *title;
  DbSequence sequence;
  const char *texts;
} kinds[] = {[ROUTINE_PROCEDURE] = {"stored procedure",
                                    {"MStoredProc", "STORED_PROCS", "SP_ID"},
                                    "NULL, FROM_OBJECT(r.SOURCE)"},
             [ROUTINE_PACKAGE] = {"package",
                                  {"MPackage", "PACKAGES", "PKG_ID"},
                                  "FROM_OBJECT(r.HEADER), FROM_OBJECT(r.BODY)"}};

static DbRows *query(Db *db, RoutineKind kind, const char *columns, const Name *name,
                     GError **error) {
  if (!db_has_table(db, kinds[kind].sequence.table))
    return db_rows_new(1);
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "SELECT r.NAME, %s FROM %s r JOIN DBS ON DBS.DB_ID = r.DB_ID WHERE ", columns,
                kinds[kind].sequence.table);
  if (name->database != NULL)
    sql_match_database(sql, db, name);
  else
    sql_match_catalog(sql, db, name->catalog);
  if (name->object != NULL)
    sql_add(sql, " AND FOLDED(r.NAME) = FOLDED(?)", name->object);
  return sql_query(sql, db, error);
}

DbRows *routine_store_get(Db *db, RoutineKind kind, const Name *name, Routine *routine,
                          GError **error) {
  g_autofree char *columns = g_strconcat("r.OWNER_NAME, ", kinds[kind].texts, NULL);
  g_autoptr(DbRows) rows = query(db, kind, columns, name, error);
  if (rows == NULL)
    return NULL;
  if (!db_next(rows))
    return fail_null(error, ERROR_NO_SUCH_OBJECT, "The %s %s does not exist", kinds[kind].title,
                     name->text);
  *routine = (Routine){db_text(rows, 0), db_text(rows, 1), db_text(rows, 2), db_text(rows, 3)};
  return g_steal_pointer(&rows);
}

GPtrArray *routine_store_names(Db *db, RoutineKind kind, const Name *place, GError **error) {
  return pattern_select(NULL, db_take_texts(query(db, kind, "r.DB_ID", place, error)), error);
}

gboolean routine_store_insert(Db *db, RoutineKind kind, gint64 database_id, const Routine *routine,
                              gint32 now, GError **error) {
  gint64 id = 0;
  if (!db_has_table(db, kinds[kind].sequence.table))
    return fail(error, ERROR_META, "A %s needs a metastore in Hive 4's layout", kinds[kind].title);
  if (!db_take_new_ids(db, &kinds[kind].sequence, 1, &id, error))
    return FALSE;
  const char *owner = text_or(routine->owner, "");
  const char *body = text_or(routine->body, "");
  if (kind == ROUTINE_PROCEDURE)
    return db_insert(db, error, "STORED_PROCS",
                     "SP_ID, CREATE_TIME, DB_ID, NAME, OWNER_NAME, SOURCE", id, now, database_id,
                     routine->name, owner, body);
  return db_insert(db, error, "PACKAGES",
                   "PKG_ID, CREATE_TIME, DB_ID, NAME, OWNER_NAME, HEADER, BODY", id, now,
                   database_id, routine->name, owner, text_or(routine->header, ""), body);
}

gboolean routine_store_delete(Db *db, RoutineKind kind, gint64 database_id, const char *name,
                              GError **error) {
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add_names(sql, "DELETE FROM %s", kinds[kind].sequence.table);
  sql_add(sql, " WHERE DB_ID = ? AND FOLDED(NAME) = FOLDED(?)", database_id, name);
  return !db_has_table(db, kinds[kind].sequence.table) || sql_execute(sql, db, error);
}
