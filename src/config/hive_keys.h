/* Hive's keys that mean what one of our settings does, with the same values. */
#pragma once

#include <glib.h>

typedef struct {
  const char *setting;
  /* What follows "metastore." in Hive 3's name. */
  const char *key;
  /* Hive 2's name, unless that is the same behind "hive.". */
  const char *older_name;
} HiveKey;

/* It ends in {0}. */
extern const HiveKey hive_keys[];

/* What follows "metastore." in the newer spelling of a name, or NULL. */
const char *hive_key_of(const char *name);
/* The value in force for such a key, or NULL if nothing here corresponds to it. */
char *hive_key_value(const char *key);
