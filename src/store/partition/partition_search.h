/* Finding which partitions a request means, without reading their details. */
#pragma once

#include "hive/expression/expression.h"
#include "store/record/records.h"

/* Expressions, of which any may select a partition, and what came of them. */
typedef struct {
  const GPtrArray *expressions;
  /* As selection_sort takes it, or NULL for the order of the names. */
  const char *order;
  /* Some were found only because their values are not of their keys' types. This is the first. */
  char *unsure_name;
  gboolean has_idle_expression;
} ExpressionSearch;

void expression_search_clear(ExpressionSearch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExpressionSearch, expression_search_clear)

/* With nothing set, it means them all. */
typedef struct {
  /* Exact names. */
  const GPtrArray *names;
  /* Values of the first keys, where "" matches any. */
  const GPtrArray *values;
  /* It stands in place of both. */
  const Filter *filter;
  ExpressionSearch *by_expression;
  /* If set, partitions that are visited have this engine's column statistics inside. */
  const char *statistics_engine;
  gboolean is_limited;
  guint limit;
} PartitionSearch;

typedef struct {
  gint64 id;
  char *name;
} PartitionKey;

/* The keys of a long list, whose names stay in the rows that they came in. Starts zeroed. */
typedef struct {
  /* PartitionKeys, in the order of their names. */
  GArray *keys;
  GPtrArray *rows;
  /* Or, of those that a filter selected, here. */
  GStringChunk *names;
} FoundPartitions;

gboolean found_partitions_read(FoundPartitions *self, Db *db, const Record *table,
                               const PartitionSearch *search,
                               GError **error) G_GNUC_WARN_UNUSED_RESULT;
void found_partitions_clear(FoundPartitions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FoundPartitions, found_partitions_clear)

/* PartitionKeys, in the order of their names. `table` is the table's record. */
GArray *partition_search(Db *db, const Record *table, const PartitionSearch *search,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
