#include "hive/filter_brackets.h"

#include "base/error.h"
#include "config/settings.h"

/* Whatever reads a filter recurses. Open brackets take only memory. */
enum { DEEPEST = 500, MOST_OPEN = 100 * 1000 };

typedef struct {
  Filter *filter;
  /* Brackets that count: within it, and around it. */
  guint inner_depth;
  guint outer_depth;
} Piece;

/* What one bracket holds so far: the alternatives that are complete, and the one being read. */
typedef struct {
  Piece any;
  Piece all;
} Level;

struct Brackets {
  GArray *levels;
};

static void level_clear(gpointer level) {
  g_clear_pointer(&((Level *)level)->any.filter, filter_free);
  g_clear_pointer(&((Level *)level)->all.filter, filter_free);
}

Brackets *brackets_new(void) {
  Brackets *self = g_new(Brackets, 1);
  self->levels = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Level)), 1);
  g_array_set_clear_func(self->levels, level_clear);
  return self;
}

void brackets_free(Brackets *self) {
  g_array_unref(self->levels);
  g_free(self);
}

static Level *innermost(const Brackets *self) {
  return &g_array_index(self->levels, Level, self->levels->len - 1);
}

static gboolean check_depth(guint depth, GError **error) {
  const gint64 deepest = MIN(settings()->max_filter_depth, DEEPEST);
  return depth <= deepest ||
         fail(error, ERROR_LIMIT, "The filter nests deeper than %d brackets (limits.filter-depth)",
              (int)deepest);
}

static Piece take(Piece *piece) {
  const Piece taken = *piece;
  *piece = (Piece){0};
  return taken;
}

/* A list of that kind sheds its brackets, and anything else becomes a list of one. */
static Piece as_list(Piece piece, FilterKind kind) {
  if (piece.filter->kind == kind)
    return (Piece){piece.filter, piece.inner_depth, 0};
  Filter *list = filter_group_new(kind);
  g_ptr_array_add(list->operands, piece.filter);
  return (Piece){list, piece.inner_depth + piece.outer_depth, 0};
}

static gboolean join(Piece *left, FilterKind kind, Piece right, GError **error) {
  if (left->filter == NULL) {
    *left = right;
    return TRUE;
  }
  *left = as_list(*left, kind);
  right = as_list(right, kind);
  g_ptr_array_extend_and_steal(left->filter->operands, g_steal_pointer(&right.filter->operands));
  filter_free(right.filter);
  left->inner_depth = MAX(left->inner_depth, right.inner_depth);
  return check_depth(left->inner_depth, error);
}

gboolean brackets_open(Brackets *self, GError **error) {
  g_array_set_size(self->levels, self->levels->len + 1);
  return self->levels->len <= MOST_OPEN || check_depth(self->levels->len, error);
}

gboolean brackets_are_open(const Brackets *self) {
  return self->levels->len > 1;
}

gboolean brackets_add_term(Brackets *self, Filter *term, GError **error) {
  return join(&innermost(self)->all, FILTER_AND, (Piece){.filter = term}, error);
}

gboolean brackets_add_or(Brackets *self, GError **error) {
  Level *level = innermost(self);
  return join(&level->any, FILTER_OR, take(&level->all), error);
}

gboolean brackets_close(Brackets *self, GError **error) {
  if (!brackets_add_or(self, error))
    return FALSE;
  Piece inside = take(&innermost(self)->any);
  inside.outer_depth++;
  g_array_set_size(self->levels, self->levels->len - 1);
  return join(&innermost(self)->all, FILTER_AND, inside, error);
}

Filter *brackets_finish(Brackets *self, GError **error) {
  Piece *whole = &innermost(self)->any;
  return brackets_add_or(self, error) && check_depth(whole->inner_depth + whole->outer_depth, error)
             ? take(whole).filter
             : NULL;
}
