/* Amazon's signature, version 4. libcurl's own, before 8.3, signs queries wrongly. */
#pragma once

#include "warehouse/s3/keys/s3_keys.h"

/* A query in the form that is both sent and signed. `pairs` has names and values in turn, and ends
 * in NULL. Those with a NULL value are left out. */
char *s3_signature_query(const char *const *pairs);

typedef struct {
  const char *method;
  /* Both as they are sent. */
  const char *path;
  const char *query;
  const char *body;
  const char *region;
  /* A body that is not text. */
  GBytes *content;
  /* Google's own spelling of the same signature. It refuses a mix of its headers and Amazon's. */
  gboolean is_googles;
} S3Signed;

/* `headers` maps names in lower case to values. All of them are signed, and those of the signature
 * are added. */
void s3_signature_add(GHashTable *headers, const S3Signed *request, const S3Keys *keys);
