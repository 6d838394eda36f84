#include "db/dialect.h"

#include "base/text.h"
#include "db/token.h"

static gboolean takes_argument(const DbWord *word) {
  return g_str_has_suffix(word->word, "()");
}

/* The parenthesis that closes the one at `open`, or NULL. */
static const char *closing_parenthesis(const char *open) {
  guint depth = 0;
  for (Token token = token_at(open); token.kind != TOKEN_END; token = token_at(token.end)) {
    depth += token_is(token, "(");
    if (token_is(token, ")") && --depth == 0)
      return token.start;
  }
  return NULL;
}

static const DbWord *find_word(const DbWord *words, Token token) {
  gsize length = token.end - token.start;
  for (const DbWord *word = words; word->word != NULL; word++) {
    if (strncmp(word->word, token.start, length) != 0)
      continue;
    if (word->word[length] == '\0')
      return word;
    if (word->word[length] == '(' && *token.end == '(' && closing_parenthesis(token.end) != NULL)
      return word;
  }
  return NULL;
}

typedef struct {
  GString *output;
  const DbWord *words;
  const DbLayout *layout;
} Rewriter;

static void add_rewritten(const Rewriter *self, const char *start, const char *end);

/* Returns where the text goes on. */
static const char *add_word(const Rewriter *self, const DbWord *word, Token token) {
  GString *output = self->output;
  const char *close = takes_argument(word) ? closing_parenthesis(token.end) : NULL;
  const char *place = close != NULL ? strchr(word->spelling, '$') : NULL;
  if (*word->spelling == '\0' && output->len > 0 && output->str[output->len - 1] == ' ')
    g_string_truncate(output, output->len - 1);
  if (place == NULL) {
    g_string_append(output, word->spelling);
  } else {
    g_string_append_len(output, word->spelling, place - word->spelling);
    add_rewritten(self, token.end + 1, close);
    g_string_append(output, place + 1);
  }
  return close != NULL ? close + 1 : token.end;
}

static void add_column(const Rewriter *self, Token token) {
  g_autofree char *inside = g_strndup(token.start + 1, token.end - token.start - 2);
  char *bar = strchr(inside, '|');
  const char *otherwise = bar != NULL ? bar + 1 : "NULL";
  if (bar != NULL)
    *bar = '\0';
  const char *chosen = db_layout_column(self->layout, inside) != NULL ? inside : otherwise;
  add_rewritten(self, chosen, chosen + strlen(chosen));
}

static void add_rewritten(const Rewriter *self, const char *start, const char *end) {
  while (start < end) {
    Token token = token_at(start);
    const DbWord *word = token.kind == TOKEN_WORD ? find_word(self->words, token) : NULL;
    start = token.end;
    if (word != NULL)
      start = add_word(self, word, token);
    else if (token.kind == TOKEN_BRACED)
      add_column(self, token);
    else
      g_string_append_len(self->output, token.start, token.end - token.start);
  }
}

char *db_dialect_rewrite(const char *sql, const DbWord *words, const DbLayout *layout) {
  gsize length = strlen(sql);
  const Rewriter rewriter = {g_string_sized_new(length), words, layout};
  add_rewritten(&rewriter, sql, sql + length);
  return g_string_free(rewriter.output, FALSE);
}

/* The name that follows CREATE and `kind`, or NULL for any other statement. */
static char *name_created(const char *definition, const char *kind, Token *name) {
  Token first = token_at(definition);
  Token second = token_after(first);
  *name = token_after(second);
  return token_is(first, "CREATE") && token_is(second, kind)
             ? g_strndup(name->start, name->end - name->start)
             : NULL;
}

static void add_to_table(GString *created, const char *part) {
  g_string_truncate(created, strrchr(created->str, ')') - created->str);
  while (g_ascii_isspace(created->str[created->len - 1]))
    g_string_truncate(created, created->len - 1);
  g_string_append_printf(created, ",\n  %s\n)", part);
}

static gboolean has_primary_key(const char *created) {
  return strstr(created, "PRIMARY KEY") != NULL || strstr(created, "SERIAL_KEY") != NULL;
}

/* If `definition` is CREATE INDEX name ON table (...), declares that inside the table's own. */
static gboolean fold_index(GString *created, const char *table, const char *definition) {
  Token name;
  g_autofree char *index = name_created(definition, "INDEX", &name);
  Token indexed = token_after(token_after(name));
  if (index == NULL || !token_is(indexed, table))
    return FALSE;
  g_autofree char *part = g_strconcat("INDEX ", index, indexed.end, NULL);
  add_to_table(created, part);
  return TRUE;
}

GPtrArray *db_dialect_definitions(const DbDialect *self, const GPtrArray *definitions,
                                  gboolean needs_keys) {
  g_autoptr(GPtrArray) statements = text_list_new();
  for (guint next = 0; next < definitions->len;) {
    g_autoptr(GString) statement = g_string_new(definitions->pdata[next++]);
    Token name;
    g_autofree char *table = name_created(statement->str, "TABLE", &name);
    while (table != NULL && self->has_inline_indexes && next < definitions->len &&
           fold_index(statement, table, definitions->pdata[next]))
      next++;
    if (table != NULL && needs_keys && !has_primary_key(statement->str))
      add_to_table(statement, self->hidden_key);
    if (table != NULL && self->table_options != NULL)
      g_string_append_printf(statement, " %s", self->table_options);
    g_ptr_array_add(statements, db_dialect_rewrite(statement->str, self->definition_words, NULL));
  }
  return self->adapt_definitions != NULL ? self->adapt_definitions(statements)
                                         : g_steal_pointer(&statements);
}
