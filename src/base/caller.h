#pragma once

/* Who is making a call, for the records and the log. */
typedef struct {
  const char *peer;
  /* NULL until the client says. */
  const char *user;
} Caller;
