/* Hive's rules for what a table may be, and for how it is stored. These do no I/O. */
#pragma once

#include "base/error.h"
#include "hive/name.h"
#include "iceberg/guard.h"
#include "wire/types.h"

#define DDL_TIME_KEY "transient_lastDdlTime"

const char *table_serde(const HmsTable *table);
gboolean table_is_view(const HmsTable *table);
gboolean table_is_external(const HmsTable *table);
RowMarks table_marks(const HmsTable *table);
gboolean table_is_guarded(const HmsTable *table);
gboolean table_is_mirror(const HmsTable *table);
const char *table_parameter(const HmsTable *table, const char *key);

/* Such parameters copy facts of an Iceberg snapshot, and Hive answers queries from some. */
gboolean parameter_describes_snapshot(const char *key);

/* Fails with ERROR_FORWARD for a table of Hive ACID, whose changes need Hive's transactions. */
gboolean table_check_not_transactional(const HmsTable *table,
                                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Whether dropping it, or its partitions, deletes files. */
gboolean table_owns_its_files(const HmsTable *table);
gboolean table_skips_trash(const HmsTable *table, GHashTable *context);

/* Check what a client sent, and put it in the form that is stored. A fault that Hive gives a
 * different exception for each call is reported as `invalid`. */
gboolean descriptor_prepare(HmsStorageDescriptor *descriptor,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean table_prepare(HmsTable *table, ErrorCode invalid,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The EXTERNAL parameter decides between the two types of plain table. */
void table_settle_type(HmsTable *table);

Name *name_of_table(const HmsTable *table);

gint32 seconds_now(void);
void parameters_ensure_ddl_time(GHashTable *parameters);

/* The name of the table's folder in its database's. */
char *table_folder_name(const char *table_name);

/* Hive's limits on an alter: partition keys stay, and column types change only to wider ones. */
gboolean table_check_partition_keys(const HmsTable *stored, const HmsTable *wanted,
                                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean table_check_column_types(const HmsTable *stored, const HmsTable *wanted,
                                  GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The first word of a type, in lower case. */
char *column_base_type(const char *type);

/* Checks that each has a type and a name of its own, and puts that in lower case. */
gboolean columns_prepare(GPtrArray *columns, GError **error) G_GNUC_WARN_UNUSED_RESULT;
