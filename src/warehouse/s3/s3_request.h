/* One signed request to S3, with its retries. */
#pragma once

#include "warehouse/http_client.h"
#include "warehouse/location.h"

typedef struct {
  const char *method;
  /* Any place in the bucket. */
  const Location *bucket;
  const char *key;
  /* Names and values in turn, ending in NULL. Those with a NULL value are left out. */
  const char *const *query;
  /* A map, with names in lower case. It and the body, which is XML, may be NULL. */
  GHashTable *headers;
  const char *body;
  /* If set, the reply counts only if this is its top element and has an ETag. S3 sends its 200
   * before it copies, so the status alone says nothing. */
  const char *result;
  /* How many bytes S3 must copy before it can answer. */
  gint64 size;
  /* An object's bytes, in place of a body. */
  GBytes *content;
} S3Request;
#define S3_PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A request with this header is signed in Google's way. */
#define GOOGLE_CONDITION "x-goog-if-generation-match"

/* For Content-MD5. */
char *s3_md5_in_base64(gconstpointer bytes, gsize size);

/* Fails with ERROR_FILE_MISSING for a key that is not there. */
gboolean s3_send(const S3Request *request, HttpTransfer *transfer,
                 GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For when the reply is of no interest. */
gboolean s3_send_plain(const S3Request *request, GError **error);

/* Whether an error code means that the same request may work later. */
gboolean s3_code_may_pass(const char *code);
