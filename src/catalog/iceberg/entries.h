/* The catalog as an Iceberg client sees it: an entry is a table or a view whose row has Iceberg's
 * table_type and a pointer. Every other row is invisible, and only keeps its name from being taken.
 *
 * A missing entry is ERROR_NO_SUCH_OBJECT, and a missing namespace ERROR_UNKNOWN_DB. Their messages
 * are Iceberg's, on which its clients' tests rely. */
#pragma once

#include "catalog/change/unit.h"
#include "iceberg/text/metadata_text.h"

/* "Table" or "View". */
const char *entry_noun(MetadataKind kind);
/* Its table_type. */
const char *entry_format(MetadataKind kind);
gboolean row_is_entry(const HmsTable *row, MetadataKind kind);
gboolean entry_fail_missing(MetadataKind kind, const Name *name, GError **error);

/* Leaves NULL in `row` if no row at all has the name. */
gboolean entry_read_row(Db *db, const Name *name, HmsTable **row,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
HmsTable *entry_get(Db *db, MetadataKind kind, const Name *name,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
char *entry_pointer(Db *db, MetadataKind kind, const Name *name,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Fills in the JSON at the entry's pointer, which the caller has read. If later commits have
 * deleted that file, the location follows them. It holds no connection while it reads. */
gboolean entry_load(Db *db, MetadataKind kind, const Name *name, MetadataText *text,
                    MetadataShare *share, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether it is certainly gone. A client that has it cached must then hear so, as from Java. */
gboolean entry_file_is_missing(Db *db, const char *pointer);

/* For the error of a function on databases. Returns FALSE. */
gboolean namespace_reword_missing(const Name *name, GError **error);
HmsDatabase *namespace_get(Db *db, const Name *name, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* In the database's order, which `after` continues. It may be NULL, and `limit` negative. */
GPtrArray *entry_list(Db *db, MetadataKind kind, const Name *namespace, const char *after,
                      gint64 limit, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Fails for an entry that only mirrors a table of another format. */
gboolean entry_check_changeable(const HmsTable *row, const Name *name,
                                GError **error) G_GNUC_WARN_UNUSED_RESULT;
