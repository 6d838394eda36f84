/* For a change that is worked out from rows that nobody holds, and so may find them changed. That
 * is not the client's conflict: the server starts again. */
#pragma once

#include <glib.h>

/* The last two set the error. */
typedef enum { RACE_WON, RACE_LOST, RACE_FAILED } Race;

/* Fails with ERROR_BUSY if it has done nothing but lose for rest.lock-wait. */
gboolean race_until_won(Race (*run)(gpointer data, GError **error), gpointer data,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* How many this node has lost. */
guint64 races_lost(void);
