/* What the subcommands' command lines have in common. */
#pragma once

#include "config/settings.h"
#include "config/site/site.h"

typedef struct {
  /* Such as "schema init", and what follows it in the usage line. */
  const char *command;
  const char *operands;
  const char *summary;
  const char *examples;
  guint fewest_operands;
  guint most_operands;
} Usage;

/* Parses the options, and returns the operands. Either list of entries may be NULL. */
GStrv options_parse(const Usage *usage, const GOptionEntry *entries,
                    const GOptionEntry *more_entries, char **arguments,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The options that choose settings: those that find the store, and the rest for a server. */
const GOptionEntry *options_for_store(void);
const GOptionEntry *options_for_server(void);
/* --warehouse alone, for a command that only looks at files. */
GOptionEntry option_for_warehouse(void);

/* The settings that those options give. Files are read each time, so this also serves a reload. */
Settings *options_load_settings(Purpose purpose, GError **error) G_GNUC_WARN_UNUSED_RESULT;
