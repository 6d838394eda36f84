#include "db/postgres/postgres_catalog.h"

/* The tables that a bare name finds. Of two that differ only in case, Hive's is in upper case. */
#define TABLES_IN_REACH                                                                              \
  "(select oid, relname, relnatts from pg_class where relkind in ('r', 'p', 'v')"                    \
  " and relnamespace in (select oid from pg_namespace where nspname = any (current_schemas(false)))" \
  " and pg_table_is_visible(oid)"                                                                    \
  " and coalesce(to_regclass(quote_ident(upper(relname::text collate \"C\"))), oid) = oid) t"

#define SIZE "case when atttypid in (1042, 1043) and atttypmod > 0 then atttypmod - 4 end"
#define ENCODING "current_setting('server_encoding')"

/* SQL_ASCII takes any bytes, and counts those. Hive keeps a few long texts as large objects. */
const char postgres_columns_query[] =
    "select relname, attname, " SIZE ", case when " ENCODING " = 'SQL_ASCII' then " SIZE " end,"
    " case when atttypid in (25, 1042, 1043) then replace(" ENCODING ", 'SQL_ASCII', 'UTF8') end,"
    " attname in ('SOURCE', 'HEADER', 'BODY') and relname in ('STORED_PROCS', 'PACKAGES')"
    " or attname = 'TXN_LIST' and to_regclass('\"TXN_LOCK_TBL\"') is null,"
    " case when atthasdef or attidentity <> ''"
    " then pg_get_serial_sequence(t.oid::regclass::text, attname) end,"
    " (select typname from pg_type where oid = atttypid), not attnotnull"
    " from " TABLES_IN_REACH
    " join pg_attribute on attrelid = t.oid and attnum > 0 and not attisdropped";

/* Any number may be a true value, so this looks only at values that cannot be such a number. Of the
 * partitions, which are many, it looks at the oldest and the newest. */
#define SOME_PARTITIONS(order)                                                                     \
  " union all (select \"PARAM_VALUE\" from \"PARTITION_PARAMS\""                                   \
  " where \"PARAM_KEY\" = 'transient_lastDdlTime' order by \"PART_ID\" " order " limit 1000)"
const char postgres_fault_query[] =
    "select 'its parameters are stored as large objects, as some builds of Hive wrote them"
    " (HIVE-16667, HIVE-21940), so they would be read as numbers. Convert them to text first'"
    " where exists (select from pg_largeobject_metadata) and exists (select from"
    " (select \"PARAM_VALUE\" from \"TABLE_PARAMS\""
    " where \"PARAM_KEY\" in ('EXTERNAL', 'transient_lastDdlTime')" SOME_PARTITIONS("asc")
        SOME_PARTITIONS(
            "desc") ") stored (value) join pg_largeobject_metadata on oid = " POSTGRES_OBJECT_ID
                    ")";

const char postgres_mark_query[] =
    "select concat_ws(' ', relname, oid, relnatts) from " TABLES_IN_REACH " order by 1";

/* PostgreSQL does not index a foreign key by itself. */
#define MISSING_INDEXES                                                                            \
  "select 'indexes', false, format('%s is quicker after CREATE INDEX CONCURRENTLY ON %s (%I);',"   \
  " purpose, t.oid::regclass, attname) from (values"                                               \
  " ('sds', 'cd_id', 'dropping a table or changing its columns'),"                                 \
  " ('hive_locks', 'hl_db', 'taking a lock among many'),"                                          \
  " ('notification_log', 'event_id', 'reading events'),"                                           \
  " ('skewed_values', 'string_list_id_eid', 'dropping a skewed table'),"                           \
  " ('skewed_col_value_loc_map', 'string_list_id_kid', 'dropping a skewed table'),"                \
  " ('mv_tables_used', 'tbl_id', 'dropping a table among many materialized views')"                \
  ") wanted (owner, name, purpose)"                                                                \
  " join " TABLES_IN_REACH " on lower(relname::text collate \"C\") = owner"                        \
  " join pg_attribute on attrelid = t.oid and lower(attname::text collate \"C\") = name"           \
  " where not exists"                                                                              \
  " (select from pg_index where indrelid = t.oid and indkey[0] = attnum and indisvalid)"

#define READ_ONLY                                                                                  \
  "select 'server', true, 'it is read-only: a standby, or default_transaction_read_only is on'"    \
  " where current_setting('transaction_read_only')::boolean"

#define SEQUENCE_DENIED                                                                            \
  "select 'grants', false, format('Hive transactions need SELECT and UPDATE on the sequence %s',"  \
  " name) from pg_get_serial_sequence(to_regclass('\"TXNS\"')::text, 'TXN_ID') name"               \
  " where not (has_sequence_privilege(name, 'update') and has_sequence_privilege(name, 'select, usage'))"

#define OBJECTS_DENIED                                                                             \
  "select distinct 'grants', false, format('the role %s owns large objects. If they are Hive''s"   \
  " procedures or materialized views, this user must be a member of it', lomowner::regrole)"       \
  " from pg_largeobject_metadata where lomacl is null and not pg_has_role(lomowner, 'usage')"

const char postgres_advice_query[] =
    MISSING_INDEXES " union all " READ_ONLY " union all " SEQUENCE_DENIED
                    " union all " OBJECTS_DENIED " order by 1, 3";
