/* One of the metadata's lists whose entries have ids, while a request edits it. It is indexed when
 * it is first used, and from then on each step takes constant time. */
#pragma once

#include "iceberg/update/members.h"

/* Writes a text that is the same for entries which Iceberg takes for the same. */
typedef void (*Describe)(const json_t *entry, GString *description);

typedef struct Roster Roster;

/* The metadata must outlive the roster. */
Roster *roster_new(json_t *metadata, const char *list_name, const char *id_name);
void roster_free(Roster *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* A key is an id that is text, or the ID_KEY of one that is a number. */
json_t *roster_get(Roster *self, const char *key);
gboolean roster_remove(Roster *self, const char *key);
gsize roster_size(Roster *self);

/* At the end, or in the place of the entry with its id. */
void roster_put(Roster *self, json_t *entry);

/* Sets the entry's id to that of one like it. If there is none, the entry is added, with an id that
 * is above all others and at least `lowest_id`. */
gboolean roster_adopt(Roster *self, json_t *entry, Describe describe, gint64 lowest_id,
                      gboolean *is_added, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Gives the metadata a new list, if anything changed. */
void roster_store(Roster *self);

/* Helpers for a Describe. No two sequences of values give the same text. */
void describe_text(const char *text, GString *description);
void describe_value(const json_t *value, GString *description);
