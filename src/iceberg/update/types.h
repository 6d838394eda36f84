/* Iceberg's types, as a schema's JSON spells them. */
#pragma once

#include "iceberg/update/members.h"

typedef enum {
  TYPE_BOOLEAN,
  TYPE_INT,
  TYPE_LONG,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_DATE,
  TYPE_TIME,
  TYPE_TIMESTAMP,
  TYPE_TIMESTAMPTZ,
  TYPE_STRING,
  TYPE_UUID,
  TYPE_BINARY,
  TYPE_FIXED,
  TYPE_DECIMAL,
  TYPE_TIMESTAMP_NS,
  TYPE_TIMESTAMPTZ_NS,
  TYPE_UNKNOWN,
  TYPE_GEOMETRY,
  TYPE_GEOGRAPHY,
  TYPE_VARIANT,
  TYPE_STRUCT,
  TYPE_LIST,
  TYPE_MAP,
  TYPE_INVALID,
} TypeKind;

typedef struct {
  TypeKind kind;
  /* A fixed's length, or a decimal's precision. */
  gint64 size;
  gint64 scale;
} Type;

/* Of a name or an object. If `spelling` is not NULL, a valid name is appended to it as Java writes
 * it, which is the one spelling that all readers take. */
Type type_parse(const json_t *type, GString *spelling);

const char *type_kind_name(TypeKind kind);
gboolean type_is_primitive(TypeKind kind);
gboolean type_needs_format_3(TypeKind kind);

/* A list's element, or a map's key or value. `name` is also the member that holds its type. */
typedef struct {
  const char *name;
  const char *id_name;
  /* NULL for a key, which is always required. */
  const char *required_name;
} TypePart;

/* They end with a NULL name, which for other kinds is the first. */
const TypePart *type_parts(TypeKind kind);

/* Walks of stored schemas stop here, to spare the stack. No request can nest so deep. */
enum { DEEPEST_TYPE = 200 };
