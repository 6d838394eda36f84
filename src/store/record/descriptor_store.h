/* Writing storage descriptors, each with its serde and its list of columns.
 * A list of columns may be shared by a table and its partitions, so it is never edited. */
#pragma once

#include "store/record/records.h"
#include "store/sequence.h"

gboolean columns_equal(const GPtrArray *left, const GPtrArray *right);

/* Stores a new list of columns. */
gboolean columns_insert(Db *db, const GPtrArray *columns, gint64 *id,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Deletes those of the lists that nothing refers to any more. */
gboolean columns_delete_unused(Db *db, const GArray *ids, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* As db_take_new_ids, for tables or partitions that will each get a descriptor. The ids of those
 * are reserved in the same go. */
gboolean descriptors_take_owner_ids(Db *db, const DbSequence *owners, guint count,
                                    gboolean has_new_columns, gint64 *first,
                                    GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Inserts many descriptors in a fixed number of statements. Each of `ids` brings its `columns`,
 * and gets the rest. */
gboolean descriptors_insert(Db *db, HmsStorageDescriptor *const *descriptors, DescriptorIds *ids,
                            guint count, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Writes what differs. If `columns_id` is not 0 it is the list to use; else one is made if needed.
 */
gboolean descriptor_update(Db *db, Record *stored, const HmsStorageDescriptor *wanted,
                           gint64 columns_id, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Their owners must be gone already. */
gboolean descriptors_delete(Db *db, const GArray *ids, GError **error) G_GNUC_WARN_UNUSED_RESULT;
