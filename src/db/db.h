/* One thread's use of the store.
 *
 * It takes a connection from the pool at its first statement and keeps it until db_release, which
 * also rolls back. So a function that fails inside a transaction only has to return.
 *
 * SQL is written once, with ? for every value, in the words that dialect.h lists. A write outside a
 * transaction must be safe to repeat.
 *
 * Inside a transaction, a write whose count nobody asks for may be queued, with a copy of its
 * values. The queue is sent in order with the next query, before any other statement or COMMIT,
 * when it is full, or by db_flush. Only then does the write take its locks, and its error comes
 * from the call that sent it. Every later call gives that error again, until db_release. */
#pragma once

#include "db/pool.h"
#include "db/statement.h"
#include "db/turn.h"
#include "db/write_queue.h"

typedef struct Db Db;

Db *db_new(DbPool *pool);
void db_free(Db *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_free)

/* For an attempt that can be run again. It keeps to the shares of the pool (shares.h). While the
 * share of writes is stuck, it writes without one: then it waits for no row, but fails with
 * ERROR_RETRY, and db_was_turned_back says so. */
Db *db_new_in_turn(DbPool *pool, DbTurn turn);
gboolean db_was_turned_back(const Db *self);
gboolean db_is_impatient(const Db *self);
/* For when something that the attempt needs has failed, and waiting might have helped. */
void db_turn_back_if_impatient(Db *self);

/* For a thread that already holds a connection, and must commit something apart from it. */
Db *db_new_beside(Db *other);
/* The same, but it waits for rows only if the other may. */
Db *db_new_as_patient_as(Db *other);
/* For one of a few threads that must be answered though the pool is full. */
Db *db_new_urgent(DbPool *pool);
/* It has one connection to the end, which is then closed. So what it sets there lasts, and reaches
 * no other work. */
Db *db_new_with_session(DbPool *pool);

/* Rolls back, and gives the connection back. The next statement takes one again. */
void db_release(Db *self);
/* The same, and closes the pool's idle connections with it. */
void db_discard_connection(Db *self);

/* Before a long wait inside a transaction: its connection stops counting against the pool's size,
 * and so it may wait for rows too. */
void db_step_aside(Db *self);

DbPool *db_pool(const Db *self);
gboolean db_has_table(const Db *self, const char *table);
/* If so, it can select a ROW(...) too. The second gives its columns as texts, at their row. */
gboolean db_has_lateral_joins(const Db *self);
DbRows *db_unpack_row(const Db *self, const char *text);
/* Takes TABLE.COLUMN. NULL if this layout lacks it. */
const DbColumn *db_column(const Db *self, const char *name);

/* A value to compare with a column: `text`, or NULL, which equals nothing, if the column lacks its
 * characters. MySQL would fail the whole statement instead. */
const char *db_comparable(const Db *self, const char *column, const char *text);

gboolean db_begin(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same, for a thread that is in another transaction. A pooler may have lent all its backends to
 * such threads: then this fails soon, with ERROR_RETRY, and db_is_crowded holds for a while. */
gboolean db_begin_beside(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Whether this transaction must do without a second. Once true, it is so until the next begins. */
gboolean db_is_crowded(Db *self);
/* For reading with several statements from one state of the database. db_release ends it. */
gboolean db_begin_snapshot(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Sends the queued writes. Call it before work that a rollback cannot undo. */
gboolean db_flush(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Releases the connection, whether it succeeds or not. */
gboolean db_commit(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean db_in_transaction(const Db *self);
/* Since its transaction began. */
gboolean db_has_written(const Db *self);

DbRows *db_query_values(Db *self, const char *sql, DbValues values,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For the rows of one object. They may be fetched all at once, before the meter knows of them. */
DbRows *db_query_few(Db *self, const char *sql, DbValues values,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef enum { DB_ANY_ROWS, DB_FEW_ROWS } DbResultSize;

/* Says that this query will soon be made, so that it can go behind the next query or hold, in its
 * round trip. It is only a hint: the answer is thrown away at any later write, hold or end of a
 * transaction, and the query is then sent when it is made. */
void db_foresee(Db *self, const Sql *sql, DbResultSize size);

/* For a result of any size. The drain must not use this Db. */
gboolean db_query_in_pieces(Db *self, const char *sql, DbDrain drain,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* `matched` may be NULL. */
gboolean db_execute_values(Db *self, const char *sql, DbValues values, guint64 *matched,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

#define db_query(self, error, sql, ...) db_query_values(self, sql, DB_VALUES(__VA_ARGS__), error)
#define db_execute(self, error, sql, ...)                                                          \
  db_execute_values(self, sql, DB_VALUES(__VA_ARGS__), NULL, error)
#define db_execute_counting(self, matched, error, sql, ...)                                        \
  db_execute_values(self, sql, DB_VALUES(__VA_ARGS__), matched, error)

/* After a statement has failed: whether a unique key refused it, and not a queued write before it.
 */
gboolean db_failed_on_duplicate(const Db *self);

gboolean db_has_queued_writes(const Db *self);
/* Gives the write that was just queued a way to say why a unique key refuses it. */
void db_explain_last_write(Db *self, WriteRerun rerun);

/* For a statement that the driver gave, in the database's own words. */
gboolean db_execute_native(Db *self, const char *sql, GError **error) G_GNUC_WARN_UNUSED_RESULT;
DbRows *db_query_native(Db *self, const char *sql, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Waits for the rows, holds them until the transaction ends, and gives their `columns`. A row with
 * children may come more than once. */
DbRows *db_hold(Db *self, const DbHold *hold, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same for several, in their order and in one round trip. Each one's DbRows joins `results`. */
gboolean db_hold_all(Db *self, const DbHold *holds, guint count, GPtrArray *results,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The same where nothing is read, so that it can be queued with the writes. */
gboolean db_hold_unread(Db *self, const DbHold *hold, GError **error) G_GNUC_WARN_UNUSED_RESULT;

gboolean db_is_answering(Db *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether the user lacks a privilege for the statement, which is prepared but not run. */
gboolean db_is_forbidden(Db *self, const char *sql);
