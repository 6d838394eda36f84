#include "store/plain/workload_store.h"

#include "base/text.h"

/* The generator takes each capital of WM for a word. */
#define NEW_PART(name) g_object_new(hms_w_m_##name##_get_type(), NULL)

static gpointer build_pool(const DbRows *row, const HmsWMResourcePlan *plan) {
  HmsWMPool *self = NEW_PART(pool);
  self->resourcePlanName = g_strdup(plan->name);
  self->poolPath = g_strdup(db_text(row, 0));
  HMS_SET(self, allocFraction, db_real(row, 1));
  HMS_SET(self, queryParallelism, db_int(row, 2));
  HMS_SET_TEXT(self, schedulingPolicy, db_text(row, 3));
  HMS_SET_TEXT(self, ns, plan->ns);
  return self;
}

static gpointer build_mapping(const DbRows *row, const HmsWMResourcePlan *plan) {
  HmsWMMapping *self = NEW_PART(mapping);
  self->resourcePlanName = g_strdup(plan->name);
  self->entityType = g_strdup(db_text(row, 0));
  self->entityName = g_strdup(db_text(row, 1));
  HMS_SET_TEXT(self, poolPath, db_text(row, 2));
  self->ordering = db_int(row, 3);
  self->__isset_ordering = !db_is_null(row, 3);
  HMS_SET_TEXT(self, ns, plan->ns);
  return self;
}

static gpointer build_trigger(const DbRows *row, const HmsWMResourcePlan *plan) {
  HmsWMTrigger *self = NEW_PART(trigger);
  self->resourcePlanName = g_strdup(plan->name);
  self->triggerName = g_strdup(db_text(row, 0));
  HMS_SET_TEXT(self, triggerExpression, db_text(row, 1));
  HMS_SET_TEXT(self, actionExpression, db_text(row, 2));
  HMS_SET(self, isInUnmanaged, db_int(row, 3) != 0);
  HMS_SET_TEXT(self, ns, plan->ns);
  return self;
}

static gpointer build_pool_trigger(const DbRows *row, const HmsWMResourcePlan *plan) {
  HmsWMPoolTrigger *self = NEW_PART(pool_trigger);
  self->pool = g_strdup(db_text(row, 0));
  self->trigger = g_strdup(db_text(row, 1));
  HMS_SET_TEXT(self, ns, plan->ns);
  return self;
}

static gboolean read_parts(Db *db, gint64 id, HmsWMFullResourcePlan *self, GError **error) {
  const struct {
    GPtrArray *list;
    gpointer (*build)(const DbRows *row, const HmsWMResourcePlan *plan);
    const char *sql;
  } parts[] = {
      {self->pools, build_pool,
       "SELECT \"PATH\", ALLOC_FRACTION, QUERY_PARALLELISM, SCHEDULING_POLICY FROM WM_POOL"
       " WHERE RP_ID = ? ORDER BY POOL_ID"},
      {self->mappings, build_mapping,
       "SELECT ENTITY_TYPE, ENTITY_NAME, \"PATH\", \"ORDERING\" FROM WM_MAPPING m"
       " LEFT JOIN WM_POOL p ON p.POOL_ID = m.POOL_ID WHERE m.RP_ID = ? ORDER BY MAPPING_ID"},
      {self->triggers, build_trigger,
       "SELECT NAME, TRIGGER_EXPRESSION, ACTION_EXPRESSION, FLAG_NUMBER(IS_IN_UNMANAGED)"
       " FROM WM_TRIGGER WHERE RP_ID = ? ORDER BY TRIGGER_ID"},
      {self->poolTriggers, build_pool_trigger,
       "SELECT \"PATH\", NAME FROM WM_POOL p JOIN WM_POOL_TO_TRIGGER j ON j.POOL_ID = p.POOL_ID"
       " JOIN WM_TRIGGER t ON t.TRIGGER_ID = j.TRIGGER_ID WHERE p.RP_ID = ?"
       " ORDER BY p.POOL_ID, t.TRIGGER_ID"}};
  for (guint index = 0; index < G_N_ELEMENTS(parts); index++) {
    g_autoptr(DbRows) rows = db_query(db, error, parts[index].sql, id);
    if (rows == NULL)
      return FALSE;
    while (db_next(rows))
      g_ptr_array_add(parts[index].list, parts[index].build(rows, self->plan));
  }
  self->__isset_mappings = self->mappings->len > 0;
  self->__isset_triggers = self->triggers->len > 0;
  self->__isset_poolTriggers = self->poolTriggers->len > 0;
  return TRUE;
}

enum { ID, NAME, STATUS, PARALLELISM, DEFAULT_POOL };

static HmsWMFullResourcePlan *build_plan(const DbRows *row, const char *space) {
  HmsWMFullResourcePlan *self = NEW_PART(full_resource_plan);
  HmsWMResourcePlan *plan = self->plan = NEW_PART(resource_plan);
  const char *status = db_text(row, STATUS);
  plan->name = g_strdup(db_text(row, NAME));
  HMS_SET(plan, status,
          text_equal(status, "ACTIVE")    ? HMS_W_M_RESOURCE_PLAN_STATUS_ACTIVE
          : text_equal(status, "ENABLED") ? HMS_W_M_RESOURCE_PLAN_STATUS_ENABLED
                                          : HMS_W_M_RESOURCE_PLAN_STATUS_DISABLED);
  plan->queryParallelism = db_int(row, PARALLELISM);
  plan->__isset_queryParallelism = !db_is_null(row, PARALLELISM);
  HMS_SET_TEXT(plan, defaultPoolPath, db_text(row, DEFAULT_POOL));
  HMS_SET_TEXT(plan, ns, space);
  return self;
}

GPtrArray *workload_store_read_plans(Db *db, const PlanQuery *query, GError **error) {
  if (!db_has_table(db, "WM_RESOURCEPLAN"))
    return hms_list_new();
  g_autoptr(Sql) sql = sql_new(NULL);
  sql_add(sql,
          "SELECT WM_RESOURCEPLAN.RP_ID, NAME, STATUS, WM_RESOURCEPLAN.QUERY_PARALLELISM, \"PATH\""
          " FROM WM_RESOURCEPLAN LEFT JOIN WM_POOL ON POOL_ID = DEFAULT_POOL_ID"
          " WHERE FOLDED(COALESCE({WM_RESOURCEPLAN.NS}, 'default')) = FOLDED(?)",
          query->space);
  if (query->name != NULL)
    sql_add(sql, " AND FOLDED(NAME) = FOLDED(?)", query->name);
  sql_add(sql, query->only_active ? " AND STATUS = 'ACTIVE'" : "");
  sql_add(sql, " ORDER BY EXACT(NAME)");
  g_autoptr(DbRows) rows = db_begin_snapshot(db, error) ? sql_query(sql, db, error) : NULL;
  g_autoptr(GPtrArray) plans = hms_list_new();
  while (rows != NULL && db_next(rows)) {
    g_ptr_array_add(plans, build_plan(rows, query->space));
    if (!read_parts(db, db_integer(rows, ID), plans->pdata[plans->len - 1], error))
      return NULL;
  }
  return rows != NULL ? g_steal_pointer(&plans) : NULL;
}

GPtrArray *workload_store_due_queries(Db *db, const char *cluster, GError **error) {
  if (!db_has_table(db, "SCHEDULED_QUERIES"))
    return text_list_new();
  return db_take_texts(
      db_query(db, error,
               "SELECT SCHEDULE_NAME FROM SCHEDULED_QUERIES WHERE FLAG_NUMBER(ENABLED) = 1"
               " AND ACTIVE_EXECUTION_ID IS NULL AND NEXT_EXECUTION <= NOW_MS() / 1000"
               " AND EXACT(CLUSTER_NAMESPACE) = ? ORDER BY NEXT_EXECUTION",
               cluster));
}
