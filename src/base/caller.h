#pragma once

typedef enum {
  NOT_PROVED,
  PROVED_BY_CERTIFICATE,
  PROVED_BY_KERBEROS,
  PROVED_BY_TOKEN,
  PROVED_BY_BEARER,
} Proof;

/* Who a connection has shown itself to be: a certificate's common name, a whole principal, or a
 * token's owner. */
typedef struct {
  Proof proof;
  char *name;
} Identity;

/* Who is making a call, for the records and the log. */
typedef struct {
  const char *peer;
  /* The name that was proved, or else the one that the client claims. NULL if there is neither. */
  const char *user;
} Caller;
