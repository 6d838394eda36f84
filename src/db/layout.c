#include "db/layout.h"

#include "base/error.h"
#include "base/text.h"

struct DbLayout {
  GHashTable *tables;
  GHashTable *columns;
};

static void column_free(gpointer data) {
  DbColumn *column = data;
  g_free(column->name);
  g_free(column->spelling);
  g_free(column->character_set);
  g_free(column->counter);
  g_free(column);
}

/* Other character sets are trusted with ASCII only, since their tables are not known here. */
static Repertoire repertoire_of(const char *character_set) {
  if (character_set == NULL)
    return HOLDS_NO_TEXT;
  if (text_equal(character_set, "utf8mb4") || text_equal(character_set, "UTF8"))
    return HOLDS_ALL;
  if (g_str_has_prefix(character_set, "utf8"))
    return HOLDS_BASIC_PLANE;
  if (text_equal(character_set, "LATIN1"))
    return HOLDS_ISO_8859_1;
  return text_equal(character_set, "latin1") || text_equal(character_set, "WIN1252") ? HOLDS_LATIN1
                                                                                     : HOLDS_ASCII;
}

/* By a part of the type's name, as any of the databases gives it. */
static ColumnKind kind_of(const char *type) {
  static const struct {
    const char *part;
    ColumnKind kind;
  } kinds[] = {
      {"int", COLUMN_OF_INTEGERS}, {"double", COLUMN_OF_REALS}, {"float", COLUMN_OF_REALS},
      {"bit", COLUMN_OF_FLAGS},    {"bool", COLUMN_OF_FLAGS},   {"blob", COLUMN_OF_BYTES},
      {"binary", COLUMN_OF_BYTES}, {"bytea", COLUMN_OF_BYTES},  {"timestamp", COLUMN_OF_TIMES}};
  for (guint index = 0; type != NULL && index < G_N_ELEMENTS(kinds); index++)
    if (strcasestr(type, kinds[index].part) != NULL)
      return kinds[index].kind;
  return COLUMN_OF_TEXT;
}

DbLayout *db_layout_new(DbRows *columns) {
  DbLayout *self = g_new(DbLayout, 1);
  self->tables = text_map_new();
  self->columns = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, column_free);
  while (db_next(columns)) {
    /* With lower_case_table_names, MySQL lists Hive's names in lower case. */
    g_autofree char *name = g_strjoin(".", db_text(columns, 0), db_text(columns, 1), NULL);
    DbColumn *column = g_new(DbColumn, 1);
    *column = (DbColumn){
        .name = g_ascii_strup(name, -1),
        .spelling = g_strdup(db_text(columns, 1)),
        .character_set = g_strdup(db_text(columns, 4)),
        .repertoire = repertoire_of(db_text(columns, 4)),
        .most_characters = db_is_null(columns, 2) ? G_MAXINT64 : db_integer(columns, 2),
        .most_bytes = db_is_null(columns, 3) ? G_MAXINT64 : db_integer(columns, 3),
        .takes_objects = db_integer(columns, 5) != 0,
        .counter = g_strdup(db_text(columns, 6)),
        .kind = kind_of(db_text(columns, 7)),
        .is_nullable = db_integer(columns, 8) != 0,
    };
    g_hash_table_replace(self->columns, column->name, column);
    g_hash_table_insert(self->tables, g_ascii_strup(db_text(columns, 0), -1),
                        g_strdup(db_text(columns, 0)));
  }
  return self;
}

void db_layout_free(DbLayout *self) {
  g_hash_table_unref(self->tables);
  g_hash_table_unref(self->columns);
  g_free(self);
}

static gboolean differs_in(gpointer name, gpointer value, gpointer layout) {
  const DbColumn *column = value;
  const DbColumn *other = db_layout_column(layout, name);
  return other == NULL || !text_equal(column->spelling, other->spelling) ||
         !text_equal(column->character_set, other->character_set) ||
         column->most_characters != other->most_characters ||
         column->most_bytes != other->most_bytes;
}

gboolean db_layout_equal(const DbLayout *self, const DbLayout *other) {
  return g_hash_table_size(self->columns) == g_hash_table_size(other->columns) &&
         g_hash_table_find(self->columns, differs_in, (gpointer)other) == NULL;
}

gboolean db_layout_has_table(const DbLayout *self, const char *table) {
  return g_hash_table_contains(self->tables, table);
}

const char *db_layout_table_spelling(const DbLayout *self, const char *table) {
  return g_hash_table_lookup(self->tables, table);
}

const DbColumn *db_layout_column(const DbLayout *self, const char *name) {
  return g_hash_table_lookup(self->columns, name);
}

static int compare_columns(gconstpointer left, gconstpointer right) {
  return strcmp((*(DbColumn *const *)left)->name, (*(DbColumn *const *)right)->name);
}

static GPtrArray *columns_that_begin(const DbLayout *self, const char *prefix) {
  GPtrArray *columns = g_ptr_array_new();
  GHashTableIter each;
  g_hash_table_iter_init(&each, self->columns);
  for (gpointer name = NULL, column = NULL; g_hash_table_iter_next(&each, &name, &column);)
    if (g_str_has_prefix(name, prefix))
      g_ptr_array_add(columns, column);
  g_ptr_array_sort(columns, compare_columns);
  return columns;
}

GPtrArray *db_layout_columns(const DbLayout *self) {
  return columns_that_begin(self, "");
}

GPtrArray *db_layout_columns_of(const DbLayout *self, const char *table) {
  g_autofree char *prefix = g_strconcat(table, ".", NULL);
  return columns_that_begin(self, prefix);
}

static void add_name(gpointer name, gpointer spelling, gpointer names) {
  g_ptr_array_add(names, g_strdup(name));
}

GPtrArray *db_layout_tables(const DbLayout *self) {
  GPtrArray *names = text_list_new();
  g_hash_table_foreach(self->tables, add_name, names);
  g_ptr_array_sort(names, text_compare_indirect);
  return names;
}

const char *db_layout_version(const DbLayout *self) {
  if (db_layout_column(self, "DBS.CTLG_NAME") == NULL)
    return "2.3";
  /* Some forks of 3.1 have Hive 4's catalog columns, but not its locks. */
  if (!db_layout_has_table(self, "TXN_LOCK_TBL"))
    return "3.1";
  return db_layout_column(self, "TAB_COL_STATS.DB_NAME") != NULL ? "4.0" : "4.1";
}

char *db_column_table(const DbColumn *column) {
  return g_strndup(column->name, strcspn(column->name, "."));
}

const char *db_column_short_name(const DbColumn *column) {
  return strchr(column->name, '.') + 1;
}

/* MySQL's latin1 is Windows-1252, with the five gaps in that filled by C1 controls. */
static gboolean is_in_latin1(gunichar character) {
  return character < 0x80 || (character >= 0xa0 && character <= 0xff) ||
         g_utf8_strchr("€\xc2\x81‚ƒ„…†‡ˆ‰Š‹Œ\xc2\x8dŽ\xc2\x8f\xc2\x90‘’“”•–—˜™š›œ\xc2\x9džŸ", -1,
                       character) != NULL;
}

static gboolean has_character(const DbColumn *column, gunichar character) {
  switch (column->repertoire) {
  case HOLDS_ASCII:
    return character < 0x80;
  case HOLDS_ISO_8859_1:
    return character <= 0xff;
  case HOLDS_LATIN1:
    return is_in_latin1(character);
  case HOLDS_BASIC_PLANE:
    return character <= 0xffff;
  default:
    return TRUE;
  }
}

static gunichar first_missing_character(const DbColumn *column, const char *text) {
  if (column->repertoire == HOLDS_ALL || g_str_is_ascii(text))
    return 0;
  for (; *text != '\0'; text = g_utf8_next_char(text))
    if (!has_character(column, g_utf8_get_char(text)))
      return g_utf8_get_char(text);
  return 0;
}

gboolean db_column_has_characters(const DbColumn *column, const char *text) {
  return column == NULL || text == NULL || first_missing_character(column, text) == 0;
}

static gboolean is_multibyte(const DbColumn *column) {
  return column->repertoire >= HOLDS_BASIC_PLANE;
}

gboolean db_column_check(const DbColumn *column, DbValue value, GError **error) {
  if (column == NULL || value.type < DB_TEXT)
    return TRUE;
  gunichar missing = value.type == DB_TEXT ? first_missing_character(column, value.text) : 0;
  if (missing != 0)
    return fail(error, ERROR_META,
                "The metastore's column %s is %s and cannot hold the character U+%04X. "
                "`icelatch schema utf8` converts the columns",
                column->name, column->character_set, missing);
  if (value.length <= MIN(column->most_characters, column->most_bytes))
    return TRUE;
  gint64 characters = value.type == DB_TEXT ? g_utf8_strlen(value.text, -1) : value.length;
  gboolean too_many = characters > column->most_characters;
  if (!too_many && (is_multibyte(column) ? value.length : characters) <= column->most_bytes)
    return TRUE;
  return fail(error, ERROR_META,
              "A value is too long for the metastore's column %s, which holds %" G_GINT64_FORMAT
              " %s; this one has %" G_GINT64_FORMAT,
              column->name, too_many ? column->most_characters : column->most_bytes,
              too_many ? "characters" : "bytes", too_many ? characters : (gint64)value.length);
}

char *db_column_approximate(const DbColumn *column, const char *text) {
  if (db_column_check(column, db_from_text(text), NULL))
    return NULL;
  GString *copy = g_string_new(NULL);
  gint64 bytes = 0;
  for (gint64 count = 0; *text != '\0' && count < column->most_characters; count++) {
    gunichar character = has_character(column, g_utf8_get_char(text)) ? g_utf8_get_char(text) : '?';
    bytes += is_multibyte(column) ? g_unichar_to_utf8(character, NULL) : 1;
    if (bytes > column->most_bytes)
      break;
    g_string_append_unichar(copy, character);
    text = g_utf8_next_char(text);
  }
  return g_string_free(copy, FALSE);
}
