/* A request to the REST door and its reply, apart from the HTTP library that carries them. */
#pragma once

#include "iceberg/text/metadata_share.h"
#include "wire/budget.h"

typedef struct {
  const char *method;
  /* These two are as they were sent, with their escapes. */
  const char *path;
  GHashTable *query;
  /* Headers, or NULL. */
  const char *if_none_match;
  const char *idempotency_key;
  const char *origin;
  GString *body;
  WireBudget budget;
} RestRequest;

/* Starts zeroed, and must not be moved. */
typedef struct {
  guint status;
  /* Of GBytes, which make one JSON text. NULL for none. */
  GPtrArray *body;
  char *etag;
  /* Nothing was written, and the same request may soon work. */
  gboolean invites_retry;
  /* It pays for the body until that has been sent. */
  MetadataShare share;
} RestReply;

void rest_reply_clear(RestReply *self);

/* Takes over the piece. */
void rest_reply_add(RestReply *self, GBytes *piece);
void rest_reply_add_text(RestReply *self, const char *text);
gsize rest_reply_size(const RestReply *self);
