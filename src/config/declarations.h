/* The table in settings.c: every setting's name, kind and default. */
#pragma once

#include <glib.h>

#define PROXY_PREFIX "tokens.proxy-user."

typedef enum { TEXT, DURATION, DURATION_OR_OFF, COUNT, LIMIT, SIZE, SWITCH, CHOICE, UMASK } Kind;

typedef struct {
  const char *name;
  size_t offset;
  Kind kind;
  const char *initial;
  const char *choices;
  gboolean is_secret;
} Declaration;

/* Each ends in {0}. Those of a proxy user are named by what follows the user's name. */
extern const Declaration declarations[];
extern const Declaration proxy_declarations[];

/* In any case. NULL if there is none. */
const Declaration *declaration_of(const char *name);

/* Whether the name is like SECTION.bucket.NAME.KEY. */
gboolean declaration_names_a_bucket(const char *name);
/* For such a name, that of SECTION.KEY, or NULL. */
const Declaration *declaration_for_all_buckets(const char *name);
/* The offset in BucketSettings, or -1 for a setting that cannot differ by bucket. */
gssize declaration_bucket_offset(const Declaration *self);
