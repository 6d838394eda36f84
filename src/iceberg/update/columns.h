/* A schema's columns at every depth, by id and by dotted name. */
#pragma once

#include "iceberg/update/types.h"

typedef struct {
  gint64 id;
  TypeKind kind;
  /* It and all that it lies in. */
  gboolean is_required;
  /* In a list or a map, at any depth. */
  gboolean is_repeated;
} Column;

typedef struct Columns Columns;

/* Fails if ids or full names repeat, or if an identifier field cannot be one. It takes any JSON. */
Columns *columns_new(const json_t *schema, GError **error) G_GNUC_WARN_UNUSED_RESULT;
void columns_free(Columns *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)

const Column *columns_find(const Columns *self, gint64 id);
/* As in Java, "points.x" also finds "points.element.x". */
const Column *columns_find_named(const Columns *self, const char *name);
gint64 columns_highest_id(const Columns *self);
