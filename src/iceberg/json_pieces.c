#include "iceberg/json_pieces.h"

#include "base/error.h"

enum {
  /* Iceberg's Java library stops at 1,000. */
  MAX_DEPTH = 1024,
  /* Iceberg has some thirty top-level keys. */
  MAX_SKELETON_SIZE = 1024 * 1024,
  MAX_SKELETON_MEMBERS = 1000,
  /* The depths inside the document's own braces, and inside one of its containers. */
  TOP_LEVEL = 1,
  PIECE_LEVEL = 2,
};

enum { ENDS_TEXT = 1, IS_SPACE = 2, IS_WORD = 4 };

static const guint8 classes[256] = {
    [0 ... 8] = ENDS_TEXT,   ['\t' ... '\n'] = ENDS_TEXT | IS_SPACE,
    [11 ... 12] = ENDS_TEXT, ['\r'] = ENDS_TEXT | IS_SPACE,
    [14 ... 31] = ENDS_TEXT, [' '] = IS_SPACE,
    ['"'] = ENDS_TEXT,       ['\\'] = ENDS_TEXT,
    ['0' ... '9'] = IS_WORD, ['a' ... 'z'] = IS_WORD,
    ['+'] = IS_WORD,         ['-'] = IS_WORD,
    ['.'] = IS_WORD,         [':'] = IS_WORD,
    ['E'] = IS_WORD,
};

struct JsonPieces {
  JsonLimits limits;
  PieceVisitor visit;
  gpointer data;

  guint64 offset;
  guint depth;
  char closers[MAX_DEPTH];
  gboolean has_begun;
  /* Where bytes are kept: the skeleton, the piece, or nowhere. */
  GString *sink;

  gboolean in_string;
  gboolean in_escape;
  gsize string_start;
  gsize string_size;

  GString *skeleton;
  gsize skeleton_members;
  gsize complete_size;
  gsize peeked_size;
  gsize key_start;
  char *key;

  GString *piece;
  gsize piece_values;
  gboolean piece_has_content;
  gboolean piece_is_first;
};

JsonPieces *json_pieces_new(const JsonLimits *limits, PieceVisitor visit, gpointer data) {
  JsonPieces *self = g_new0(JsonPieces, 1);
  self->limits = *limits;
  self->visit = visit;
  self->data = data;
  self->skeleton = g_string_new(NULL);
  self->piece = g_string_new(NULL);
  self->sink = self->skeleton;
  return self;
}

void json_pieces_free(JsonPieces *self) {
  g_string_free(self->skeleton, TRUE);
  g_string_free(self->piece, TRUE);
  g_free(self->key);
  g_free(self);
}

static gboolean fail_here(const JsonPieces *self, GError **error) {
  return fail(error, ERROR_DAMAGED, "it is not valid JSON at or before byte %" G_GUINT64_FORMAT,
              self->offset + 1);
}

static gboolean fail_crowded(GError **error) {
  return fail(error, ERROR_DAMAGED, "its top level is too large for Iceberg metadata");
}

static json_t *parse(const char *text, gsize size, json_error_t *fault) {
  return json_loadb(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, fault);
}

/* Valid JSON that Java can write: a huge integer, a NUL in a key, or half a surrogate pair. */
static gboolean is_beyond_jansson(const json_error_t *fault) {
  return json_error_code(fault) == json_error_numeric_overflow ||
         json_error_code(fault) == json_error_null_byte_in_key ||
         g_str_has_prefix(fault->text, "invalid Unicode");
}

static void keep(JsonPieces *self, const guint8 *bytes, gsize size) {
  if (self->sink == NULL)
    return;
  const gsize limit = self->sink == self->piece ? self->limits.piece_size : MAX_SKELETON_SIZE;
  /* A string may yet be emptied, so it is measured when it ends. */
  if (!self->in_string && self->sink->len + size > limit)
    self->sink = NULL;
  else
    g_string_append_len(self->sink, (const char *)bytes, (gssize)size);
}

static gboolean piece_is_member(const JsonPieces *self) {
  return self->closers[PIECE_LEVEL - 1] == '}';
}

static void begin_piece(JsonPieces *self) {
  self->piece_values = 1;
  self->piece_has_content = FALSE;
  self->sink = self->offset < self->limits.parsed_size ? self->piece : NULL;
  g_string_assign(self->piece, piece_is_member(self) ? "{" : "");
}

static gboolean end_piece(JsonPieces *self, GError **error) {
  if (!self->piece_has_content)
    return fail_here(self, error);
  if (self->offset >= self->limits.parsed_size)
    return TRUE;
  g_autoptr(json_t) piece = NULL;
  if (self->sink != NULL && self->piece_values <= self->limits.piece_values) {
    json_error_t fault;
    g_string_append(self->piece, piece_is_member(self) ? "}" : "");
    piece = parse(self->piece->str, self->piece->len, &fault);
    if (piece == NULL && !is_beyond_jansson(&fault))
      return fail_here(self, error);
  }
  if (self->visit != NULL)
    self->visit(self->key, piece, self->data);
  return TRUE;
}

static gboolean begin_container(JsonPieces *self, GError **error) {
  const char *rest = self->skeleton->str + self->key_start;
  g_autoptr(json_t) key =
      json_loadb(rest, strlen(rest), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
  if (!json_is_string(key))
    return fail_here(self, error);
  /* Each key serves once, so no document makes it be decoded over and over. */
  self->key_start = self->skeleton->len;
  g_free(self->key);
  self->key = g_strdup(json_string_value(key));
  begin_piece(self);
  self->piece_is_first = TRUE;
  return TRUE;
}

static gboolean take_opener(JsonPieces *self, const guint8 *at, GError **error) {
  if (self->depth == MAX_DEPTH)
    return fail(error, ERROR_DAMAGED, "it is nested more than %d deep", MAX_DEPTH);
  self->has_begun = self->piece_has_content = TRUE;
  self->closers[self->depth++] = *at == '{' ? '}' : ']';
  self->piece_values++;
  keep(self, at, 1);
  if (self->depth != PIECE_LEVEL)
    return TRUE;
  return self->sink == NULL ? fail_crowded(error) : begin_container(self, error);
}

static gboolean take_closer(JsonPieces *self, const guint8 *at, GError **error) {
  if (self->closers[self->depth - 1] != (char)*at)
    return fail_here(self, error);
  if (self->depth == PIECE_LEVEL) {
    const gboolean is_empty = self->piece_is_first && !self->piece_has_content;
    if (!is_empty && !end_piece(self, error))
      return FALSE;
    self->sink = self->skeleton;
  }
  if (self->depth == TOP_LEVEL)
    self->complete_size = self->skeleton->len;
  self->depth--;
  keep(self, at, 1);
  return TRUE;
}

static gboolean take_comma(JsonPieces *self, const guint8 *at, GError **error) {
  if (self->depth == PIECE_LEVEL) {
    if (!end_piece(self, error))
      return FALSE;
    begin_piece(self);
    self->piece_is_first = FALSE;
    return TRUE;
  }
  if (self->depth == TOP_LEVEL) {
    if (++self->skeleton_members == MAX_SKELETON_MEMBERS)
      return fail_crowded(error);
    self->complete_size = self->skeleton->len;
  }
  self->piece_values++;
  keep(self, at, 1);
  return TRUE;
}

static void begin_string(JsonPieces *self, const guint8 *at) {
  if (self->depth == TOP_LEVEL)
    self->key_start = self->skeleton->len;
  keep(self, at, 1);
  self->in_string = self->piece_has_content = TRUE;
  self->string_start = self->sink != NULL ? self->sink->len : 0;
  self->string_size = 0;
}

static void take_text(JsonPieces *self, const guint8 *bytes, gsize size) {
  if (self->sink == NULL)
    return;
  if (self->string_size + size > self->limits.string_size) {
    self->string_size = self->limits.string_size + 1;
    g_string_truncate(self->sink, self->string_start);
  } else {
    self->string_size += size;
    keep(self, bytes, size);
  }
}

/* These two take what they can, and return where they stopped, or NULL on failure. */
static const guint8 *step_in_string(JsonPieces *self, const guint8 *start, const guint8 *end,
                                    GError **error) {
  const guint8 *at = start;
  while (!self->in_escape && at < end && !(classes[*at] & ENDS_TEXT))
    at++;
  if (at > start) {
    take_text(self, start, (gsize)(at - start));
    return at;
  }
  if (*at < ' ') {
    fail_here(self, error);
    return NULL;
  }
  if (*at == '"' && !self->in_escape) {
    self->in_string = FALSE;
    keep(self, at, 1);
  } else {
    self->in_escape = !self->in_escape;
    take_text(self, at, 1);
  }
  return at + 1;
}

static gboolean take_mark(JsonPieces *self, const guint8 *at, GError **error) {
  switch (*at) {
  case '"':
    begin_string(self, at);
    return TRUE;
  case '{':
  case '[':
    return take_opener(self, at, error);
  case '}':
  case ']':
    return take_closer(self, at, error);
  case ',':
    return take_comma(self, at, error);
  default:
    return fail_here(self, error);
  }
}

/* A run becomes one space, which still parts two words. */
static void take_space(JsonPieces *self) {
  const GString *sink = self->sink;
  if (sink != NULL && sink->len > 0 && sink->str[sink->len - 1] != ' ')
    keep(self, (const guint8 *)" ", 1);
}

static const guint8 *step_between_strings(JsonPieces *self, const guint8 *start, const guint8 *end,
                                          GError **error) {
  const guint8 class = classes[*start] & (IS_SPACE | IS_WORD);
  if (self->depth == 0 && class != IS_SPACE && self->has_begun)
    return fail_null(error, ERROR_DAMAGED, "it goes on after the end of its JSON");
  if (self->depth == 0 && class != IS_SPACE && *start != '{')
    return fail_null(error, ERROR_DAMAGED, "it is not a JSON object");
  if (class == 0)
    return take_mark(self, start, error) ? start + 1 : NULL;
  const guint8 *at = start + 1;
  while (at < end && (classes[*at] & class))
    at++;
  if (class == IS_SPACE) {
    take_space(self);
  } else {
    self->piece_has_content = TRUE;
    keep(self, start, (gsize)(at - start));
  }
  return at;
}

gboolean json_pieces_feed(JsonPieces *self, const guint8 *bytes, gsize size, GError **error) {
  for (gsize done = 0; done < size;) {
    const guint8 *at = bytes + done;
    const guint8 *next = self->in_string ? step_in_string(self, at, bytes + size, error)
                                         : step_between_strings(self, at, bytes + size, error);
    if (next == NULL)
      return FALSE;
    if (self->sink == NULL && self->depth < PIECE_LEVEL)
      return fail_crowded(error);
    self->offset += (gsize)(next - at);
    done += (gsize)(next - at);
  }
  return TRUE;
}

json_t *json_pieces_finish(JsonPieces *self, GError **error) {
  if (!self->has_begun)
    return fail_null(error, ERROR_DAMAGED, "it is empty");
  if (self->depth > 0)
    return fail_null(error, ERROR_DAMAGED,
                     "it is cut off after %" G_GUINT64_FORMAT " bytes of JSON", self->offset);
  json_t *skeleton = parse(self->skeleton->str, self->skeleton->len, NULL);
  return skeleton != NULL ? skeleton : fail_null(error, ERROR_DAMAGED, "it is not valid JSON");
}

json_t *json_pieces_peek(JsonPieces *self) {
  if (self->complete_size == self->peeked_size)
    return NULL;
  self->peeked_size = self->complete_size;
  g_autofree char *text = g_strdup_printf("%.*s}", (int)self->complete_size, self->skeleton->str);
  return parse(text, strlen(text), NULL);
}
