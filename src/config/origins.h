/* Where each setting came from. A source never overrides a stronger one, in whatever order the two
 * are read. */
#pragma once

#include "config/settings.h"

/* From the weakest. */
typedef enum { FROM_DEFAULT, FROM_SITE, FROM_CONFIG, FROM_ENVIRONMENT, FROM_FLAG } Source;

typedef struct {
  Source source;
  /* The file, variable or flag. NULL for a default, Hive's too. */
  const char *place;
  /* The key that stands for the setting there, if it is another, or NULL. */
  const char *key;
} Origin;

typedef struct {
  Origin origin;
  /* As it was given. */
  char *value;
} GivenValue;

/* GivenValue, by the setting's name. */
GHashTable *origins_new(void);

/* Sets it, unless a stronger source has. */
gboolean origins_set(Settings *into, const char *name, const char *value, Origin origin,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same for a value that the caller has put in force in another way. */
void origins_note(Settings *into, const char *name, const char *value, Origin origin);

/* FROM_DEFAULT if nothing set it. */
Origin origins_get(const Settings *from, const char *name);
