#include "iceberg/text/recent_texts.h"

#include "config/settings.h"

/* The first is some 600 snapshots. */
enum { LARGEST_TEXT = 512 * 1024, MOST_ROOM = 64 * 1024 * 1024, PART_OF_MEMORY = 32 };
enum { COST_OF_ENTRY = 512, COST_OF_SPAN = 64 };

static struct {
  GMutex mutex;
  GHashTable *by_location;
  /* The one that was used last comes first. */
  GQueue order;
  gsize size;
} kept;

gsize recent_texts_room(void) {
  return MIN(settings()->rest_metadata_memory / PART_OF_MEMORY, MOST_ROOM);
}

gboolean recent_texts_take(gsize size) {
  return size <= LARGEST_TEXT;
}

static void clear(gpointer text) {
  RecentText *self = text;
  g_free(self->location);
  g_bytes_unref(self->json);
  json_decref(self->tree);
  g_clear_pointer(&self->spans, g_hash_table_unref);
}

void recent_text_unref(RecentText *self) {
  g_atomic_rc_box_release_full(self, clear);
}

/* A text's buffer may be twice its length. */
static gsize size_of(const RecentText *self) {
  return COST_OF_ENTRY + strlen(self->location) + 2 * g_bytes_get_size(self->json) +
         self->tree_size +
         (self->spans != NULL ? g_hash_table_size(self->spans) * COST_OF_SPAN : 0);
}

/* Freeing a tree takes a while, so that is left until the mutex has been let go. */
static void evict(const char *location, GPtrArray *evicted) {
  RecentText *text = location != NULL ? g_hash_table_lookup(kept.by_location, location) : NULL;
  if (text == NULL)
    return;
  g_hash_table_remove(kept.by_location, location);
  g_queue_unlink(&kept.order, &text->link);
  kept.size -= size_of(text);
  g_ptr_array_add(evicted, text);
}

static RecentText *copy_of(const RecentText *parts) {
  RecentText *self = g_atomic_rc_box_new(RecentText);
  *self = (RecentText){.location = g_strdup(parts->location),
                       .json = g_bytes_ref(parts->json),
                       .kind = parts->kind,
                       .tree = json_incref(parts->tree),
                       .spans = parts->spans != NULL ? g_hash_table_ref(parts->spans) : NULL,
                       .tree_size = parts->tree_size,
                       .link.data = self};
  return self;
}

void recent_texts_add(const RecentText *parts, const char *predecessor) {
  if (!recent_texts_take(g_bytes_get_size(parts->json)))
    return;
  RecentText *text = copy_of(parts);
  g_autoptr(GPtrArray) evicted = g_ptr_array_new_with_free_func((GDestroyNotify)recent_text_unref);
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kept.mutex);
  if (kept.by_location == NULL)
    kept.by_location = g_hash_table_new(g_str_hash, g_str_equal);
  evict(predecessor, evicted);
  evict(text->location, evicted);
  g_hash_table_insert(kept.by_location, text->location, text);
  g_queue_push_head_link(&kept.order, &text->link);
  kept.size += size_of(text);
  while (kept.size > recent_texts_room())
    evict(((RecentText *)g_queue_peek_tail(&kept.order))->location, evicted);
}

RecentText *recent_texts_find(const char *location) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kept.mutex);
  RecentText *text = kept.by_location != NULL && location != NULL
                         ? g_hash_table_lookup(kept.by_location, location)
                         : NULL;
  if (text == NULL)
    return NULL;
  g_queue_unlink(&kept.order, &text->link);
  g_queue_push_head_link(&kept.order, &text->link);
  return g_atomic_rc_box_acquire(text);
}
