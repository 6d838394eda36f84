/* One statement that reads a whole record, unless it has rare parts. It gives a row for the head,
 * whose part number is -1, and one for each row of a usual part. */
#pragma once

#include "store/record/record_parts.h"

enum { WHOLE_PART_NUMBER, WHOLE_POSITION, WHOLE_RARE_PART, WHOLE_FIRST_PART_COLUMN };

typedef struct {
  /* It ends in WHERE. */
  char *text;
  /* Where each part's columns begin, and the head's. */
  guint firsts[RECORD_PART_COUNT];
  guint first_of_head;
  gboolean is_head_packed;
  /* A bit for each part that has a row even if it is empty. */
  guint parts_always_given;
} RecordStatement;

const RecordStatement *record_statement(const Db *db, const RecordKind *kind);
