/* PostgreSQL folds a bare name to lower case, and Hive's are in upper case, except for some tables
 * before 4.0. So every name is quoted, as the database spells it. */
#pragma once

#include "db/layout.h"

/* Quotes each upper-case word that is not SQL's own, and numbers each ?. A name that the layout
 * lacks stays in upper case. `layout` may be NULL. */
char *postgres_spell_names(const char *sql, const DbLayout *layout);

/* The same, with each name in lower case. */
char *postgres_lower_names(const char *sql);
