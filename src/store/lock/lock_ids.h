/* NEXT_LOCK_ID. Whoever moves it holds it until their transaction ends. By then all the rows of
 * their lock must be there: a low id that appeared late would overlook a higher one already
 * granted.
 */
#pragma once

#include "store/lock/lock_store.h"

/* Takes `count` ids, for locks whose rows are all in `locks`, and sets its `now`. */
gboolean lock_ids_take(Db *db, LockRows *locks, guint count, gint64 *first, gboolean *has_rivals,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* An id that the counter will not reach for many minutes. Nothing is held. */
gboolean lock_ids_choose_far(Db *db, gint64 *id, gint64 *now,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Takes that id, if it is not too late. Those before it are never used. */
gboolean lock_ids_skip_past(Db *db, gint64 id, gboolean *is_in_time,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
