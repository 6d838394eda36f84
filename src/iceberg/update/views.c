/* The actions on a view's versions, and their expiry. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"

#define MAY_DROP_DIALECT "replace.drop-dialect.allowed"

enum { FIRST_VERSION = 1, DEFAULT_VERSIONS_KEPT = 10 };

static const Member version_members[] = {{"version-id", AN_INT, NEEDED},
                                         {"schema-id", AN_INT, NEEDED},
                                         {"timestamp-ms", A_LONG, NEEDED},
                                         {"summary", A_TEXT_MAP, NEEDED},
                                         {"representations", SOME_OBJECTS, NEEDED},
                                         {"default-catalog", A_TEXT, OPTIONAL},
                                         {"default-namespace", SOME_TEXTS, NEEDED},
                                         {0}};

static gboolean is_sql(const json_t *representation) {
  return text_equal_caseless(member_text(representation, "type"), "sql");
}

gboolean view_version_check_form(const json_t *version, GError **error) {
  if (!members_check(version, version_members, "A view version", error))
    return FALSE;
  FOR_EACH (representation, member(version, "representations")) {
    const Member *members = is_sql(representation)
                                ? MEMBERS({"sql", A_TEXT, NEEDED}, {"dialect", A_TEXT, NEEDED})
                                : MEMBERS({"type", A_TEXT, NEEDED});
    if (!members_check(representation, members, "A representation", error))
      return FALSE;
  }
  return TRUE;
}

static void describe_version(const json_t *version, GString *description) {
  describe_value(member(version, "schema-id"), description);
  describe_value(member(version, "summary"), description);
  describe_value(member(version, "default-catalog"), description);
  describe_value(member(version, "default-namespace"), description);
  FOR_EACH (representation, member(version, "representations")) {
    describe_text(member_text(representation, "dialect"), description);
    describe_text(member_text(representation, "sql"), description);
  }
}

static char *dialect_of(const json_t *representation) {
  return g_utf8_strdown(member_text(representation, "dialect"), -1);
}

static json_t *dialects_of(const json_t *version) {
  json_t *dialects = json_object();
  FOR_EACH (representation, member(version, "representations"))
    if (is_sql(representation)) {
      g_autofree char *dialect = dialect_of(representation);
      key_set_add(dialects, dialect);
    }
  return dialects;
}

/* The words are Java's, which its compatibility kit expects. */
static gboolean check_dialect_is_new(json_t *seen, const json_t *representation, GError **error) {
  g_autofree char *dialect = dialect_of(representation);
  return key_set_add(seen, dialect) ||
         fail(error, ERROR_INVALID_INPUT,
              "Invalid view version: Cannot add multiple queries for dialect %s", dialect);
}

/* Java loads a representation of another type, but can never write that view again. */
static gboolean normalise_representations(json_t *version, GError **error) {
  static const char *const types[] = {"sql", NULL};
  g_autoptr(json_t) representations = json_array();
  g_autoptr(json_t) dialects = json_object();
  FOR_EACH (sent, member(version, "representations")) {
    json_array_append_new(representations, json_copy(sent));
    if (!member_choose(last_of(representations), "type", types, error) ||
        !check_dialect_is_new(dialects, sent, error))
      return FALSE;
  }
  json_object_set(version, "representations", representations);
  return json_array_size(representations) > 0 ||
         fail(error, ERROR_INVALID_INPUT, "'representations' cannot be empty");
}

gboolean view_version_store(Draft *draft, const json_t *sent, GError **error) {
  if (!view_version_check_form(sent, error))
    return FALSE;
  g_autoptr(json_t) version = members_copy(sent, version_members, "A view version", error);
  const json_t *schema = draft_find(draft, SCHEMAS, member_number(sent, "schema-id"), error);
  if (schema == NULL || !normalise_representations(version, error))
    return FALSE;
  json_object_set(version, "schema-id", member(schema, "schema-id"));
  const gint64 lowest_id = MAX(member_number(sent, "version-id"), FIRST_VERSION);
  gboolean is_added = FALSE;
  if (!draft_adopt(draft, VERSIONS, version, describe_version, lowest_id, &is_added, error))
    return FALSE;
  if (is_added)
    key_set_add(draft->added, ID_KEY(member_number(version, "version-id")));
  return TRUE;
}

gboolean add_view_version(Draft *draft, const json_t *update, GError **error) {
  return view_version_store(draft, member(update, "view-version"), error);
}

gboolean set_current_view_version(Draft *draft, const json_t *update, GError **error) {
  const gint64 before = draft_number(draft, "current-version-id");
  if (!draft_set_current(draft, VERSIONS, member_number(update, "view-version-id"), error))
    return FALSE;
  draft->has_set_version |= draft_number(draft, "current-version-id") != before;
  return TRUE;
}

static gboolean check_dialects_kept(Draft *draft, const json_t *current, GError **error) {
  if (draft->is_new || text_is_true(property_text(draft->metadata, MAY_DROP_DIALECT)))
    return TRUE;
  g_autoptr(json_t) kept = dialects_of(current);
  g_autoptr(json_t) former = dialects_of(
      roster_get(draft->lists[VERSIONS], ID_KEY(member_number(draft->base, "current-version-id"))));
  const char *dialect;
  json_t *mark;
  json_object_foreach (former, dialect, mark)
    if (!key_set_has(kept, dialect))
      return fail(error, ERROR_INVALID_INPUT,
                  "The view would lose its dialect '%s'. To allow that, set " MAY_DROP_DIALECT,
                  dialect);
  return TRUE;
}

static void log_current(Draft *draft, const json_t *current) {
  const gint64 id = member_number(current, "version-id");
  const gint64 time =
      key_set_has(draft->added, ID_KEY(id)) ? member_number(current, "timestamp-ms") : draft->now;
  json_array_append_new(
      draft_edit(draft, "version-log"),
      json_pack("{sIsI}", "timestamp-ms", (json_int_t)time, "version-id", (json_int_t)id));
}

static int compare_newest_first(gconstpointer left, gconstpointer right) {
  const gint64 one = member_number(*(json_t *const *)left, "version-id");
  const gint64 other = member_number(*(json_t *const *)right, "version-id");
  return (one < other) - (one > other);
}

static json_t *current_and_newest(const json_t *versions, json_t *current, gsize count) {
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  FOR_EACH (version, versions)
    if (version != current)
      g_ptr_array_add(others, version);
  g_ptr_array_sort(others, compare_newest_first);
  json_t *kept = json_pack("[O]", current);
  for (guint index = 0; json_array_size(kept) < count; index++)
    json_array_append(kept, g_ptr_array_index(others, index));
  return kept;
}

/* The log begins after its last entry of a version that is gone. */
static void prune_log(Draft *draft) {
  g_autoptr(Roster) versions = roster_new(draft->metadata, "versions", "version-id");
  json_t *kept = json_array();
  FOR_EACH (entry, member(draft->metadata, "version-log"))
    if (roster_get(versions, ID_KEY(member_number(entry, "version-id"))) != NULL)
      json_array_append(kept, entry);
    else
      json_array_clear(kept);
  json_object_set_new(draft->metadata, "version-log", kept);
}

static void expire_versions(Draft *draft, json_t *current) {
  const gint64 wanted =
      property_number(draft->metadata, "version.history.num-entries", DEFAULT_VERSIONS_KEPT);
  const gsize needed = json_object_size(draft->added) +
                       !key_set_has(draft->added, ID_KEY(member_number(current, "version-id")));
  const gsize count = MAX(needed, (gsize)(wanted > 0 ? wanted : DEFAULT_VERSIONS_KEPT));
  const json_t *versions = member(draft->metadata, "versions");
  if (json_array_size(versions) <= count)
    return;
  json_object_set_new(draft->metadata, "versions", current_and_newest(versions, current, count));
  prune_log(draft);
}

gboolean view_finish(Draft *draft, GError **error) {
  json_t *current = draft_current(draft, VERSIONS, error);
  if (current == NULL || !check_dialects_kept(draft, current, error) ||
      draft_find(draft, SCHEMAS, member_number(current, "schema-id"), error) == NULL)
    return FALSE;
  if (draft->has_set_version)
    log_current(draft, current);
  expire_versions(draft, current);
  return TRUE;
}
