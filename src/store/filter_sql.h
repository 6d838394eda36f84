/* Filters and patterns as SQL conditions. Every value is bound. */
#pragma once

#include "db/sql.h"
#include "hive/filter.h"
#include "hive/pattern.h"

/* Appends the condition for one test of a key. The test may not outlive the call. */
typedef gboolean (*FilterTestFunc)(Sql *sql, Db *db, const Filter *test, gpointer data,
                                   GError **error);

gboolean filter_add_sql(Sql *sql, Db *db, const Filter *filter, FilterTestFunc add_test,
                        gpointer data, GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef enum { TEXT_EXACT, TEXT_CASELESS } TextComparison;

void filter_add_text_test(Sql *sql, const char *column, TextComparison comparison,
                          const Filter *test);
gboolean filter_add_integer_test(Sql *sql, const char *expression, const Filter *test,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Appends " AND ..." to pass over most names that cannot match. The pattern itself decides. */
void sql_narrow_to_pattern(Sql *sql, const char *column, const Pattern *pattern);
