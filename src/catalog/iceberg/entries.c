#include "catalog/iceberg/entries.h"

#include "base/text.h"
#include "catalog/databases.h"
#include "catalog/table/table_rules.h"
#include "store/table/table_lists.h"
#include "store/table/table_store.h"
#include "warehouse/warehouse.h"

const char *entry_noun(MetadataKind kind) {
  return kind == VIEW_METADATA ? "View" : "Table";
}

const char *entry_format(MetadataKind kind) {
  return kind == VIEW_METADATA ? "ICEBERG-VIEW" : "ICEBERG";
}

gboolean row_is_entry(const HmsTable *row, MetadataKind kind) {
  return row != NULL && text_equal_caseless(table_parameter(row, FORMAT_KEY), entry_format(kind)) &&
         table_parameter(row, POINTER_KEY) != NULL;
}

gboolean entry_fail_missing(MetadataKind kind, const Name *name, GError **error) {
  return fail(error, ERROR_NO_SUCH_OBJECT, "%s does not exist: %s", entry_noun(kind), name->text);
}

gboolean entry_read_row(Db *db, const Name *name, HmsTable **row, GError **error) {
  g_autoptr(Record) stored = table_store_get(db, name, error);
  *row = stored != NULL ? g_object_ref(stored->table) : NULL;
  return stored != NULL || error_forgive(error, ERROR_NO_SUCH_OBJECT);
}

HmsTable *entry_get(Db *db, MetadataKind kind, const Name *name, GError **error) {
  g_autoptr(HmsTable) row = NULL;
  if (!entry_read_row(db, name, &row, error))
    return NULL;
  return row_is_entry(row, kind) || entry_fail_missing(kind, name, error) ? g_steal_pointer(&row)
                                                                          : NULL;
}

char *entry_pointer(Db *db, MetadataKind kind, const Name *name, GError **error) {
  char *pointer = NULL;
  if (table_store_pointer(db, name, entry_format(kind), &pointer, error) && pointer == NULL)
    entry_fail_missing(kind, name, error);
  return pointer;
}

gboolean entry_load(Db *db, MetadataKind kind, const Name *name, MetadataText *text,
                    MetadataShare *share, GError **error) {
  for (;;) {
    g_autoptr(GError) failure = NULL;
    db_release(db);
    if (metadata_text_read(text, share, &failure))
      return metadata_text_check(text, kind, error);
    g_autofree char *pointer = error_is(failure, ERROR_FILE_MISSING)
                                   ? entry_pointer(db, kind, name, error)
                                   : g_strdup(text->location);
    if (pointer == NULL)
      return FALSE;
    if (text_equal(pointer, text->location)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    hms_replace_text(&text->location, g_steal_pointer(&pointer));
  }
}

gboolean entry_file_is_missing(Db *db, const char *pointer) {
  db_release(db);
  FileStatus status = {0};
  return warehouse_status(pointer, &status, NULL) && status.kind == FILE_MISSING;
}

gboolean namespace_reword_missing(const Name *name, GError **error) {
  return error_forgive(error, ERROR_NO_SUCH_OBJECT) &&
         fail(error, ERROR_UNKNOWN_DB, "Namespace does not exist: %s", name->database);
}

HmsDatabase *namespace_get(Db *db, const Name *name, GError **error) {
  HmsDatabase *database = database_get(db, name, error);
  if (database == NULL)
    namespace_reword_missing(name, error);
  return database;
}

GPtrArray *entry_list(Db *db, MetadataKind kind, const Name *namespace, const char *after,
                      gint64 limit, GError **error) {
  g_autoptr(HmsDatabase) database = namespace_get(db, namespace, error);
  g_autofree char *format = text_fold(entry_format(kind));
  return database != NULL ? table_list_of_format(db, namespace, format, after, limit, error) : NULL;
}

gboolean entry_check_changeable(const HmsTable *row, const Name *name, GError **error) {
  return table_is_guarded(row) ||
         fail(error, ERROR_INVALID_INPUT,
              "%s mirrors a table of another format, so only that format's writers may change it",
              name->text);
}
