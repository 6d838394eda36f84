/* Reading whole tables or partitions, which are spread over a dozen SQL tables. */
#pragma once

#include "store/record/record.h"

/* For a condition that at most one record meets. One statement fetches all its rows, which is one
 * consistent state without a transaction. It is a join, which takes the database a third less time
 * than a UNION ALL. Buckets, sorting and skew are rare, and are left to records_read_many. */
GPtrArray *records_read_one(Db *db, const RecordKind *kind, const Sql *condition,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
void records_foresee_one(Db *db, const RecordKind *kind, const Sql *condition);
/* For at most SQL_LONGEST_LIST records, in no order: a narrow statement for each SQL table, in a
 * snapshot unless there is a transaction already. */
GPtrArray *records_read_many(Db *db, const RecordKind *kind, const Sql *condition,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
