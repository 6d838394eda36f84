/* From a client's request to the rows of its lock. */
#pragma once

#include "store/lock/lock_store.h"
#include "wire/types.h"

/* The server has just looked at the tables that it locks for itself. */
typedef enum { LOCK_OF_CLIENT, LOCK_OF_OWN_COMMIT } LockOrigin;

/* Checks the request and decides if it is a commit lock. The rows' text is kept in `texts`. */
LockRows *lock_request_rows(Db *db, const HmsLockRequest *request, LockOrigin origin,
                            GStringChunk *texts, GError **error) G_GNUC_WARN_UNUSED_RESULT;

HmsLockType lock_type_on_wire(LockType type);
