/* `icelatch table check`. The server does the work, since it has the storage's credentials. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/admin_client.h"
#include "cli/display.h"
#include "cli/names.h"
#include "cli/table/remarks.h"
#include "iceberg/check/check.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
  /* With --json, the reports so far. */
  json_t *tables;
  guint whole;
  guint damaged;
  guint behind;
  guint unknown;
} Outcome;

static void append_word(GString *command, const char *before, const char *word) {
  g_autofree char *quoted = g_shell_quote(word);
  g_string_append_printf(command, " %s%s", before, quoted);
}

static char *repoint_command(const HmsCheckReport *report, const char *name) {
  const char *target = text_or(report->whole_pointer, report->newer_pointer);
  if (target == NULL)
    return NULL;
  GString *command = g_string_new("icelatch table repoint");
  append_word(command, "", name);
  append_word(command, "", target);
  append_word(command, "--expect ", report->pointer);
  admin_append_given_options(command);
  return g_string_free(command, FALSE);
}

static json_t *problem_as_json(gconstpointer item) {
  const HmsCheckProblem *problem = item;
  return json_pack("{s:s, s:s, s:s, s:s, s:s?}", "kind", problem->kind, "fault", problem->fault,
                   "location", problem->location, "detail", problem->detail, "ref", problem->ref);
}

static json_t *report_as_json(const HmsCheckReport *report, const char *command) {
  return json_pack(
      "{s:s, s:s, s:s, s:s, s:I, s:I, s:I, s:I, s:o, s:s?, s:s?, s:s?, s:I, s:s?}", "database",
      report->database, "table", report->table, "metadata_location", report->pointer, "state",
      report->state, "data_files", (json_int_t)report->data_files, "delete_files",
      (json_int_t)report->delete_files, "manifests", (json_int_t)report->manifests, "problem_count",
      (json_int_t)report->problem_count, "problems", json_list(report->problems, problem_as_json),
      "whole_pointer", report->whole_pointer, "repoint_command", command, "newer_pointer",
      report->newer_pointer, "snapshots", (json_int_t)report->snapshots, "note", report->note);
}

static void print_problems(const HmsCheckReport *report) {
  gboolean has_doubts = FALSE;
  for (guint index = 0; index < report->problems->len; index++) {
    const HmsCheckProblem *problem = report->problems->pdata[index];
    g_autofree char *fault = g_strdelimit(g_strdup(problem->fault), "_", ' ');
    g_autofree char *kind = g_strdelimit(g_strdup(problem->kind), "_", ' ');
    print_line("  %s: %s %s (%s)%s%s", fault, kind, problem->location, problem->detail,
               problem->ref != NULL ? ", for the branch or tag " : "", text_or(problem->ref, ""));
    has_doubts |= text_equal(problem->fault, "unreachable");
  }
  if (report->problem_count > report->problems->len)
    print_line("  and %" G_GINT64_FORMAT " more", report->problem_count - report->problems->len);
  if (has_doubts)
    print_line("  An unreachable file may be sound. Check the server's storage settings, and add "
               "any place outside the warehouse to warehouse.other-roots.");
}

static const char *plural(gint64 count) {
  return count == 1 ? "" : "s";
}

static const char *state_in_words(const HmsCheckReport *report) {
  if (!text_equal(report->state, CHECK_UNKNOWN))
    return report->state;
  return report->newer_pointer != NULL ? "may be behind" : "could not be checked";
}

static const char *introduce_repoint(const HmsCheckReport *report) {
  if (report->whole_pointer == NULL || text_equal(report->whole_pointer, report->newer_pointer))
    return "To roll forward to the newer state:";
  return report->whole_was_left
             ? "To return to the state that was left, which is whole, losing any commits since:"
             : "To go back to the newest earlier state that is whole, losing later commits:";
}

static void print_remedy(const HmsCheckReport *report, const char *command) {
  if (report->newer_pointer != NULL)
    print_line("  newer: %s", report->newer_pointer);
  if (command != NULL) {
    print_line("  %s", introduce_repoint(report));
    print_line("    %s", command);
  } else if (text_equal(report->state, CHECK_DAMAGED)) {
    print_line("  %s",
               check_harms_present(report)
                   ? "No other state was found to be whole. Restore the files from a backup."
                   : "The current snapshot is not harmed. Restore the files from a backup, or drop "
                     "the branches and tags that need them.");
  }
}

static void print_report(const HmsCheckReport *report, const char *name, const char *command) {
  print_line("%s: %s (%" G_GINT64_FORMAT " manifest%s, %" G_GINT64_FORMAT
             " data file%s, %" G_GINT64_FORMAT " delete file%s)",
             name, state_in_words(report), report->manifests, plural(report->manifests),
             report->data_files, plural(report->data_files), report->delete_files,
             plural(report->delete_files));
  print_problems(report);
  if (report->note != NULL)
    print_line("  %s", report->note);
  print_remedy(report, command);
}

static void take_report(Outcome *outcome, const HmsCheckReport *report) {
  g_autofree char *name = g_strjoin(".", report->database, report->table, NULL);
  g_autofree char *command = repoint_command(report, name);
  if (text_equal(report->state, CHECK_WHOLE))
    outcome->whole++;
  else if (text_equal(report->state, CHECK_DAMAGED))
    outcome->damaged++;
  else if (report->newer_pointer != NULL)
    outcome->behind++;
  else
    outcome->unknown++;
  if (outcome->tables == NULL) {
    print_report(report, name, command);
    return;
  }
  json_array_append_new(outcome->tables, report_as_json(report, command));
  if (report->note != NULL) {
    g_autofree char *note = g_strjoin(": ", name, report->note, NULL);
    print_warning(note);
  }
}

/* NULL clears the line. */
static void show_progress(const HmsCheckNews *news) {
  if (!isatty(STDERR_FILENO))
    return;
  (void)fflush(stdout);
  (void)fputs("\r\033[K", stderr);
  if (news != NULL)
    (void)fprintf(stderr, "Checking: %d of %d tables done, %" G_GINT64_FORMAT " files seen",
                  news->tables_done, news->tables, news->files);
}

static gboolean follow_check(const HmsCheckRequest *request, Outcome *outcome, GError **error) {
  for (const char *method = "icelatch_check";; method = "icelatch_check_news") {
    g_autoptr(HmsCheckNews) news = admin_call(method, request, HMS_TYPE_CHECK_NEWS, error);
    show_progress(NULL);
    if (request->database == NULL)
      admin_explain_refusal("a check with no name", error);
    for (guint index = 0; news != NULL && index < news->reports->len; index++) {
      const HmsCheckReport *report = news->reports->pdata[index];
      if (request->all_refs && !report->__isset_snapshots && text_equal(report->state, CHECK_WHOLE))
        return fail_too_old("--all-refs", error);
      take_report(outcome, report);
    }
    if (news == NULL || news->finished)
      return news != NULL;
    show_progress(news);
  }
}

static guint count_faulty(const Outcome *outcome) {
  return outcome->damaged + outcome->behind + outcome->unknown;
}

static void print_totals(const Outcome *outcome, const char *database) {
  g_autofree char *behind = g_strdup_printf(", %u with newer metadata", outcome->behind);
  if (outcome->whole + count_faulty(outcome) == 0)
    print_line("%s has no Iceberg tables.", text_or(database, "The catalog"));
  else
    print_line("In all: %u whole, %u damaged, %u not checked%s", outcome->whole, outcome->damaged,
               outcome->unknown, outcome->behind > 0 ? behind : "");
}

gboolean command_table_check(char **arguments, GError **error) {
  static const Usage usage = {
      "table check",
      "[DB[.TABLE]]",
      "Look for missing and damaged files in an Iceberg table, a database or the whole catalog,\n"
      "and for later commits that the store has lost. The exit status is 0 only if all is whole.",
      "Example:\n  icelatch table check sales.orders --all-refs\n  icelatch table check sales --json\n"
      "  icelatch table check --all\n",
      0,
      1};
  g_autoptr(HmsCheckRequest) request = HMS_NEW(CHECK_REQUEST);
  gboolean wants_all = FALSE;
  const GOptionEntry entries[] = {
      {"all", 0, 0, G_OPTION_ARG_NONE, &wants_all, "The whole catalog, as with no name", NULL},
      {"all-refs", 0, 0, G_OPTION_ARG_NONE, &request->all_refs,
       "Also every snapshot that a branch or a tag names", NULL},
      {0}};
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  if (operands == NULL)
    return FALSE;
  if (operands[0] != NULL && wants_all)
    return fail(error, ERROR_USAGE, "--all means the whole catalog, so it takes no name");
  if (operands[0] != NULL &&
      !admin_split_name(operands[0], FALSE, &request->database, &request->table, error))
    return FALSE;
  HMS_MARK(request, all_refs);
  request->__isset_database = request->database != NULL;
  request->__isset_table = request->table != NULL;
  Outcome outcome = {.tables = admin_wants_json() ? json_array() : NULL};
  gboolean is_finished = follow_check(request, &outcome, error);
  if (is_finished && outcome.tables != NULL)
    print_json(json_pack("{s:O}", "tables", outcome.tables));
  else if (is_finished && request->table == NULL)
    print_totals(&outcome, request->database);
  json_decref(outcome.tables);
  return is_finished && count_faulty(&outcome) == 0;
}
