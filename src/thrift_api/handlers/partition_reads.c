#include "thrift_api/api.h"

#include "catalog/partition/partitions.h"
#include "catalog/privilege/privileges.h"
#include "catalog/statistics/statistics.h"
#include "hive/expression/decoding.h"
#include "hive/partition_name.h"
#include "thrift_api/partition_output.h"
#include "thrift_api/projection.h"

/* What a client wants of each partition. Hive 4 can ask for less, and others for privileges. */
typedef struct {
  gboolean skip_columns;
  const char *include_keys;
  const char *exclude_keys;
  const Projection *fields;
  const char *user;
  const GPtrArray *groups;
} Shape;

#define SHAPE_OF(request)                                                                          \
  .skip_columns = (request)->skipColumnSchemaForPartition,                                         \
  .include_keys = (request)->includeParamKeyPattern,                                               \
  .exclude_keys = (request)->excludeParamKeyPattern

typedef struct {
  Db *db;
  Shape shape;
  ReplyList list;
} Sending;

static PartitionSearch at_most(gint64 limit, PartitionSearch search) {
  search.is_limited = limit >= 0;
  search.limit = MAX(limit, 0);
  return search;
}

static gboolean send_partition(HmsPartition *partition, gpointer data, GError **error) {
  Sending *sending = data;
  if (sending->shape.skip_columns && partition->sd != NULL) {
    g_autoptr(GPtrArray) none = hms_list_new();
    HMS_SET_LIST(partition->sd, cols, none);
  }
  projection_select_parameters(partition->parameters, sending->shape.include_keys,
                               sending->shape.exclude_keys);
  if (sending->shape.user != NULL &&
      !privileges_attach_to_partition(sending->db, partition, sending->shape.user,
                                      sending->shape.groups, error))
    return FALSE;
  if (sending->shape.fields != NULL)
    projection_apply(sending->shape.fields, partition);
  reply_list_add(&sending->list, partition);
  return TRUE;
}

static gboolean send_all(Call *call, const Name *table, PartitionSearch search, Shape shape,
                         GError **error) {
  gboolean has_privileges = FALSE;
  if (shape.user != NULL && !privileges_are_by_partition(call->db, table, &has_privileges, error))
    return FALSE;
  shape.user = has_privileges ? shape.user : NULL;
  if (shape.user == NULL && search.statistics_engine == NULL && !shape.skip_columns &&
      (shape.fields == NULL || projection_is_whole(shape.fields)) &&
      text_is_empty(shape.include_keys) && text_is_empty(shape.exclude_keys))
    return reply_partitions(call, table, &search, error);
  Sending sending = {call->db, shape, reply_list_begin(call, T_STRUCT)};
  return partitions_visit(call->db, table, &search, send_partition, &sending, error) &&
         reply_list_end(&sending.list);
}

static gboolean send_filtered(Call *call, const Name *table, const char *text, gint64 limit,
                              Shape shape, GError **error) {
  g_autoptr(Filter) filter = filter_parse(text, error);
  return filter != NULL &&
         send_all(call, table, at_most(limit, (PartitionSearch){.filter = filter}), shape, error);
}

static void send_name(const char *name, gpointer list) {
  reply_list_add_text(list, name);
}

static gboolean send_names(Call *call, const Name *table, PartitionSearch search, GError **error) {
  ReplyList list = reply_list_begin(call, T_STRING);
  return partitions_visit_names(call->db, table, &search, send_name, &list, error) &&
         reply_list_end(&list);
}

API(get_partition) {
  return reply_struct(call, partition_get(call->db, TABLE_IN(call, args),
                                          (PartitionChoice){.values = args->values}, error));
}

API(get_partition_by_name) {
  return reply_struct(call, partition_get(call->db, TABLE_IN(call, args),
                                          (PartitionChoice){.name = args->partition_name}, error));
}

API(get_partition_req) {
  const HmsGetPartitionRequest *request = args->request;
  const Name *table = call_name(call, request->catName, request->dbName, request->tblName);
  return reply_wrapped(
      call,
      reply_struct(call, partition_get(call->db, table,
                                       (PartitionChoice){.values = request->partVals}, error)));
}

API(get_partition_with_auth) {
  const Name *table = TABLE_IN(call, args);
  gboolean has_privileges = FALSE;
  g_autoptr(HmsPartition) partition =
      partition_get(call->db, table, (PartitionChoice){.values = args->values}, error);
  return partition != NULL &&
         privileges_are_by_partition(call->db, table, &has_privileges, error) &&
         (!has_privileges || privileges_attach_to_partition(call->db, partition, args->user_name,
                                                            args->group_names, error)) &&
         reply_struct(call, g_steal_pointer(&partition));
}

API(get_partitions) {
  return send_all(call, TABLE_IN(call, args), at_most(args->max_parts, (PartitionSearch){0}),
                  (Shape){0}, error);
}

API(get_partitions_req) {
  const HmsPartitionsRequest *request = args->request;
  return reply_wrapped(
      call, send_all(call, call_name(call, request->catName, request->dbName, request->tblName),
                     at_most(request->maxParts, (PartitionSearch){0}), (Shape){SHAPE_OF(request)},
                     error));
}

API(get_partitions_with_auth) {
  return send_all(call, TABLE_IN(call, args), at_most(args->max_parts, (PartitionSearch){0}),
                  (Shape){.user = args->user_name, .groups = args->group_names}, error);
}

API(get_partitions_ps) {
  return send_all(call, TABLE_IN(call, args),
                  at_most(args->max_parts, (PartitionSearch){.values = args->values}), (Shape){0},
                  error);
}

API(get_partitions_ps_with_auth) {
  return send_all(call, TABLE_IN(call, args),
                  at_most(args->max_parts, (PartitionSearch){.values = args->values}),
                  (Shape){.user = args->user_name, .groups = args->group_names}, error);
}

API(get_partitions_ps_with_auth_req) {
  const HmsGetPartitionsPsWithAuthRequest *request = args->request;
  const PartitionSearch search = {.values = request->__isset_partVals ? request->partVals : NULL,
                                  .names = request->__isset_partNames ? request->partNames : NULL};
  return reply_wrapped(
      call,
      send_all(call, call_name(call, request->catName, request->dbName, request->tblName),
               at_most(request->maxParts, search),
               (Shape){SHAPE_OF(request), .user = request->userName, .groups = request->groupNames},
               error));
}

API(get_partitions_by_names) {
  return send_all(call, TABLE_IN(call, args), (PartitionSearch){.names = args->names}, (Shape){0},
                  error);
}

API(get_partitions_by_names_req) {
  const HmsGetPartitionsByNamesRequest *request = args->request;
  if (!request->__isset_names)
    return fail(error, ERROR_META, "The request has no list of names");
  const char *engine = request->get_col_stats ? text_or(request->engine, DEFAULT_ENGINE) : NULL;
  return reply_wrapped(
      call, send_all(call, call_name(call, NULL, request->db_name, request->tbl_name),
                     (PartitionSearch){.names = request->names, .statistics_engine = engine},
                     (Shape){SHAPE_OF(request)}, error));
}

API(get_partitions_by_filter) {
  return send_filtered(call, TABLE_IN(call, args), args->filter, args->max_parts, (Shape){0},
                       error);
}

API(get_partitions_by_filter_req) {
  const HmsGetPartitionsByFilterRequest *request = args->request;
  return send_filtered(call, call_name(call, request->catName, request->dbName, request->tblName),
                       request->filter, request->maxParts, (Shape){SHAPE_OF(request)}, error);
}

static void count_name(const char *name, gpointer count) {
  ++*(gint32 *)count;
}

API(get_num_partitions_by_filter) {
  g_autoptr(Filter) filter = filter_parse(args->filter, error);
  gint32 count = 0;
  return filter != NULL &&
         partitions_visit_names(call->db, TABLE_IN(call, args),
                                &(PartitionSearch){.filter = filter}, count_name, &count, error) &&
         reply_i32(call, count);
}

static gboolean send_spec(Call *call, const Name *table, PartitionSearch search, Shape shape,
                          GError **error) {
  ReplyList specs = reply_begin_partition_spec(call, table);
  return reply_wrapped(call, send_all(call, table, search, shape, error)) &&
         reply_end_partition_spec(&specs, table);
}

API(get_partitions_pspec) {
  return send_spec(call, TABLE_IN(call, args), at_most(args->max_parts, (PartitionSearch){0}),
                   (Shape){0}, error);
}

API(get_part_specs_by_filter) {
  g_autoptr(Filter) filter = filter_parse(args->filter, error);
  return filter != NULL && send_spec(call, TABLE_IN(call, args),
                                     at_most(args->max_parts, (PartitionSearch){.filter = filter}),
                                     (Shape){0}, error);
}

/* The expression of a request, and the search that it makes. */
typedef struct {
  const Name *table;
  GPtrArray *expressions;
  ExpressionSearch outcome;
  PartitionSearch search;
} Asked;

static void asked_clear(Asked *self) {
  g_clear_pointer(&self->expressions, g_ptr_array_unref);
  expression_search_clear(&self->outcome);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Asked, asked_clear)

static gboolean asked_read(Asked *self, Call *call, const HmsPartitionsByExprRequest *request,
                           GError **error) {
  Expression *expression = expression_decode(request->expr, request->defaultPartitionName, error);
  if (expression == NULL)
    return FALSE;
  self->table = call_name(call, request->catName, request->dbName, request->tblName);
  self->expressions = g_ptr_array_new_with_free_func((GDestroyNotify)expression_free);
  g_ptr_array_add(self->expressions, expression);
  self->outcome = (ExpressionSearch){.expressions = self->expressions, .order = request->order};
  self->search = at_most(request->maxParts, (PartitionSearch){.by_expression = &self->outcome});
  return TRUE;
}

/* With this set, Hive filters the rows again. */
static gboolean send_doubt(Call *call, const Asked *asked) {
  call->result_field = 2;
  return reply_bool(call, asked->outcome.unsure_name != NULL);
}

API(get_partitions_by_expr) {
  g_auto(Asked) asked = {0};
  return asked_read(&asked, call, args->request, error) &&
         reply_wrapped(call, send_all(call, asked.table, asked.search,
                                      (Shape){SHAPE_OF(args->request)}, error) &&
                                 send_doubt(call, &asked));
}

API(get_partitions_spec_by_expr) {
  g_auto(Asked) asked = {0};
  return asked_read(&asked, call, args->request, error) &&
         reply_wrapped(call, send_spec(call, asked.table, asked.search,
                                       (Shape){SHAPE_OF(args->request)}, error) &&
                                 send_doubt(call, &asked));
}

API(get_partition_names_req) {
  g_auto(Asked) asked = {0};
  return asked_read(&asked, call, args->request, error) &&
         send_names(call, asked.table, asked.search, error);
}

static char *all_of(const GPtrArray *filters) {
  GString *text = g_string_new(NULL);
  for (guint index = 0; index < filters->len; index++)
    g_string_append_printf(text, "%s(%s)", index > 0 ? " and " : "", (char *)filters->pdata[index]);
  return g_string_free(text, FALSE);
}

API(get_partitions_with_specs) {
  const HmsGetPartitionsRequest *request = args->request;
  const HmsGetPartitionsFilterSpec *by = request->filterSpec;
  gboolean filters = by != NULL && by->__isset_filterMode;
  g_autofree char *text =
      filters && by->filterMode == HMS_PARTITION_FILTER_MODE_BY_EXPR ? all_of(by->filters) : NULL;
  g_autoptr(Filter) filter = filter_parse(text, error);
  const PartitionSearch search = {
      .names = filters && by->filterMode == HMS_PARTITION_FILTER_MODE_BY_NAMES ? by->filters : NULL,
      .values =
          filters && by->filterMode == HMS_PARTITION_FILTER_MODE_BY_VALUES ? by->filters : NULL,
      .filter = filter};
  const HmsGetProjectionsSpec *spec = request->projectionSpec;
  g_autoptr(Projection) fields = filter != NULL ? projection_of_partitions(spec, error) : NULL;
  const Shape shape = {.include_keys = spec != NULL ? spec->includeParamKeyPattern : NULL,
                       .exclude_keys = spec != NULL ? spec->excludeParamKeyPattern : NULL,
                       .fields = fields};
  const Name *table = call_name(call, request->catName, request->dbName, request->tblName);
  return fields != NULL && reply_wrapped(call, send_spec(call, table, search, shape, error));
}

/* Stock servers give no names, rather than an error, for a missing table. The empty list has been
 * begun by then. */
static gboolean send_all_names(Call *call, const Name *table, gint64 limit, GError **error) {
  if (text_equal(table->database, "") || text_equal(table->object, ""))
    return fail(error, ERROR_META, "The name of the database or of the table is empty");
  return send_names(call, table, at_most(limit, (PartitionSearch){0}), error) ||
         error_forgive(error, ERROR_NO_SUCH_OBJECT);
}

API(get_partition_names) {
  return send_all_names(call, TABLE_IN(call, args), args->max_parts, error);
}

API(fetch_partition_names_req) {
  const HmsPartitionsRequest *request = args->request;
  return send_all_names(call, call_name(call, request->catName, request->dbName, request->tblName),
                        request->maxParts, error);
}

API(get_partition_names_ps) {
  return send_names(call, TABLE_IN(call, args),
                    at_most(args->max_parts, (PartitionSearch){.values = args->values}), error);
}

API(get_partition_names_ps_req) {
  const HmsGetPartitionNamesPsRequest *request = args->request;
  return reply_wrapped(
      call, send_names(call, call_name(call, request->catName, request->dbName, request->tblName),
                       at_most(request->maxParts, (PartitionSearch){.values = request->partValues}),
                       error));
}

static void send_row(const HmsPartitionValuesRow *row, gpointer list) {
  reply_list_add(list, row);
}

static gboolean send_values(Call *call, const HmsPartitionValuesRequest *request, GError **error) {
  const Name *table = call_name(call, request->catName, request->dbName, request->tblName);
  ReplyList list = reply_list_begin(call, T_STRUCT);
  return partitions_visit_values(call->db, table, request, send_row, &list, error) &&
         reply_list_end(&list);
}

API(get_partition_values) {
  return reply_wrapped(call, send_values(call, args->request, error)) ||
         error_recast(error, ERROR_NO_SUCH_OBJECT, ERROR_META);
}

static gboolean split_name(const char *name, GPtrArray *keys, GPtrArray *values, GError **error) {
  return (name != NULL && partition_name_split(name, keys, values)) ||
         fail(error, ERROR_META, "Partition name is invalid: %s", text_or(name, "null"));
}

API(partition_name_to_vals) {
  g_autoptr(GPtrArray) values = text_list_new();
  return split_name(args->partition_name, NULL, values, error) &&
         reply_texts(call, g_steal_pointer(&values));
}

API(partition_name_to_spec) {
  g_autoptr(GPtrArray) keys = text_list_new();
  g_autoptr(GPtrArray) values = text_list_new();
  return split_name(args->partition_name, keys, values, error) &&
         reply_text_map(call, keys, values);
}

/* Hive checks values against a pattern that is empty unless configured, and icelatch has none. */
API(partition_name_has_valid_characters) {
  return reply_bool(call, TRUE);
}
