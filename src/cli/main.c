#include "base/error.h"
#include "base/log_queue.h"
#include "base/text.h"
#include "cli/commands.h"

#include <config.h>
#include <locale.h>
#include <openssl/crypto.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

#if !GLIB_CHECK_VERSION(2, 76, 0)
/* Older GLib has an allocator of its own, which keeps what large calls free. It can be turned off
 * only before the library starts. */
static void use_malloc_for_slices(void) {
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  g_slice_set_config(G_SLICE_CONFIG_ALWAYS_MALLOC, TRUE);
  G_GNUC_END_IGNORE_DEPRECATIONS
}
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    use_malloc_for_slices;
#endif

typedef struct {
  const char *group;
  const char *name;
  gboolean (*run)(char **arguments, GError **error);
  const char *summary;
} Command;

static const Command commands[] = {
    {NULL, "serve", command_serve, "Serve the Hive Metastore protocol"},
    {"config", "show", command_config_show, "Print the settings, and where each came from"},
    {"schema", "init", command_schema_init, "Create Hive's tables in an empty database"},
    {"schema", "check", command_schema_check, "Say whether a database is ready to be served"},
    {"schema", "utf8", command_schema_utf8, "Convert the columns to hold any language"},
    {"store", "copy", command_store_copy, "Back up a catalog, or move it to another database"},
    {NULL, "status", command_status, "List the live nodes, and describe the store"},
    {NULL, "audit", command_audit, "List who changed what, and who was denied"},
    {"policy", "explain", command_policy_explain,
     "Say which rule allows an access, or why none does"},
    {NULL, "locks", command_locks, "List locks: who holds them and who waits"},
    {NULL, "unlock", command_unlock, "Remove a lock"},
    {"table", "list", command_table_list, "List tables, or those that were dropped"},
    {"table", "show", command_table_show, "Show a table's pointer, schema and locks"},
    {"table", "check", command_table_check, "Look for a table's missing and damaged files"},
    {"table", "health", command_table_health, "Rank tables by their need of maintenance"},
    {"table", "history", command_table_history, "List what happened to a table, and who did it"},
    {"table", "repoint", command_table_repoint, "Point a table at another metadata file"},
    {"table", "rewind", command_table_rewind, "Move tables to where they stood at a time"},
    {"table", "undrop", command_table_undrop, "Bring back a dropped table"},
    {"table", "protect", command_table_protect, "Make drops and truncates fail"},
    {"table", "unprotect", command_table_unprotect, "Allow them again"},
};

static void print_usage(FILE *stream) {
  (void)fputs("Usage: icelatch COMMAND [OPTION...]\n\n"
              "A Hive Metastore front end that understands Iceberg commits.\n\nCommands:\n",
              stream);
  for (const Command *command = commands; command < commands + G_N_ELEMENTS(commands); command++) {
    g_autofree char *words = g_strjoin(" ", text_or(command->group, command->name),
                                       command->group != NULL ? command->name : NULL, NULL);
    (void)fprintf(stream, "  %-15s %s\n", words, command->summary);
  }
  (void)fputs("\n`icelatch COMMAND --help` gives its options and examples.\n", stream);
}

static int run(const Command *command, char **arguments) {
  g_autoptr(GError) error = NULL;
  const gboolean done = command->run(arguments, &error);
  /* A command that has already reported what it found fails with no error. */
  if (!done && error != NULL) {
    g_autofree char *message = text_printable(error->message);
    g_autofree char *line = g_strdup_printf("icelatch: %s\n", message);
    log_queue_write(line);
  }
  log_queue_flush();
  if (done)
    return EXIT_SUCCESS;
  return error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}

static gboolean asks_for_help(const char *word) {
  return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help");
}

int main(int count, char **arguments) {
  (void)setlocale(LC_CTYPE, "C.UTF-8");
  /* Database clients use OpenSSL, whose clean-up at exit would race with threads that end. */
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
  const char *first = count > 1 ? arguments[1] : NULL;
  const char *second = count > 2 ? arguments[2] : NULL;
  for (const Command *command = commands; command < commands + G_N_ELEMENTS(commands); command++) {
    if (command->group == NULL && text_equal(first, command->name))
      return run(command, arguments + 1);
    if (command->group != NULL && text_equal(first, command->group) &&
        text_equal(second, command->name))
      return run(command, arguments + 2);
  }
  if (text_equal(first, "--version")) {
    puts(PACKAGE_STRING);
    return EXIT_SUCCESS;
  }
  gboolean helping = asks_for_help(first) || asks_for_help(second);
  print_usage(helping ? stdout : stderr);
  return helping ? EXIT_SUCCESS : EXIT_USAGE;
}
