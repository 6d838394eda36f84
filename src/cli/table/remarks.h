/* What several of the table commands have to say. */
#pragma once

#include <glib.h>

/* Sentences that lack their full stops. */
void print_notes(const GPtrArray *notes);
/* To the standard error. */
void print_warning(const char *text);
