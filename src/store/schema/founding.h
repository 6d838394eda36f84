/* Making a store in an empty database, so that it is either whole or plainly unfinished.
 *
 * The first thing made is ICELATCH_FORMAT, with a number that no release serves. The last is to put
 * the true one there. The next founding clears away what one that was cut off has left. */
#pragma once

#include "db/db.h"
#include "store/schema/blueprint.h"

/* Writes the tables' rows. */
typedef gboolean (*FoundingFill)(Db *db, gpointer data, GError **error);

/* The tables get their first rows, and then `fill`, which may be NULL, has its turn. It is
 * ERROR_ALREADY_EXISTS if the database has a metastore. */
gboolean founding_run(DbPool *pool, const Blueprint *tables, FoundingFill fill, gpointer data,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Lays out an empty database. `layout` is "2.3", "3.1" or "4.0". */
gboolean founding_init(DbPool *pool, const char *layout, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The same in the newest layout, unless it has been laid out, as by a node that starts at once. */
gboolean founding_init_if_empty(DbPool *pool, GError **error) G_GNUC_WARN_UNUSED_RESULT;
