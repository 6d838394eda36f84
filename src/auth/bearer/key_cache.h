/* Keeps an issuer's keys fresh, on a thread of its own. So a caller whose key is known never waits
 * for the issuer, and while that is down its last keys stand. */
#pragma once

#include "auth/bearer/key_source.h"

typedef struct KeyCache KeyCache;

/* Reads the keys if they are in a file, but asks nobody. Fails with ERROR_USAGE. */
KeyCache *key_cache_new(const Settings *chosen, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* It does not wait for a reading in progress. */
void key_cache_free(KeyCache *self);

/* Begins to read. Until that succeeds it has the keys of `previous`, if those are the same
 * issuer's. `previous` may be NULL. */
void key_cache_start(KeyCache *self, KeyCache *previous);

/* A reference to the keys at hand, or NULL. */
KeySet *key_cache_get(KeyCache *self);

/* Waits for a reading that begins after this call. Callers share readings, and there is at most one
 * a second. Fails with ERROR_STORAGE. */
KeySet *key_cache_renew(KeyCache *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
