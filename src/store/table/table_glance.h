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
  gboolean has_pointer;
} TableGlance;

gboolean table_store_glance(Db *db, const Name *name, TableGlance *glance,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
void table_glance_clear(TableGlance *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableGlance, table_glance_clear)

/* Leaves NULL in `pointer` unless the table has one, and this table_type in any case. */
gboolean table_store_pointer(Db *db, const Name *name, const char *format, char **pointer,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;

void table_store_foresee_glance(Db *db, const Name *name);
