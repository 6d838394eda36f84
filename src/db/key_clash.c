#include "db/key_clash.h"

#include "base/error.h"
#include "base/text.h"
#include "db/pool_private.h"
#include "db/sql.h"

/* One column of a key. */
typedef struct {
  const DbColumn *column;
  DbValue value;
  /* How many characters the key holds, or 0 for all. */
  gint64 prefix;
} KeyPart;

/* The columns of a dialect's unique_keys_query. */
enum { KEY_NAME, COLUMN_NAME, PREFIX };

/* Its value is NULL, which is in nobody's way, if the row does not give one. */
static KeyPart part_of(const Db *db, const RefusedRow *row, const DbRows *keys) {
  g_autofree char *joined = g_strjoin(".", row->table, db_text(keys, COLUMN_NAME), NULL);
  g_autofree char *name = g_ascii_strup(joined, -1);
  KeyPart part = {db_column(db, name), db_null(), db_integer(keys, PREFIX)};
  for (guint index = 0; part.column != NULL && index < row->values.count; index++)
    if (row->columns[index] == part.column)
      part.value = row->values.items[index];
  return part;
}

static const char *short_name(const KeyPart *part) {
  return db_column_short_name(part->column);
}

/* Compares as the key does. */
static void match_part(Sql *sql, const KeyPart *part) {
  if (part->prefix == 0 || part->value.type != DB_TEXT) {
    sql_add_names(sql, " AND \"%s\"", short_name(part));
    sql_add(sql, " = ?", part->value);
    return;
  }
  const char *text = part->value.text;
  const char *end = g_utf8_offset_to_pointer(text, MIN(part->prefix, g_utf8_strlen(text, -1)));
  sql_add_names(sql, " AND SUBSTR(\"%s\"", short_name(part));
  sql_add(sql, ", 1, ?) = ?", part->prefix, sql_keep_bytes(sql, text, end - text));
}

static DbRows *read_rival(Db *db, const char *table, const GArray *key, GError **error) {
  const KeyPart *parts = (const KeyPart *)key->data;
  g_autoptr(Sql) sql = sql_new(NULL);
  for (guint index = 0; index < key->len; index++)
    sql_add_names(sql, "%s\"%s\"", index == 0 ? "SELECT " : ", ", short_name(&parts[index]));
  sql_add_names(sql, " FROM %s WHERE 1 = 1", table);
  for (guint index = 0; index < key->len; index++)
    match_part(sql, &parts[index]);
  return sql_query(sql, db, error);
}

static gboolean fail_clash(const KeyPart *part, const char *rival, GError **error) {
  gboolean is_cut = part->prefix > 0 && MAX(g_utf8_strlen(part->value.text, -1),
                                            g_utf8_strlen(rival, -1)) > part->prefix;
  g_autofree char *cause =
      is_cut ? g_strdup_printf("holds only the first %" G_GINT64_FORMAT " characters", part->prefix)
             : g_strdup("compares by a collation that ignores trailing spaces, case or accents");
  return fail(error, ERROR_META,
              "The metastore's column %s cannot hold both '%s' and '%s': its unique key %s",
              part->column->name, rival, part->value.text, cause);
}

static gboolean check_key(Db *db, const char *table, const GArray *key, GError **error) {
  const KeyPart *parts = (const KeyPart *)key->data;
  for (guint index = 0; index < key->len; index++)
    if (parts[index].value.type == DB_NULL)
      return TRUE;
  g_autoptr(DbRows) rival = read_rival(db, table, key, error);
  if (rival == NULL || !db_next(rival))
    return rival != NULL;
  for (guint index = 0; index < key->len; index++)
    if (parts[index].value.type == DB_TEXT &&
        !text_equal(parts[index].value.text, db_text(rival, index)))
      return fail_clash(&parts[index], db_text(rival, index), error);
  return TRUE;
}

static const char *keys_query(const Db *db) {
  return db_pool_driver(db_pool(db))->dialect->unique_keys_query;
}

gboolean key_clash_is_possible(const Db *db) {
  return keys_query(db) != NULL;
}

gboolean key_clash_check(Db *db, const RefusedRow *row, GError **error) {
  g_autoptr(DbRows) keys = db_query(db, error, keys_query(db), row->table);
  if (keys == NULL)
    return FALSE;
  for (gboolean has_more = db_next(keys); has_more;) {
    const char *name = db_text(keys, KEY_NAME);
    g_autoptr(GArray) key = g_array_new(FALSE, FALSE, sizeof(KeyPart));
    for (; has_more && text_equal(db_text(keys, KEY_NAME), name); has_more = db_next(keys)) {
      const KeyPart part = part_of(db, row, keys);
      g_array_append_val(key, part);
    }
    if (!check_key(db, row->table, key, error))
      return FALSE;
  }
  return TRUE;
}
