/* A filter that is bound to one table's partitions. For selection.c. */
#pragma once

#include "hive/expression/expression.h"
#include "hive/expression/partition_values.h"

/* The lesser of two is their AND. It is unsure where a stored value is not of its key's type. */
typedef enum { MATCH_NO, MATCH_UNSURE, MATCH_YES } Match;

typedef struct {
  const GPtrArray *key_names;
  const GArray *key_types;
  PartitionValues *values;
} Partitions;

/* The place of a key, or -1. */
int partitions_find_key(const Partitions *partitions, const char *name);

typedef struct Condition Condition;
struct Condition {
  FilterKind kind;
  /* Of AND and OR. */
  GPtrArray *operands;
  /* Of a test: each partition's value as it is stored and as it sorts, and what that is compared
   * with, in order. A pattern escapes with "!". */
  const char *const *stored;
  const char *const *keys;
  GPtrArray *constants;
  /* The value that stands for NULL, and whether it is compared as text all the same. */
  const char *null_name;
  gboolean null_is_text;
  /* How many tests it has. */
  guint64 weight;
};

Condition *condition_new(const Partitions *partitions, const Expression *expression,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a filter that came as text, whose values take their keys' types. */
Condition *condition_new_from_text(const Partitions *partitions, const Filter *filter,
                                   GError **error) G_GNUC_WARN_UNUSED_RESULT;
void condition_free(Condition *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)

Match condition_match(const Condition *self, guint place);
