/* The unit of work: steps on one table or many, which take effect together or not at all.
 *
 * It prepares every step, begins, holds the tables in the order of their names, applies every step,
 * moves files, writes the events, commits, and then deletes files. Nothing else in the catalog
 * begins, commits or rolls back a change. */
#pragma once

#include "access/audit.h"
#include "catalog/change.h"
#include "catalog/change/file_work.h"
#include "iceberg/verify.h"
#include "store/event_writer.h"
#include "store/record/records.h"

typedef struct {
  /* Each step has its own context, so this one's is not for them. */
  const Change *change;
  Db *db;
  FileWork *files;

  /* The rest is the unit's own. */
  GArray *holds;
  EventWriter *events;
  Audit *audit;
  /* The object that a step last gave an entry in its own words. */
  Name *audited;
  /* By the text of a table's name: the holder of its lock, as a record with only that. */
  GHashTable *writers;
  /* Another call is working on this table's files. */
  const Name *busy;
} Unit;

typedef enum { STEP_FAILED, STEP_READY, STEP_NOT_NEEDED } Readiness;

typedef gboolean (*ApplyFunc)(gpointer data, Unit *unit, GError **error);

/* Only `apply` is required. */
typedef struct {
  /* Before the transaction: checks of the request, and whatever may be slow. */
  Readiness (*prepare)(gpointer data, Unit *unit, GError **error);
  /* In the transaction. */
  ApplyFunc apply;
  /* After it. The log and the counters belong here, since an attempt may come to nothing. */
  void (*succeeded)(gpointer data);
  void (*failed)(gpointer data, const GError *error);
  GDestroyNotify free;
  /* Before `failed`, with nothing held, if the step is its unit's only one: for a search that is
   * too slow for a transaction. It may replace the error, or clear it and return TRUE. */
  gboolean (*reconsider)(gpointer data, GError **error);
} StepKind;

typedef struct {
  const StepKind *kind;
  gpointer data;
} Step;

/* Runs the steps as one unit, in their order, and frees them. */
gboolean unit_run(const Change *change, const Step *steps, guint count,
                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean unit_run_step(const Change *change, const StepKind *kind, gpointer data,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a change that has nothing to prepare. */
gboolean unit_apply(const Change *change, ApplyFunc apply, gpointer data,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* For preparing. */

/* Has the table held at the start of the transaction. `other_key` is table_store_lock's. */
void unit_will_hold(Unit *self, const Name *table, const char *other_key);
/* As verification_run, but once for all of a call's attempts. With iceberg.verify off it gives
 * NULL, unless the call has had to wait for a deletion, which may have taken the file. */
const Verification *unit_verify(Unit *self, const char *pointer, const char *base);

/* For applying. */

/* The table as it now is, held until the transaction ends. One that was not named in preparing is
 * held from here on, so a step must ask for those in the order of their names. */
Record *unit_hold(Unit *self, const Name *table, const char *other_key,
                  GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Those that exist of a database's tables, none of which was named in preparing, as from
 * table_store_lock_many. */
GPtrArray *unit_hold_many(Unit *self, const Name *database, char *const *tables, guint count,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a name that a table is about to take. Fails with ERROR_AGAIN, and has the unit wait, while
 * another call is moving files to it or from it. */
gboolean unit_take_name(Unit *self, const Name *table, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Adds an entry to the audit, such as "drop table". `detail` may be NULL. A unit that writes, and
 * has no such entry, is recorded as what its call declared. */
void unit_audit(Unit *self, const char *what, const Name *object, const char *detail);
/* For the entries that go with events. One is left out if it follows unit_audit for its object.
 * `owner` is whom to name if nobody else is known, or NULL. */
void unit_audit_event(Unit *self, const char *what, const Name *object, const char *detail,
                      const char *owner);
/* Lets the audit name the holder of the table's lock. Only a commit is made under a lock, so a drop
 * or any other change that happens to meet one must not ask for this. */
void unit_credit_lock_holder(Unit *self, const Name *table, const Record *record);
/* Takes over an event, which has its id once the unit has succeeded. */
void unit_add_event(Unit *self, HmsNotificationEvent *event);
/* For a step that may add any number, after each: so that they need not all stay in memory. */
gboolean unit_spill_events(Unit *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
