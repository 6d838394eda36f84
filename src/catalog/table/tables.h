/* Creating, altering and dropping tables and views. Each may change the table that it is given.
 *
 * The steps are for unit_run, which can take several. They borrow their arguments. */
#pragma once

#include "catalog/change/unit.h"

/* `constraints` may be NULL. */
Step table_create_step(const Change *change, HmsTable *table,
                       HmsSQLAllTableConstraints *constraints);

/* Keys of the context that make an alter conditional. */
#define EXPECTED_KEY "expected_parameter_key"
#define EXPECTED_VALUE "expected_parameter_value"

/* The key of the context that lets an alter take any pointer. */
#define MANUAL_CHANGE_KEY "MANUAL_ICEBERG_METADATA_LOCATION_CHANGE"

Step table_alter_step(const Change *change, const Name *name, HmsTable *wanted);

/* For a row that the server has made from `as_read`. If the stored one has moved on since, it fails
 * with ERROR_CONFLICT, which is no refusal: the server reads again. */
Step table_revise_step(const Change *change, const Name *name, const HmsTable *as_read,
                       HmsTable *wanted);

Step table_drop_step(const Change *change, const Name *name, gboolean delete_data);
/* Leaves the files. It expects `as_read` as table_revise_step does. */
Step table_drop_as_read_step(const Change *change, const Name *name, const HmsTable *as_read);

/* Drops an Iceberg table, and then deletes the files that its metadata reaches and nobody else
 * needs. Fails with ERROR_NO_SUCH_OBJECT for any other kind of row. It too expects `as_read`. */
Step table_purge_step(const Name *name, const HmsTable *as_read);
/* For a step that holds the table. `deletions` are the FileTasks that go with the drop. */
gboolean table_drop_held(Unit *unit, const Name *name, Record *stored, GPtrArray *deletions,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* For a step that drops its database. */
gboolean tables_drop_with_database(Unit *unit, const Name *database, const GPtrArray *tables,
                                   gboolean delete_data, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Fills in what a create would, and writes nothing. */
gboolean table_rehearse_create(Db *db, HmsTable *table, GError **error) G_GNUC_WARN_UNUSED_RESULT;
