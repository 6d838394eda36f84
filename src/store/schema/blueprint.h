/* The definitions in hive_tables.sql and icelatch_tables.sql, table by table. */
#pragma once

#include "db/layout.h"

#define NEWEST_LAYOUT "4.0"

typedef struct {
  char *name;
  /* Each column and key, as it stands between the parentheses. */
  GPtrArray *parts;
  /* Whole statements. */
  GPtrArray *indexes;
  GPtrArray *first_rows;
} TablePlan;

/* A list of TablePlans. */
typedef GPtrArray Blueprint;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blueprint, g_ptr_array_unref)

/* The layouts that are defined, newest first. */
extern const char *const blueprint_layouts[];

Blueprint *blueprint_of_hive(const char *layout);
Blueprint *blueprint_of_icelatch(void);
/* Both. */
Blueprint *blueprint_of_store(const char *layout);
/* The same, with the tables that only other layouts have. */
Blueprint *blueprint_of_any_store(const char *layout);

/* The defined layout that is closest to this one. */
const char *blueprint_layout_for(const DbLayout *layout);

/* NULL if there is none. */
TablePlan *blueprint_find(const Blueprint *self, const char *table);
/* The names of its tables that the layout lacks. */
GPtrArray *blueprint_missing_from(const Blueprint *self, const DbLayout *layout);

/* The name of the column that a part defines, or NULL for a key. */
char *table_plan_column_of(const char *part);
/* The part that defines this column, or NULL. */
const char *table_plan_find(const TablePlan *self, const char *column);
/* Adds its CREATE TABLE and its indexes to the list. */
void table_plan_add_definitions(const TablePlan *self, GPtrArray *statements);
