/* The columns and Hive types that Hive's serde makes of an Avro schema. */
#pragma once

#include <glib.h>

/* Of its text, and of all the types that it gives: a named record may be used many times. */
enum { AVRO_LARGEST_SCHEMA = 8 << 20 };

typedef void (*AvroColumnVisitor)(const char *name, const char *type, const char *comment,
                                  gpointer data);

gboolean avro_columns_visit(const char *schema, AvroColumnVisitor visit, gpointer data,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
