#include "db/match.h"

void sql_match_text(Sql *self, const Db *db, const char *column, const char *text) {
  sql_add_names(self, "%s = ? AND EXACT(%s)", column, column);
  const char *comparable = db_comparable(db, column, text);
  sql_add(self, " = ?", comparable, comparable);
}

void sql_match_name_as(Sql *self, const Db *db, const char *spelling, const char *column,
                       const char *name) {
  sql_add_names(self, "%s = ? AND FOLDED(%s)", spelling, spelling);
  const char *comparable = db_comparable(db, column, name);
  sql_add(self, " = FOLDED(?)", comparable, comparable);
}

void sql_match_name(Sql *self, const Db *db, const char *column, const char *name) {
  sql_match_name_as(self, db, column, column, name);
}

static void add_comparables(Sql *self, const Db *db, const char *column, char *const *texts,
                            guint count) {
  g_autofree const char **comparable = g_new(const char *, count + 1);
  for (guint index = 0; index < count; index++)
    comparable[index] = db_comparable(db, column, texts[index]);
  sql_add_texts(self, (char *const *)comparable, count);
}

void sql_narrow_to_texts(Sql *self, const Db *db, const char *column, char *const *texts,
                         guint count) {
  sql_add_names(self, "%s IN ", column);
  add_comparables(self, db, column, texts, count);
}

void sql_match_texts(Sql *self, const Db *db, const char *column, char *const *texts, guint count) {
  sql_narrow_to_texts(self, db, column, texts, count);
  sql_add_names(self, " AND EXACT(%s) IN ", column);
  add_comparables(self, db, column, texts, count);
}

void sql_match_names(Sql *self, const Db *db, const char *column, char *const *names, guint count) {
  sql_narrow_to_texts(self, db, column, names, count);
  sql_add_names(self, " AND FOLDED(%s) IN ", column);
  add_comparables(self, db, column, names, count);
}
