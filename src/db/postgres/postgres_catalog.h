/* What icelatch asks of PostgreSQL's own catalog. dialect.h says what each query gives. */
#pragma once

/* The id of a large object if the text `value` may be one. Only CASE keeps a cast from running
 * before its guard. */
#define POSTGRES_OBJECT_ID                                                                         \
  "case when value similar to '[0-9]{1,10}' then (value::bigint % 4294967296)::oid end"

extern const char postgres_columns_query[];
extern const char postgres_mark_query[];
extern const char postgres_fault_query[];
extern const char postgres_advice_query[];
