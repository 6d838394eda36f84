#include "thrift_api/projection.h"

#include "base/error.h"
#include "base/text.h"

typedef enum { SINGLE, MANY, ALWAYS_SENT } FieldKind;

/* One that Thrift always sends is sent as 0. */
typedef struct Field Field;
struct Field {
  const char *name;
  FieldKind kind;
  size_t offset;
  size_t is_set;
  /* Of a struct, or of each struct in a list. */
  const Field *fields;
};

#define FIELD(Type, name, kind, fields)                                                            \
  { #name, kind, offsetof(Type, name), offsetof(Type, __isset_##name), fields }
#define ONE(Type, name) FIELD(Type, name, SINGLE, NULL)
#define LIST(Type, name) FIELD(Type, name, MANY, NULL)
#define NUMBER(Type, name) FIELD(Type, name, ALWAYS_SENT, NULL)

static const Field column_fields[] = {
    ONE(HmsFieldSchema, name), ONE(HmsFieldSchema, type), ONE(HmsFieldSchema, comment), {0}};
static const Field order_fields[] = {ONE(HmsOrder, col), NUMBER(HmsOrder, order), {0}};
static const Field serde_fields[] = {ONE(HmsSerDeInfo, name),
                                     ONE(HmsSerDeInfo, serializationLib),
                                     LIST(HmsSerDeInfo, parameters),
                                     ONE(HmsSerDeInfo, description),
                                     ONE(HmsSerDeInfo, serializerClass),
                                     ONE(HmsSerDeInfo, deserializerClass),
                                     ONE(HmsSerDeInfo, serdeType),
                                     {0}};
static const Field skew_fields[] = {LIST(HmsSkewedInfo, skewedColNames),
                                    LIST(HmsSkewedInfo, skewedColValues),
                                    LIST(HmsSkewedInfo, skewedColValueLocationMaps),
                                    {0}};
static const Field privilege_fields[] = {LIST(HmsPrincipalPrivilegeSet, userPrivileges),
                                         LIST(HmsPrincipalPrivilegeSet, groupPrivileges),
                                         LIST(HmsPrincipalPrivilegeSet, rolePrivileges),
                                         {0}};

static const Field descriptor_fields[] = {
    FIELD(HmsStorageDescriptor, cols, MANY, column_fields),
    ONE(HmsStorageDescriptor, location),
    ONE(HmsStorageDescriptor, inputFormat),
    ONE(HmsStorageDescriptor, outputFormat),
    NUMBER(HmsStorageDescriptor, compressed),
    NUMBER(HmsStorageDescriptor, numBuckets),
    FIELD(HmsStorageDescriptor, serdeInfo, SINGLE, serde_fields),
    LIST(HmsStorageDescriptor, bucketCols),
    FIELD(HmsStorageDescriptor, sortCols, MANY, order_fields),
    LIST(HmsStorageDescriptor, parameters),
    FIELD(HmsStorageDescriptor, skewedInfo, SINGLE, skew_fields),
    ONE(HmsStorageDescriptor, storedAsSubDirectories),
    {0}};

static const Field table_fields[] = {ONE(HmsTable, tableName),
                                     ONE(HmsTable, dbName),
                                     ONE(HmsTable, owner),
                                     NUMBER(HmsTable, createTime),
                                     NUMBER(HmsTable, lastAccessTime),
                                     NUMBER(HmsTable, retention),
                                     FIELD(HmsTable, sd, SINGLE, descriptor_fields),
                                     FIELD(HmsTable, partitionKeys, MANY, column_fields),
                                     LIST(HmsTable, parameters),
                                     ONE(HmsTable, viewOriginalText),
                                     ONE(HmsTable, viewExpandedText),
                                     ONE(HmsTable, tableType),
                                     ONE(HmsTable, rewriteEnabled),
                                     ONE(HmsTable, creationMetadata),
                                     ONE(HmsTable, catName),
                                     ONE(HmsTable, ownerType),
                                     ONE(HmsTable, writeId),
                                     ONE(HmsTable, id),
                                     {0}};

static const Field partition_fields[] = {LIST(HmsPartition, values),
                                         ONE(HmsPartition, dbName),
                                         ONE(HmsPartition, tableName),
                                         NUMBER(HmsPartition, createTime),
                                         NUMBER(HmsPartition, lastAccessTime),
                                         FIELD(HmsPartition, sd, SINGLE, descriptor_fields),
                                         LIST(HmsPartition, parameters),
                                         FIELD(HmsPartition, privileges, SINGLE, privilege_fields),
                                         ONE(HmsPartition, catName),
                                         ONE(HmsPartition, writeId),
                                         {0}};

/* What is wanted of one struct. */
struct Projection {
  const Field *fields;
  gboolean is_whole;
  /* By the fields' places. NULL for one that is not wanted. */
  GPtrArray *parts;
};

static Projection *projection_new(const Field *fields) {
  Projection *self = g_new(Projection, 1);
  *self =
      (Projection){fields, FALSE, g_ptr_array_new_with_free_func((GDestroyNotify)projection_free)};
  for (const Field *field = fields; field != NULL && field->name != NULL; field++)
    g_ptr_array_add(self->parts, NULL);
  return self;
}

void projection_free(Projection *self) {
  if (self != NULL)
    g_ptr_array_unref(self->parts);
  g_free(self);
}

static int place_of(const Projection *self, const char *name) {
  for (guint place = 0; place < self->parts->len; place++)
    if (text_equal(self->fields[place].name, name))
      return (int)place;
  return -1;
}

static gboolean add_path(Projection *self, const char *path, gboolean *has_many, GError **error) {
  enum { MOST_NAMES = 8 };
  g_auto(GStrv) names = g_strsplit(path, ".", MOST_NAMES);
  for (char **name = names; *name != NULL; name++) {
    const int place = place_of(self, *name);
    if (place < 0)
      return fail(error, ERROR_META, "Invalid field name %.100s in the projection", path);
    *has_many |= self->fields[place].kind == MANY;
    if (self->parts->pdata[place] == NULL)
      self->parts->pdata[place] = projection_new(self->fields[place].fields);
    self = self->parts->pdata[place];
  }
  self->is_whole = TRUE;
  return TRUE;
}

static Projection *parse(const Field *fields, const HmsGetProjectionsSpec *spec, gboolean *has_many,
                         GError **error) {
  g_autoptr(Projection) self = projection_new(fields);
  self->is_whole = spec == NULL || spec->fieldList->len == 0;
  for (guint index = 0; spec != NULL && index < spec->fieldList->len; index++)
    if (!add_path(self, spec->fieldList->pdata[index], has_many, error))
      return NULL;
  return g_steal_pointer(&self);
}

Projection *projection_of_tables(const HmsGetProjectionsSpec *spec, GError **error) {
  if (spec != NULL && !spec->__isset_fieldList &&
      (spec->includeParamKeyPattern != NULL || spec->excludeParamKeyPattern != NULL))
    return fail_null(error, ERROR_INVALID_OPERATION,
                     "A pattern for tables' parameters needs a list of fields");
  gboolean has_many = FALSE;
  Projection *self = parse(table_fields, spec, &has_many, error);
  if (self != NULL)
    self->is_whole |= has_many;
  return self;
}

Projection *projection_of_partitions(const HmsGetProjectionsSpec *spec, GError **error) {
  static const char *const always[] = {"catName", "dbName", "tableName"};
  gboolean has_many = FALSE;
  g_autoptr(Projection) self = parse(partition_fields, spec, &has_many, error);
  for (guint index = 0; self != NULL && index < G_N_ELEMENTS(always); index++)
    if (!add_path(self, always[index], &has_many, error))
      return NULL;
  return g_steal_pointer(&self);
}

gboolean projection_is_whole(const Projection *self) {
  return self->is_whole;
}

void projection_apply(const Projection *self, gpointer object) {
  for (guint place = 0; object != NULL && !self->is_whole && place < self->parts->len; place++) {
    const Field *field = &self->fields[place];
    const Projection *part = self->parts->pdata[place];
    gpointer member = G_STRUCT_MEMBER_P(object, field->offset);
    if (part == NULL && field->kind == ALWAYS_SENT)
      *(gint32 *)member = 0;
    else if (part == NULL)
      G_STRUCT_MEMBER(gboolean, object, field->is_set) = FALSE;
    else if (field->fields != NULL && field->kind == SINGLE)
      projection_apply(part, *(gpointer *)member);
    else if (field->fields != NULL)
      for (guint index = 0; index < (*(GPtrArray **)member)->len; index++)
        projection_apply(part, (*(GPtrArray **)member)->pdata[index]);
  }
}

static gboolean key_is_like(const char *key, const char *like) {
  g_autofree char *glob = g_strdelimit(g_strdelimit(g_strdup(like), "%", '*'), "_", '?');
  return g_pattern_match_simple(glob, key);
}

void projection_select_parameters(GHashTable *parameters, const char *include,
                                  const char *exclude) {
  GHashTableIter entries;
  gpointer key = NULL;
  g_hash_table_iter_init(&entries, parameters);
  while (g_hash_table_iter_next(&entries, &key, NULL))
    if ((!text_is_empty(include) && !key_is_like(key, include)) ||
        (!text_is_empty(exclude) && key_is_like(key, exclude)))
      g_hash_table_iter_remove(&entries);
}
