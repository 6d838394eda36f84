/* The names of any number of files, in a fixed space: a Bloom filter. It never misses one that was
 * added, and with ten million of them, wrongly has one other in two hundred.
 *
 * Only the last name counts, so no other spelling of a folder, and no link, can hide a file. */
#pragma once

#include <glib.h>

typedef struct NameFilter NameFilter;
NameFilter *name_filter_new(void);
void name_filter_free(NameFilter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameFilter, name_filter_free)

void name_filter_add(NameFilter *self, const char *location);
gboolean name_filter_may_have(const NameFilter *self, const char *location);
