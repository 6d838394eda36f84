/* A commit with a new table UUID. CREATE OR REPLACE sends one if it began before the table was
 * there. So does a writer that has mixed two tables up, and those would then share their files. */
#pragma once

#include "store/record/record.h"

/* Whether a live table other than `stored` has that file or that UUID. It reads one row for each
 * table of the catalog, and for at most a second the files of those in the same folder. */
gboolean replacement_find_owner(Db *db, const Record *stored, const char *pointer, const char *uuid,
                                gboolean *has_owner, GError **error) G_GNUC_WARN_UNUSED_RESULT;
