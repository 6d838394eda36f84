/* `icelatch table history`. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/moment.h"
#include "base/text.h"
#include "cli/admin_client.h"
#include "cli/fitting.h"
#include "cli/names.h"
#include "cli/table/change.h"
#include "cli/times.h"
#include "iceberg/pointer_name.h"
#include "store/table/history_kind.h"

enum { USER_WIDTH = 14, PEER_WIDTH = 22, FILE_WIDTH = 24 };

typedef struct {
  const HmsPointerChange *change;
  gboolean is_of_earlier_table;
  guint place;
} Line;

static void add_lines(GArray *lines, const GPtrArray *changes, gboolean is_of_earlier_table) {
  for (guint index = 0; index < changes->len; index++)
    g_array_append_vals(lines, &(Line){changes->pdata[index], is_of_earlier_table, lines->len}, 1);
}

static int compare_lines(gconstpointer left, gconstpointer right) {
  const Line *one = left;
  const Line *other = right;
  if (one->change->time != other->change->time)
    return one->change->time > other->change->time ? -1 : 1;
  return (int)one->place - (int)other->place;
}

/* The reasons of other kinds are the pointer check's notes to itself. */
static const char *operators_reason(const HmsPointerChange *change) {
  return text_equal(change->kind, "repoint") || text_equal(change->kind, "undrop") ? change->reason
                                                                                   : NULL;
}

static char *describe(const Line *line) {
  const HmsPointerChange *change = line->change;
  GString *text = g_string_new(line->is_of_earlier_table ? "earlier table: " : "");
  g_autofree char *file = text_shorten(pointer_file_name(change->new_pointer), FILE_WIDTH);
  g_string_append(text, text_or(change->what, file));
  if (operators_reason(change) != NULL)
    g_string_append_printf(text, " (%s)", change->reason);
  return g_string_free(text, FALSE);
}

/* Where nobody is named, the address is all that is known. */
static char *who(const HmsPointerChange *change) {
  if (change->user != NULL || change->peer == NULL)
    return change_writer(change, USER_WIDTH);
  return text_shorten(change->peer, PEER_WIDTH);
}

static char *number_text(gboolean is_set, gint64 number) {
  return is_set ? g_strdup_printf("%" G_GINT64_FORMAT, number) : NULL;
}

static void print_briefly(const GArray *lines) {
  Grid *grid = grid_new();
  grid_add(grid, "ENTRY", "TIME", "KIND", "USER", "SNAPSHOT", "WHAT");
  for (guint index = 0; index < lines->len; index++) {
    const Line *line = &g_array_index(lines, Line, index);
    const HmsPointerChange *change = line->change;
    g_autofree char *entry = number_text(change->__isset_entry, change->entry);
    g_autofree char *time = moment_text(change->time);
    g_autofree char *user = who(change);
    g_autofree char *snapshot = number_text(change->__isset_snapshot_id, change->snapshot_id);
    g_autofree char *what = describe(line);
    grid_add(grid, entry, time, change->kind, user, snapshot, what);
  }
  grid_print_wrapped(grid);
}

static void print_refusals_briefly(const GPtrArray *refusals) {
  Grid *grid = grid_new();
  grid_add(grid, "TIME", "USER", "FILE THAT WAS REFUSED");
  for (guint index = 0; index < refusals->len; index++) {
    const HmsPointerChange *change = refusals->pdata[index];
    g_autofree char *time = moment_text(change->time);
    g_autofree char *user = who(change);
    g_autofree char *what = g_strjoin(": ", pointer_file_name(text_or(change->new_pointer, "none")),
                                      change->reason, NULL);
    grid_add(grid, time, user, what);
  }
  grid_print_wrapped(grid);
}

static void print_in_full(const Line *line) {
  const HmsPointerChange *change = line->change;
  g_autofree char *entry = number_text(change->__isset_entry, change->entry);
  g_autofree char *time = moment_text(change->time);
  g_autofree char *name = g_strconcat(change->database, ".", change->table,
                                      line->is_of_earlier_table ? " (an earlier one)" : "", NULL);
  g_autofree char *user = change_writer(change, G_MAXINT);
  g_autofree char *snapshot = number_text(change->__isset_snapshot_id, change->snapshot_id);
  g_autofree char *reason = history_reason_for_people(change->kind, change->reason);
  const char *const fields[][2] = {{"Entry", entry},
                                   {"Time", time},
                                   {"Table", name},
                                   {"Kind", change->kind},
                                   {"What", change->what},
                                   {"User", user},
                                   {"Agent", change->agent},
                                   {"From", change->peer},
                                   {"Snapshot", snapshot},
                                   {"Pointer", change->new_pointer},
                                   {"Previous", change->old_pointer},
                                   {"Reason", reason}};
  Grid *grid = grid_new();
  for (guint index = 0; index < G_N_ELEMENTS(fields); index++)
    if (fields[index][1] != NULL)
      grid_add(grid, fields[index][0], fields[index][1]);
  grid_print(grid);
  print_line("%s", "");
}

/* The times alone do not show it. */
static void warn_of_clock(const HmsPointerChange *newest) {
  g_autofree char *lead = text_ago(newest->ago);
  if (newest->ago <= -1000)
    print_line("The newest entry is dated %s of the database's clock, which has been set back.",
               lead);
}

static gboolean print_history(const HmsTableHistory *history, const HmsTableQuery *query,
                              gboolean is_verbose) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
  add_lines(lines, history->changes, FALSE);
  add_lines(lines, history->events, FALSE);
  add_lines(lines, history->earlier_tables, TRUE);
  g_array_sort(lines, compare_lines);
  /* Past the limit, one of the lists may have entries missing. */
  g_array_set_size(lines, MIN(lines->len, (guint)query->limit));
  if (lines->len == 0)
    print_line("No change of this table's pointer has come through icelatch%s.",
               query->__isset_since ? " since that time" : "");
  else
    warn_of_clock(g_array_index(lines, Line, 0).change);
  if (is_verbose) {
    add_lines(lines, history->refusals, FALSE);
    for (guint index = 0; index < lines->len; index++)
      print_in_full(&g_array_index(lines, Line, index));
    return TRUE;
  }
  if (lines->len > 0)
    print_briefly(lines);
  if (history->refusals->len > 0) {
    print_line("%s", "");
    print_refusals_briefly(history->refusals);
  }
  return TRUE;
}

static json_t *history_as_json(const HmsTableHistory *history) {
  return json_pack("{s:o, s:o, s:o, s:o}", "changes", json_list(history->changes, change_as_json),
                   "refusals", json_list(history->refusals, change_as_json), "events",
                   json_list(history->events, change_as_json), "earlier_tables",
                   json_list(history->earlier_tables, change_as_json));
}

gboolean command_table_history(char **arguments, GError **error) {
  static const Usage usage = {
      "table history",
      "DB.TABLE",
      "List a table's commits, renames and drops, and the commits that were refused, newest first.",
      "Examples:\n  icelatch table history sales.orders --since 2h\n"
      "  icelatch table history sales.orders --limit 3 --verbose\n",
      1,
      1};
  g_autoptr(HmsTableQuery) query = HMS_NEW(TABLE_QUERY);
  g_autofree char *since = NULL;
  gboolean is_verbose = FALSE;
  const GOptionEntry entries[] = {
      {"limit", 0, 0, G_OPTION_ARG_INT, &query->limit, "The most to list (default 100)", "COUNT"},
      {"since", 0, 0, G_OPTION_ARG_STRING, &since, "Only from this time, or this long ago", "TIME"},
      {"verbose", 0, 0, G_OPTION_ARG_NONE, &is_verbose, "With whole pointers, names and query ids",
       NULL},
      {0}};
  HMS_SET(query, limit, 100);
  g_auto(GStrv) operands = options_parse(&usage, entries, admin_options(), arguments, error);
  if (operands == NULL ||
      !admin_split_name(operands[0], TRUE, &query->database, &query->table, error))
    return FALSE;
  if (query->limit < 1)
    return fail(error, ERROR_USAGE, "give a --limit of 1 or more");
  if (since != NULL) {
    g_clear_object(&query->since);
    HMS_SET(query, since, time_option_parse(since, error));
    if (query->since == NULL)
      return FALSE;
  }
  g_autoptr(HmsTableHistory) history =
      admin_call("icelatch_history", query, HMS_TYPE_TABLE_HISTORY, error);
  if (history != NULL && since != NULL && !history->__isset_events)
    return fail_too_old("--since", error);
  return history != NULL && (admin_wants_json() ? print_json(history_as_json(history))
                                                : print_history(history, query, is_verbose));
}
