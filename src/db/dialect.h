/* SQL is written once, in standard words and these of our own, which each driver spells its way.
 *
 * In statements:
 *   NOW_MS()            the database's clock, in epoch milliseconds
 *   ORDERED_JOIN        an inner join whose left side is read first
 *   BY_PRIMARY_KEY      after a table: use no other index
 *   UNINDEXED(x)        the number x, kept from every index
 *   FLAG_NUMBER(x)      a FLAG column as 0 or 1
 *   TRUTH_NUMBER(x)     a condition as 0 or 1
 *   EXACT(x)            the text x, for =, <, IN and ORDER BY by its code points, with no index
 *   FOLDED(x)           the same, in lower case and without trailing spaces
 *   ANY_LANGUAGE(x)     the text x, for a LIKE that tells all characters apart
 *   NUMBER(x)           the bound integer x, where nothing beside it gives its type
 *   ELSE_LIKE(x)        ends a CASE of bound values that always has a match: they have x's type
 *   FROM_OBJECT(x)      the text of a column that may hold the id of a large object instead
 *   INTO_OBJECT(x)      the id of a new large object with the text x, for a column that takes those
 *   {TABLE.COLUMN|ELSE} the column, or where the layout lacks it ELSE, or without that NULL
 *
 * In definitions:
 *   FLAG, BYTE_FLAG         true or false, in a bit or in a byte
 *   TEXT_16M, TEXT_4G       text of up to so many bytes
 *   BYTES(n)                bytes, up to so many; also BYTES_64K and BYTES_4G
 *   LONG_REAL, ROUNDED_REAL a double; the second may be rounded to four places
 *   SERIAL_KEY              a primary key that the database numbers
 *   NUMBERED                after an integer type: the database numbers it, where it can
 *   CASELESS                after a text type, which otherwise compares with case
 *   KEY_PREFIX(n)           after a key's column: only n characters, where keys are limited
 *
 * A bare = on text compares by the column's collation, which is the site's choice: see match.h.
 *
 * Words and names are upper case, aliases are lower case, and whatever is in quotes is left alone.
 */
#pragma once

#include "db/layout.h"
#include "db/statement.h"

/* A word that ends in "()" takes what is in the parentheses after it, for which `spelling` may
 * have one $. A word that is spelled "" takes the space before it away too. Lists end in {0}. */
typedef struct {
  const char *word;
  const char *spelling;
} DbWord;

/* The part of a driver that is only text. */
typedef struct {
  const DbWord *statement_words;
  const DbWord *definition_words;

  /* Each follows the rewriting of those words, and may be NULL. */
  char *(*spell_names)(const char *sql, const DbLayout *layout);
  GPtrArray *(*adapt_definitions)(const GPtrArray *statements);

  /* Adds the Sql statements that hold the rows. The first of them gives the result, and each other
   * is run until it gives no row. With `says_no_wait`, they fail rather than wait. */
  void (*hold)(const DbHold *hold, gboolean says_no_wait, GPtrArray *statements);

  /* Gives the columns of a ROW(...) that was selected. NULL unless the database has that, and
   * subqueries after LATERAL. */
  DbRows *(*unpack_row)(const char *text);

  /* Follows each CREATE TABLE, or NULL. */
  const char *table_options;
  /* CREATE TABLE can declare an index. */
  gboolean has_inline_indexes;
  /* A transaction can take definitions back. */
  gboolean defines_atomically;
  /* Lets a table refer to one that is created after it, or NULL. */
  const char *before_definitions;
  /* Gives 1 if nobody else is laying out this database, and then keeps them out until the
   * transaction ends, or without one the session. In its own words, and NULL if BEGIN does that. */
  const char *turn_query;
  /* Gives a row if the server takes no table without a primary key. In its own words, or NULL. */
  const char *key_demand_query;
  /* Defines such a key, which no other statement need know of. */
  const char *hidden_key;

  /* Gives each column's table, name, most characters, most bytes and character set; whether it
   * takes large objects; the counter that numbers it, if that can fall behind; its type's name; and
   * whether it may be NULL. It is in the database's own words. */
  const char *columns_query;
  /* Gives rows of one text, which differ once a table has been made, dropped or made again. It is
   * in the database's own words. */
  const char *mark_query;
  /* Gives the key's name, the column's name and the length of its prefix, if any, for each column
   * of the unique keys of the table ?, key by key. NULL if keys compare exactly. Otherwise a
   * transaction must outlive a write that a key refuses. */
  const char *unique_keys_query;
  /* Gives a row with the reason, if Hive's tables hold what cannot be served. It is in the
   * database's own words, or NULL. */
  const char *fault_query;
  /* Gives a topic, whether it is a problem, and a sentence, for each thing that only this database
   * can tell an operator. It is in the database's own words, or NULL. */
  const char *advice_query;
  /* Follows the message that Hive's tables were not found, or NULL. */
  const char *hint_for_no_tables;
  /* Brings the counter ? up to the number ?. */
  const char *numbering_statement;
} DbDialect;

/* `layout` may be NULL if the text names no column in braces. */
char *db_dialect_rewrite(const char *sql, const DbWord *words, const DbLayout *layout);

/* Rewrites a list of CREATE TABLE, CREATE INDEX and INSERT. Where it can, an index joins the table
 * before it, so that one privilege covers both. With `needs_keys`, a table that has no primary key
 * gets the hidden one. */
GPtrArray *db_dialect_definitions(const DbDialect *self, const GPtrArray *definitions,
                                  gboolean needs_keys);
