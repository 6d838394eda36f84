/* iceberg.verify: looking at a new pointer's file before the table takes it.
 *
 * The looking comes before the transaction, and the judging inside it, because only a request that
 * turns out to move the pointer may be refused: a resend's file may have been cleaned up since. */
#pragma once

#include <glib.h>

typedef struct Verification Verification;

/* Takes at most 2 s. `base` is the pointer that the request builds on, or NULL. Returns NULL if
 * there is no pointer. */
Verification *verification_run(const char *pointer, const char *base);
void verification_free(Verification *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verification, verification_free)

/* The file's UUID, if it is known not to be the base's. `self` may be NULL. */
const char *verification_new_uuid(const Verification *self);
/* The UUID in some other file, or NULL if it cannot be had by that monotonic time. */
char *verification_read_uuid(const char *pointer, gint64 deadline);

/* Fails with ERROR_META if the file is certainly missing or is not Iceberg metadata, or if its new
 * UUID `is_another_tables`. One that could not be read is accepted and counted. `self` may be NULL.
 */
gboolean verification_judge(const Verification *self, const char *table, gboolean is_another_tables,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
