/* The numbers are the fields' ids in thrift/hive_metastore.thrift. */
#include "thrift_api/partition_output.h"

#include "base/text.h"
#include "hive/partition_name.h"
#include "wire/output.h"

typedef struct {
  ReplyList list;
  /* Where in the reply the last list of columns is, since the next is usually the same. */
  gint64 columns_id;
  gsize columns_start;
  gsize columns_size;
} PartitionOutput;

static void put_text(GString *output, gint16 field, const char *text) {
  if (text == NULL)
    return;
  wire_put_field(output, T_STRING, field);
  wire_put_text(output, text);
}

static void put_i32(GString *output, gint16 field, gint32 value) {
  wire_put_field(output, T_I32, field);
  wire_put_i32(output, value);
}

static void put_bool(GString *output, gint16 field, gboolean value) {
  wire_put_field(output, T_BOOL, field);
  wire_put_byte(output, value != FALSE);
}

static void begin_list(GString *output, gint16 field, ThriftType element, guint size) {
  wire_put_field(output, T_LIST, field);
  wire_put_list(output, element, size);
}

static void begin_map(GString *output, gint16 field, ThriftType key, guint size) {
  wire_put_field(output, T_MAP, field);
  wire_put_byte(output, key);
  wire_put_list(output, T_STRING, size);
}

static void put_map(GString *output, gint16 field, const FlatEntries *map) {
  begin_map(output, field, T_STRING, map->count);
  for (guint index = 0; index < map->count; index++) {
    wire_put_text(output, flat_entry_text(map, index, 0));
    wire_put_text(output, flat_entry_text(map, index, 1));
  }
}

static void put_new_columns(GString *output, const FlatEntries *columns) {
  begin_list(output, 1, T_STRUCT, columns->count);
  for (guint index = 0; index < columns->count; index++) {
    for (gint16 field = 1; field <= 3; field++)
      put_text(output, field, flat_entry_text(columns, index, field - 1));
    wire_put_byte(output, T_STOP);
  }
}

static void put_columns(PartitionOutput *self, const FlatDescriptor *descriptor) {
  GString *output = self->list.reply->tail;
  const gsize start = output->len;
  const gsize tail_offset = self->list.reply->tail_offset;
  /* They can be copied only until they are packed. */
  if (self->columns_size > 0 && descriptor->columns_id == self->columns_id &&
      self->columns_start >= tail_offset) {
    g_string_set_size(output, start + self->columns_size);
    memcpy(output->str + start, output->str + (self->columns_start - tail_offset),
           self->columns_size);
    return;
  }
  put_new_columns(output, &descriptor->columns);
  self->columns_id = descriptor->columns_id;
  self->columns_start = tail_offset + start;
  self->columns_size = output->len - start;
}

static void put_serde(GString *output, const FlatSerde *serde) {
  wire_put_field(output, T_STRUCT, 7);
  put_text(output, 1, serde->name);
  put_text(output, 2, serde->library);
  put_map(output, 3, &serde->parameters);
  put_text(output, 4, serde->description);
  put_text(output, 5, serde->serializer);
  put_text(output, 6, serde->deserializer);
  if (serde->type != 0)
    put_i32(output, 7, serde->type);
  wire_put_byte(output, T_STOP);
}

static void put_no_skew(GString *output) {
  wire_put_field(output, T_STRUCT, 11);
  begin_list(output, 1, T_STRING, 0);
  begin_list(output, 2, T_LIST, 0);
  begin_map(output, 3, T_LIST, 0);
  wire_put_byte(output, T_STOP);
}

static void put_descriptor(PartitionOutput *self, const FlatDescriptor *descriptor) {
  GString *output = self->list.reply->tail;
  wire_put_field(output, T_STRUCT, 6);
  put_columns(self, descriptor);
  put_text(output, 2, descriptor->location);
  put_text(output, 3, descriptor->input_format);
  put_text(output, 4, descriptor->output_format);
  put_bool(output, 5, descriptor->is_compressed);
  put_i32(output, 6, descriptor->bucket_count);
  put_serde(output, &descriptor->serde);
  begin_list(output, 8, T_STRING, 0);
  begin_list(output, 9, T_STRUCT, 0);
  put_map(output, 10, &descriptor->parameters);
  put_no_skew(output);
  put_bool(output, 12, descriptor->is_in_subdirectories);
  wire_put_byte(output, T_STOP);
}

static void put_values(GString *output, const char *name) {
  g_autoptr(GPtrArray) values = text_list_new();
  partition_name_split(name, NULL, values);
  begin_list(output, 1, T_STRING, values->len);
  for (guint index = 0; index < values->len; index++)
    wire_put_text(output, values->pdata[index]);
}

static void put_flat(const FlatPartition *partition, gpointer data) {
  PartitionOutput *self = data;
  GString *output = self->list.reply->tail;
  put_values(output, partition->name);
  put_text(output, 2, partition->table->dbName);
  put_text(output, 3, partition->table->tableName);
  put_i32(output, 4, partition->create_time);
  put_i32(output, 5, partition->access_time);
  if (partition->has_descriptor)
    put_descriptor(self, &partition->descriptor);
  put_map(output, 7, &partition->parameters);
  put_text(output, 9, partition->table->catName);
  if (partition->has_write_id) {
    wire_put_field(output, T_I64, 10);
    wire_put_i64(output, partition->write_id);
  }
  wire_put_byte(output, T_STOP);
  reply_list_count(&self->list);
}

static void put_whole(const HmsPartition *partition, gpointer data) {
  reply_list_add(&((PartitionOutput *)data)->list, partition);
}

gboolean reply_partitions(Call *call, const Name *table, const PartitionSearch *search,
                          GError **error) {
  PartitionOutput self = {.list = reply_list_begin(call, T_STRUCT)};
  return partitions_stream(call->db, table, search, &(PartitionSink){put_flat, put_whole, &self},
                           error) &&
         reply_list_end(&self.list);
}

ReplyList reply_begin_partition_spec(Call *call, const Name *table) {
  const ReplyList specs = reply_list_begin(call, T_STRUCT);
  put_text(call->reply->tail, 1, table->database);
  put_text(call->reply->tail, 2, table->object);
  call->result_field = 5;
  return specs;
}

gboolean reply_end_partition_spec(ReplyList *specs, const Name *table) {
  put_text(specs->reply->tail, 6, table->catalog);
  wire_put_byte(specs->reply->tail, T_STOP);
  reply_list_count(specs);
  return reply_list_end(specs);
}
