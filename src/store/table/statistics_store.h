/* Column statistics of tables and partitions. */
#pragma once

#include "db/sql.h"
#include "wire/types.h"

typedef enum {
  SUMMARY_UNKNOWN,
  SUMMARY_BOOLEAN,
  SUMMARY_LONG,
  SUMMARY_DOUBLE,
  SUMMARY_STRING,
  SUMMARY_BINARY,
  SUMMARY_DECIMAL,
  SUMMARY_DATE,
  SUMMARY_TIMESTAMP,
} SummaryKind;

/* The kind is not stored: readers tell it from the column's type. */
SummaryKind summary_kind_of(const char *type);
gboolean summary_kind_has_integer_bounds(SummaryKind kind);

/* A lowest or highest value. The kind decides which member holds it. */
typedef struct {
  gboolean known;
  gint64 integer;
  double real;
  char *decimal;
} Bound;

/* The statistics of one column, of any type. */
typedef struct {
  /* The id of its table or partition. Only reading sets it. */
  gint64 owner_id;
  char *column;
  char *type;
  SummaryKind kind;
  Bound low, high;
  gint64 nulls, distinct, trues, falses, longest, analyzed;
  double average_length;
  /* Either may be NULL. They are read only if the settings have them returned. */
  GByteArray *bit_vector, *histogram;
} Summary;

void summary_drop_sketches(Summary *self);
void summary_free(Summary *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)
GPtrArray *summary_list_new(void);

/* A table, or one of its partitions. */
typedef struct {
  gint64 id;
  const HmsTable *table;
  /* NULL for the table itself. */
  const char *partition_name;
} SummaryOwner;

/* The Summaries of up to SQL_LONGEST_LIST tables or partitions, by owner and then by column.
 * `columns` is a set of names. NULL there, or as the engine, matches all. */
GPtrArray *statistics_store_read(Db *db, gboolean of_partitions, const gint64 *ids, guint count,
                                 GHashTable *columns, const char *engine,
                                 GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The owner must have none yet for these columns and this engine. */
gboolean statistics_store_insert(Db *db, const SummaryOwner *owner, const GPtrArray *summaries,
                                 const char *engine, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* A NULL engine matches all. */
gboolean statistics_store_delete(Db *db, const SummaryOwner *owner, const GPtrArray *columns,
                                 const char *engine, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Writes the owner's parameters alone, where they differ. */
gboolean statistics_store_update_parameters(Db *db, gboolean of_partition, gint64 id,
                                            GHashTable *stored, GHashTable *wanted,
                                            GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Deletes a table's statistics, and its partitions', for the columns that went or changed type. */
gboolean statistics_store_forget_changed(Db *db, gint64 table_id, const GPtrArray *before,
                                         const GPtrArray *after,
                                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean statistics_store_forget_changed_in_partition(Db *db, gint64 partition_id,
                                                      const GPtrArray *before,
                                                      const GPtrArray *after,
                                                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
