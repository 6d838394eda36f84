#include "db/connection.h"

#include "base/counters.h"

/* Each kept statement takes memory here and in the database, and the database caps their number. */
enum { MOST_STATEMENTS_KEPT = 200, LONGEST_STATEMENT_KEPT = 8192 };

/* Blocks come in many more shapes, and are kept apart so that they never push a statement out. */
enum { MOST_BLOCKS_KEPT = 48 };

DbConnection *db_connection_open(const DbDriver *driver, const DbAddress *address, GError **error) {
  DbConnection *self = driver->connect(address, error);
  if (self == NULL)
    return NULL;
  self->driver = driver;
  self->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, driver->finalize);
  self->blocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, driver->finalize);
  return self;
}

void db_connection_close(DbConnection *self) {
  g_hash_table_unref(self->statements);
  g_hash_table_unref(self->blocks);
  self->driver->disconnect(self);
}

gpointer db_connection_prepare(DbConnection *self, const char *sql, GError **error) {
  const DbDialect *dialect = self->driver->dialect;
  g_autofree char *native = db_dialect_rewrite(sql, dialect->statement_words, self->layout);
  g_autofree char *spelled =
      dialect->spell_names != NULL ? dialect->spell_names(native, self->layout) : NULL;
  return self->driver->prepare(self, spelled != NULL ? spelled : native, error);
}

typedef struct {
  GHashTable *prepared;
  guint most;
  gsize longest;
} Cache;

static void keep(DbConnection *self, Cache cache, const char *sql, gpointer statement) {
  if (strlen(sql) > cache.longest) {
    self->driver->finalize(statement);
    return;
  }
  if (g_hash_table_size(cache.prepared) >= cache.most)
    g_hash_table_remove_all(cache.prepared);
  g_hash_table_insert(cache.prepared, g_strdup(sql), statement);
}

static gboolean use(DbConnection *self, Cache cache, const char *sql, DbStatementUse run,
                    gpointer data, GError **error) {
  gpointer known = g_hash_table_lookup(cache.prepared, sql);
  gpointer statement = known != NULL ? known : db_connection_prepare(self, sql, error);
  if (statement == NULL)
    return FALSE;
  const gboolean done = run(self, statement, data, error);
  if (known == NULL)
    keep(self, cache, sql, statement);
  return done;
}

typedef struct {
  DbValues values;
  DbRows **rows;
  guint64 *matched;
} Execution;

static gboolean execute(DbConnection *self, gpointer statement, gpointer data, GError **error) {
  const Execution *execution = data;
  return self->driver->execute(self, statement, execution->values, execution->rows,
                               execution->matched, error);
}

gboolean db_connection_run(DbConnection *self, const char *sql, DbValues values, DbRows **rows,
                           guint64 *matched, GError **error) {
  counter_increment(COUNTER_STATEMENTS);
  const Cache cache = {self->statements, MOST_STATEMENTS_KEPT, LONGEST_STATEMENT_KEPT};
  Execution execution = {values, rows, matched != NULL ? matched : &(guint64){0}};
  return use(self, cache, sql, execute, &execution, error);
}

gboolean db_connection_run_each(DbConnection *self, const DbStatements *statements,
                                GError **error) {
  gboolean done = TRUE;
  for (guint index = 0; done && index < statements->write_count; index++) {
    const Sql *write = statements->writes[index];
    done = db_connection_run(self, write->text->str, sql_values(write), NULL, NULL, error);
  }
  for (guint index = 0; done && index < statements->question_count; index++) {
    DbQuestion *question = &statements->questions[index];
    self->expects_few_rows = question->expects_few_rows;
    done = db_connection_run(self, question->sql, question->values, &question->rows, NULL, error);
  }
  self->expects_few_rows = FALSE;
  return done;
}

gboolean db_connection_use_block(DbConnection *self, const char *block, guint count,
                                 DbStatementUse run, gpointer data, GError **error) {
  for (guint index = 0; index < count; index++)
    counter_increment(COUNTER_STATEMENTS);
  const Cache cache = {self->blocks, MOST_BLOCKS_KEPT, DB_LONGEST_BLOCK_KEPT};
  return use(self, cache, block, run, data, error);
}

gboolean db_connection_run_native(DbConnection *self, const char *sql, DbRows **rows,
                                  GError **error) {
  counter_increment(COUNTER_STATEMENTS);
  gpointer statement = self->driver->prepare(self, sql, error);
  if (statement == NULL)
    return FALSE;
  guint64 ignored = 0;
  gboolean done = self->driver->execute(self, statement, (DbValues){0}, rows, &ignored, error);
  self->driver->finalize(statement);
  return done;
}
