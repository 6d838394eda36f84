#include "db/rows.h"

#include "base/meter.h"

enum {
  METER_STEP = 32 * 1024,
  /* What a text takes in a struct, beyond its bytes. */
  STRUCT_TEXT_OVERHEAD = 56,
  SMALL_BLOCK = 4096,
  /* Malloc maps these, so they go back to the system whatever was allocated after them. */
  LARGE_BLOCK = 1024 * 1024,
  /* Smaller results are never dropped, so that nothing the pool reads for itself can be. */
  LARGE_RESULT = 2 * 1024 * 1024,
  /* Written back, it is well within the smallest max_allowed_packet in use. */
  PIECE = 256 * 1024,
};

struct DbRows {
  guint width;
  DbValue *cells;
  gsize cell_count;
  gsize capacity;
  GStringChunk *texts;
  /* For the texts past the first LARGE_RESULT bytes, or NULL. */
  GStringChunk *more_texts;
  /* Row numbers in sorted order, or NULL for the order of arrival. */
  guint *order;
  guint key_count;
  guint rows_visited;
  const DbValue *current;
  const DbDrain *drain;

  Meter *meter;
  /* The memory of the rows and of what will be built from them, and how much the meter knows of. */
  gsize weight;
  gsize metered;
  gboolean is_dropped;
};

DbRows *db_rows_new(guint width) {
  DbRows *self = g_new0(DbRows, 1);
  self->width = MAX(width, 1);
  self->texts = g_string_chunk_new(SMALL_BLOCK);
  self->meter = meter_current();
  return self;
}

DbRows *db_rows_new_draining(guint width, const DbDrain *drain) {
  DbRows *self = db_rows_new(width);
  self->drain = drain;
  return self;
}

static void drop_cells(DbRows *self) {
  g_clear_pointer(&self->cells, g_free);
  g_clear_pointer(&self->texts, g_string_chunk_free);
  g_clear_pointer(&self->more_texts, g_string_chunk_free);
  self->cell_count = 0;
  self->is_dropped = TRUE;
}

void db_rows_free(DbRows *self) {
  drop_cells(self);
  meter_remove(self->meter, self->metered);
  g_free(self->order);
  g_free(self);
}

static gsize weight_of(const DbRows *self, const DbValue *cell) {
  if (cell->type < DB_TEXT)
    return sizeof *cell;
  const gboolean is_copied = self->meter != NULL && !self->meter->rows_stay_plain;
  return sizeof *cell + cell->length + 1 + (is_copied ? cell->length + STRUCT_TEXT_OVERHEAD : 0);
}

static void report_weight(DbRows *self) {
  const gboolean has_room = meter_add(self->meter, self->weight - self->metered);
  self->metered = self->weight;
  if (!has_room && self->weight > LARGE_RESULT)
    drop_cells(self);
}

static const char *keep_text(DbRows *self, const DbValue *cell) {
  if (self->more_texts == NULL && self->weight > LARGE_RESULT)
    self->more_texts = g_string_chunk_new(LARGE_BLOCK);
  return g_string_chunk_insert_len(self->more_texts != NULL ? self->more_texts : self->texts,
                                   cell->length > 0 ? cell->text : "", cell->length);
}

/* Doubling would leave much unused that the meter does not know of. */
static void grow(DbRows *self) {
  const gboolean is_large = self->capacity * sizeof(DbValue) >= LARGE_RESULT;
  self->capacity += is_large ? self->capacity / 8 : MAX(self->capacity, 32);
  self->cells = g_renew(DbValue, self->cells, self->capacity);
}

static void drain_piece(DbRows *self) {
  self->drain->take(self, self->drain->data);
  g_string_chunk_clear(self->texts);
  g_clear_pointer(&self->more_texts, g_string_chunk_free);
  meter_remove(self->meter, self->metered);
  self->cell_count = self->rows_visited = self->weight = self->metered = 0;
}

void db_rows_add_cell(DbRows *self, DbValue cell) {
  self->weight += weight_of(self, &cell);
  if (self->weight - self->metered >= METER_STEP)
    report_weight(self);
  if (self->is_dropped)
    return;
  if (cell.type >= DB_TEXT)
    cell.text = keep_text(self, &cell);
  if (self->cell_count == self->capacity)
    grow(self);
  self->cells[self->cell_count++] = cell;
  if (self->drain != NULL && self->weight >= PIECE && self->cell_count % self->width == 0)
    drain_piece(self);
}

guint db_rows_count(const DbRows *self) {
  return self->cell_count / self->width;
}

gboolean db_seek(DbRows *self, guint place) {
  if ((gsize)place * self->width >= self->cell_count)
    return FALSE;
  gsize row = self->order != NULL ? self->order[place] : place;
  self->current = &self->cells[row * self->width];
  self->rows_visited = place + 1;
  return TRUE;
}

gboolean db_next(DbRows *self) {
  return db_seek(self, self->rows_visited);
}

static gint64 as_integer(const DbValue *cell) {
  switch (cell->type) {
  case DB_INTEGER:
    return cell->integer;
  case DB_REAL:
    return (gint64)cell->real;
  case DB_TEXT: /* MySQL sends the DECIMAL results of SUM and of some unions as text. */
    return g_ascii_strtoll(cell->text, NULL, 10);
  default:
    return 0;
  }
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer rows) {
  const DbRows *self = rows;
  const DbValue *left_row = &self->cells[(gsize) * (const guint *)left * self->width];
  const DbValue *right_row = &self->cells[(gsize) * (const guint *)right * self->width];
  for (guint key = 0; key < self->key_count; key++) {
    gint64 left_key = as_integer(&left_row[key]);
    gint64 right_key = as_integer(&right_row[key]);
    if (left_key != right_key)
      return left_key < right_key ? -1 : 1;
  }
  return 0;
}

void db_rows_sort(DbRows *self, guint key_count) {
  guint count = db_rows_count(self);
  self->key_count = key_count;
  self->order = g_renew(guint, self->order, count + 1);
  gboolean is_sorted = TRUE;
  for (guint row = 0; row < count; row++) {
    self->order[row] = row;
    is_sorted = is_sorted &&
                (row == 0 || compare_rows(&self->order[row - 1], &self->order[row], self) <= 0);
  }
  if (!is_sorted)
    qsort_r(self->order, count, sizeof(guint), compare_rows, self);
}

guint db_rows_search(DbRows *self, gint64 key) {
  guint low = 0;
  for (guint high = db_rows_count(self); low < high;) {
    guint middle = low + (high - low) / 2;
    if (as_integer(&self->cells[(gsize)self->order[middle] * self->width]) < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const DbValue *db_cell(const DbRows *self, guint column) {
  g_assert(self->current != NULL && column < self->width);
  return &self->current[column];
}

gboolean db_is_null(const DbRows *self, guint column) {
  return db_cell(self, column)->type == DB_NULL;
}

const char *db_text(const DbRows *self, guint column) {
  const DbValue *cell = db_cell(self, column);
  return cell->type >= DB_TEXT ? cell->text : NULL;
}

gint64 db_integer(const DbRows *self, guint column) {
  return as_integer(db_cell(self, column));
}

int db_int(const DbRows *self, guint column) {
  return (int)db_integer(self, column);
}

double db_real(const DbRows *self, guint column) {
  const DbValue *cell = db_cell(self, column);
  if (cell->type == DB_TEXT)
    return g_ascii_strtod(cell->text, NULL);
  return cell->type == DB_REAL ? cell->real : (double)as_integer(cell);
}

gboolean db_take_integer(DbRows *rows, gint64 *value) {
  if (rows == NULL)
    return FALSE;
  *value = db_next(rows) ? db_integer(rows, 0) : 0;
  db_rows_free(rows);
  return TRUE;
}

GPtrArray *db_take_texts(DbRows *rows) {
  if (rows == NULL)
    return NULL;
  GPtrArray *texts = g_ptr_array_new_full(db_rows_count(rows), g_free);
  while (db_next(rows))
    if (!db_is_null(rows, 0))
      g_ptr_array_add(texts, g_strdup(db_text(rows, 0)));
  db_rows_free(rows);
  return texts;
}

GArray *db_take_ids(DbRows *rows) {
  if (rows == NULL)
    return NULL;
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(gint64));
  while (db_next(rows))
    if (!db_is_null(rows, 0))
      g_array_append_vals(ids, &(gint64){db_integer(rows, 0)}, 1);
  db_rows_free(rows);
  return ids;
}
