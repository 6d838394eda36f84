#include "cli/commands.h"

#include "base/error.h"
#include "base/moment.h"
#include "base/text.h"
#include "cli/display.h"
#include "cli/offline.h"
#include "cli/options.h"
#include "db/draft.h"
#include "store/copy/store_copy.h"
#include "store/schema/schema.h"

#include <stdio.h>

enum { TIME_BETWEEN_LINES = 2 * G_TIME_SPAN_SECOND };

typedef struct {
  gboolean is_quiet;
  gint64 last_line;
} Progress;

/* A line when a table has been written, and now and then meanwhile. */
static void show_progress(const CopyProgress *now, gpointer data) {
  Progress *self = data;
  const gboolean is_written = now->stage == COPY_WRITING && now->table_rows_done == now->table_rows;
  const gboolean is_due = g_get_monotonic_time() - self->last_line >= TIME_BETWEEN_LINES;
  if (self->is_quiet || !(is_written || is_due || now->stage == COPY_FINISHING))
    return;
  self->last_line = g_get_monotonic_time();
  if (now->stage == COPY_FINISHING)
    (void)fputs("Every row was read back. Finishing the indexes and keys\n", stderr);
  else
    (void)fprintf(stderr, "%s %3d%%  %s: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " rows\n",
                  now->stage == COPY_WRITING ? "Copying" : "Checking",
                  (int)(now->rows_done * 100 / now->rows), now->table, now->table_rows_done,
                  now->table_rows);
}

typedef struct {
  /* As the usage line and the flags name it. */
  const char *name;
  const char *flag;
  char *password_file;
} Side;

static DbPool *open_side(const Side *side, const char *url, DbAbsence absence, GError **error) {
  g_autofree char *password =
      side->password_file != NULL ? text_read_secret(side->password_file, side->flag, error) : NULL;
  if (side->password_file != NULL && password == NULL)
    return NULL;
  DbPool *pool = db_pool_open_at(&(DbAddress){url, .password = password}, absence, error);
  if (pool == NULL)
    g_prefix_error(error, "%s: ", side->name);
  return pool;
}

static void print_names(const char *heading, const GPtrArray *names) {
  g_autoptr(GString) line = g_string_new(heading);
  for (guint index = 0; index < names->len; index++)
    g_string_append_printf(line, "%s %s", index > 0 ? "," : ":", (char *)names->pdata[index]);
  if (names->len > 0)
    print_line("%s", line->str);
}

static void print_summary(const char *from, const char *to, const CopySummary *summary) {
  g_autofree char *time = moment_text(summary->taken_at);
  print_line("Copied %s to %s, as it stood at %s.", from, to, time);
  print_line("Layout %s. Databases: %" G_GINT64_FORMAT ", tables: %" G_GINT64_FORMAT
             ", partitions: %" G_GINT64_FORMAT ", rows in all: %" G_GINT64_FORMAT ".",
             summary->layout, summary->databases, summary->tables, summary->partitions,
             summary->rows);
  print_names("Left out, as no part of a metastore", summary->left_out);
  print_names("Missing in the source", summary->not_found);
  if (summary->pending_folders > 0)
    print_line("Folders that wait to be moved or deleted: %" G_GINT64_FORMAT
               ". A node that serves the copy will do that.",
               summary->pending_folders);
}

static json_t *summary_as_json(const char *from, const char *to, const CopySummary *summary) {
  return json_pack("{s:o, s:o, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o}", "from",
                   text_as_json(from), "to", text_as_json(to), "layout", summary->layout,
                   "taken_at", (json_int_t)summary->taken_at, "databases",
                   (json_int_t)summary->databases, "tables", (json_int_t)summary->tables,
                   "partitions", (json_int_t)summary->partitions, "rows", (json_int_t)summary->rows,
                   "pending_folders", (json_int_t)summary->pending_folders, "left_out",
                   json_list(summary->left_out, text_as_json), "not_found",
                   json_list(summary->not_found, text_as_json));
}

typedef struct {
  Side from;
  Side to;
  Progress progress;
  gboolean wants_json;
} Request;

/* Returns the target's description. */
static char *fill(Request *request, DbPool *from, const char *url, CopySummary *summary,
                  GError **error) {
  g_autoptr(DbDraft) draft = db_draft_begin(url, error);
  g_autoptr(DbPool) to =
      draft != NULL ? open_side(&request->to, db_draft_url(draft), DB_CREATE_IF_ABSENT, error)
                    : NULL;
  request->progress.last_line = g_get_monotonic_time();
  if (to == NULL || !store_copy(from, to, show_progress, &request->progress, summary, error))
    return NULL;
  g_autofree char *description = g_strdup(db_pool_is_embedded(to) ? url : db_pool_description(to));
  g_clear_pointer(&to, db_pool_free);
  return db_draft_publish(draft, error) ? g_steal_pointer(&description) : NULL;
}

/* The source comes first, so that no target is made for one that is wrong. */
static gboolean copy(Request *request, char **urls, GError **error) {
  g_autoptr(DbPool) from = open_side(&request->from, urls[0], DB_FAIL_IF_ABSENT, error);
  gint64 format = 0;
  if (from == NULL || !schema_check(from, &format, error))
    return FALSE;
  g_auto(CopySummary) summary = {0};
  g_autofree char *to = fill(request, from, urls[1], &summary, error);
  if (to == NULL)
    return FALSE;
  if (request->wants_json)
    return print_json(summary_as_json(db_pool_description(from), to, &summary));
  print_summary(db_pool_description(from), to, &summary);
  return TRUE;
}

gboolean command_store_copy(char **arguments, GError **error) {
  static const Usage usage = {
      .command = "store copy",
      .operands = "FROM_URL TO_URL",
      .summary =
          "Copy a whole catalog from one snapshot, while it is served. The target must be missing\n"
          "or empty. Each URL is sqlite:PATH, or mysql:// or postgresql://USER@HOST:PORT/DB.",
      .examples =
          "Examples:\n"
          "  icelatch store copy sqlite:/var/lib/icelatch/metastore.db sqlite:/backups/monday.db\n"
          "  icelatch store copy mysql://hive@old/metastore postgresql://hive@new/metastore \\\n"
          "    --from-password-file old.txt --to-password-file new.txt\n",
      .fewest_operands = 2,
      .most_operands = 2};
  Request request = {.from = {"FROM_URL", "--from-password-file", NULL},
                     .to = {"TO_URL", "--to-password-file", NULL}};
  const GOptionEntry entries[] = {
      {"from-password-file", 0, 0, G_OPTION_ARG_FILENAME, &request.from.password_file,
       "The source's password, if it is not the store's", "FILE"},
      {"to-password-file", 0, 0, G_OPTION_ARG_FILENAME, &request.to.password_file,
       "The target's password, if it is not the store's", "FILE"},
      {"quiet", 0, 0, G_OPTION_ARG_NONE, &request.progress.is_quiet, "Show no progress", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &request.wants_json, "Print JSON", NULL},
      {0}};
  g_auto(GStrv) urls = options_parse(&usage, options_for_store(), entries, arguments, error);
  const gboolean done =
      urls != NULL && offline_install_settings(FOR_THE_STORE, error) && copy(&request, urls, error);
  g_free(request.from.password_file);
  g_free(request.to.password_file);
  return done;
}
