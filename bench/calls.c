/* Work through a metastore. Only what a writer must read is decoded, to keep the client light. */
#include "work.h"

#include "base/error.h"
#include "base/text.h"
#include "wire/output.h"
#include "wire/protocol.h"
#include "wire/types.h"

#include <math.h>
#include <unistd.h>

enum { FIELD_HEADER = 3 };

static GString *begin_call(const char *method) {
  GString *request = g_string_new(NULL);
  wire_put_header(request, method, T_CALL, 1);
  return request;
}

static void add_text(GString *request, gint16 field, const char *text) {
  wire_put_field(request, T_STRING, field);
  wire_put_text(request, text);
}

static void add_struct(GString *request, gint16 field, gconstpointer object) {
  wire_put_field(request, T_STRUCT, field);
  wire_encode(request, object);
}

static GString *end_call(GString *request) {
  wire_put_byte(request, T_STOP);
  return request;
}

static GString *call_with(const char *method, gconstpointer object) {
  GString *request = begin_call(method);
  add_struct(request, 1, object);
  return end_call(request);
}

static gboolean open_connection(Worker *self, GError **error) {
  self->client = wire_client_new(self->url, FALSE, 120000, NULL, error);
  if (self->client == NULL || text_is_empty(self->user))
    return self->client != NULL;
  g_autoptr(GString) request = begin_call("set_ugi");
  add_text(request, 1, self->user);
  end_call(request);
  WireMessage reply;
  return wire_client_exchange(self->client, request->str, request->len, &reply, error);
}

static gboolean exchange(Worker *self, const GString *request, WireMessage *reply, GError **error) {
  if ((self->client == NULL && !open_connection(self, error)) ||
      !wire_client_exchange(self->client, request->str, request->len, reply, error))
    return FALSE;
  const guint8 *body = reply->bytes + reply->body;
  self->reply_size = reply->size;
  if (reply->type == T_REPLY && (body[0] == T_STOP || body[2] == 0))
    return TRUE;
  g_autofree char *text =
      g_utf8_make_valid((const char *)body, (gssize)(reply->size - reply->body));
  return fail(error, ERROR_META, "%s failed: %s", reply->name, text);
}

static gpointer ask(Worker *self, const GString *request, GType result, GError **error) {
  WireMessage reply;
  return exchange(self, request, &reply, error)
             ? wire_decode(result, reply.bytes + reply.body + FIELD_HEADER,
                           reply.size - reply.body - FIELD_HEADER, NULL, error)
             : NULL;
}

static gboolean repeat(Worker *self, GString *(*build)(const Worker *), GError **error) {
  if (self->request == NULL)
    self->request = build(self);
  return exchange(self, self->request, &(WireMessage){0}, error);
}

static GString *table_request(const Worker *self) {
  g_autoptr(HmsGetTableRequest) request = HMS_NEW(GET_TABLE_REQUEST);
  request->dbName = g_strdup(BENCH_DATABASE);
  request->tblName = g_strdup(self->table);
  return call_with("get_table_req", request);
}

static GString *tables_request(const Worker *self) {
  g_autoptr(HmsGetTablesRequest) request = HMS_NEW(GET_TABLES_REQUEST);
  request->dbName = g_strdup(BENCH_DATABASE);
  HMS_MARK(request, tblNames);
  for (int index = 0; index < TABLES_IN_ONE_CALL; index++)
    g_ptr_array_add(request->tblNames, g_strdup_printf("t%d", index));
  return call_with("get_table_objects_by_name_req", request);
}

static GString *two_texts(const char *method, const char *first, const char *second) {
  GString *request = begin_call(method);
  add_text(request, 1, first);
  add_text(request, 2, second);
  return request;
}

static GString *partitions_request(const Worker *self) {
  return end_call(two_texts("get_partitions", BENCH_DATABASE, self->table));
}

static GString *summaries_request(const Worker *self) {
  return end_call(two_texts("get_table_meta", self->table, "*"));
}

static GString *filter_request(const Worker *self) {
  return end_call(two_texts("get_table_names_by_filter", self->table,
                            "hive_filter_field_params__table_type like \"ICEBERG\""));
}

static gboolean get_table(Worker *self, GError **error) {
  return repeat(self, table_request, error);
}

static gboolean connect_and_get_table(Worker *self, GError **error) {
  gboolean done = get_table(self, error);
  g_clear_pointer(&self->client, wire_client_free);
  return done;
}

static gboolean get_tables(Worker *self, GError **error) {
  return repeat(self, tables_request, error);
}

static gboolean get_partitions(Worker *self, GError **error) {
  return repeat(self, partitions_request, error);
}

static gboolean get_summaries(Worker *self, GError **error) {
  return repeat(self, summaries_request, error);
}

static gboolean filter_tables(Worker *self, GError **error) {
  return repeat(self, filter_request, error);
}

static GString *lock_request(const Worker *self) {
  g_autoptr(HmsLockRequest) request = HMS_NEW(LOCK_REQUEST);
  HmsLockComponent *component = HMS_NEW(LOCK_COMPONENT);
  component->type = HMS_LOCK_TYPE_EXCLUSIVE;
  component->level = HMS_LOCK_LEVEL_TABLE;
  component->dbname = g_strdup(BENCH_DATABASE);
  HMS_SET_TEXT(component, tablename, self->table);
  g_ptr_array_add(request->component, component);
  request->user = g_strdup("bench");
  request->hostname = g_strdup("localhost");
  HMS_TAKE_TEXT(request, agentInfo, g_strdup_printf("Iceberg-%08x", g_random_int()));
  return call_with("lock", request);
}

static GString *about_lock(const char *method, gint64 id) {
  GString *request = begin_call(method);
  wire_put_field(request, T_STRUCT, 1);
  wire_put_field(request, T_I64, 1);
  wire_put_i64(request, id);
  return end_call(end_call(request));
}

/* As Iceberg's Java client: one check at once, and then from 50 ms, half as long again each time,
 * up to 5 s, with up to a tenth added at random. */
static gboolean take_lock(Worker *self, gint64 *id, GError **error) {
  g_autoptr(GString) request = lock_request(self);
  g_autoptr(HmsLockResponse) response = ask(self, request, HMS_TYPE_LOCK_RESPONSE, error);
  for (int checks = 0; response != NULL && response->state != HMS_LOCK_STATE_ACQUIRED; checks++) {
    if (checks > 0)
      g_usleep((gulong)(MIN(50 * pow(1.5, checks - 1), 5000) * g_random_double_range(1000, 1100)));
    g_autoptr(GString) check = about_lock("check_lock", response->lockid);
    g_object_unref(response);
    response = ask(self, check, HMS_TYPE_LOCK_RESPONSE, error);
  }
  *id = response != NULL ? response->lockid : 0;
  return response != NULL;
}

/* Each commit has a real file for icelatch to verify. A hard link costs the client least. */
static gboolean advance(GHashTable *parameters, GError **error) {
  g_autofree char *current = g_strdup(text_map_get(parameters, "metadata_location"));
  const char *previous = text_map_get(parameters, "previous_metadata_location");
  g_autofree char *folder = g_path_get_dirname(current);
  g_autofree char *name = g_uuid_string_random();
  const gint64 version = g_ascii_strtoll(current + strlen(folder) + 1, NULL, 10) + 1;
  g_autofree char *next =
      g_strdup_printf("%s/%05" G_GINT64_FORMAT "-%s.metadata.json", folder, version, name);
  if (link(current + strlen("file:"), next + strlen("file:")) != 0)
    return fail(error, ERROR_STORAGE, "%s: %s", current, g_strerror(errno));
  if (previous != NULL)
    unlink(previous + strlen("file:"));
  text_map_set(parameters, "previous_metadata_location", current);
  text_map_set(parameters, "metadata_location", next);
  text_map_set_number(parameters, "current-snapshot-id", g_random_int());
  text_map_set_number(parameters, "current-snapshot-timestamp-ms", g_get_real_time() / 1000);
  text_map_set_number(parameters, "numRows", g_random_int());
  return TRUE;
}

static gboolean swap(Worker *self, GError **error) {
  g_autoptr(GString) reading = table_request(self);
  g_autoptr(HmsGetTableResult) result = ask(self, reading, HMS_TYPE_GET_TABLE_RESULT, error);
  if (result == NULL || !advance(result->table->parameters, error))
    return FALSE;
  g_autoptr(HmsEnvironmentContext) context = HMS_NEW(ENVIRONMENT_CONTEXT);
  text_map_set(context->properties, "DO_NOT_UPDATE_STATS", "true");
  HMS_MARK(context, properties);
  g_autoptr(GString) request =
      two_texts("alter_table_with_environment_context", BENCH_DATABASE, self->table);
  add_struct(request, 3, result->table);
  add_struct(request, 4, context);
  return exchange(self, end_call(request), &(WireMessage){0}, error);
}

static gboolean commit(Worker *self, GError **error) {
  gint64 id = 0;
  if (!take_lock(self, &id, error))
    return FALSE;
  gboolean swapped = swap(self, error);
  g_autoptr(GString) request = about_lock("unlock", id);
  return exchange(self, request, &(WireMessage){0}, swapped ? error : NULL) && swapped;
}

const Work metastore_work[] = {{"get_table", get_table},
                               {"connect", connect_and_get_table},
                               {"commit", commit},
                               {"tables", get_tables},
                               {"partitions", get_partitions},
                               {"summaries", get_summaries},
                               {"filter", filter_tables},
                               {0}};
