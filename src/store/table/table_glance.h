#pragma once

#include "db/db.h"
#include "hive/name.h"

/* What decides whether a table is guarded. All is empty if there is no such table. */
typedef struct {
  gint64 id;
  char *type;
  char *format;
  char *handler;
  char *provider;
  char *pointer;
} TableGlance;

gboolean table_store_glance(Db *db, const Name *name, TableGlance *glance,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
void table_glance_clear(TableGlance *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableGlance, table_glance_clear)
