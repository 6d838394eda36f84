/* Where a store is, and how to get in. */
#pragma once

#include <glib.h>

typedef struct {
  const char *url;
  /* For a URL that has none. NULL stands for store.password, which a reload may change. */
  const char *password;
  /* An embedded store's file is made if it is missing, and readied for readers beside a writer. */
  gboolean may_create;
} DbAddress;
