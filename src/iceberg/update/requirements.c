/* A commit's requirements. Clients and Iceberg's compatibility kit know the failures' words. */
#include "base/error.h"
#include "base/text.h"
#include "iceberg/update/actions.h"

#define ASSERT_CREATE "assert-create"
#define FAILED "Requirement failed: "

typedef struct Rule Rule;
struct Rule {
  const char *type;
  MetadataKind kind;
  gboolean (*holds)(const Rule *rule, const json_t *base, const json_t *requirement,
                    GError **error);
  Member members[3];
  /* The member of the metadata that is compared, and what the message calls it. */
  const char *subject;
  const char *words;
};

static gboolean is_absent(const Rule *rule, const json_t *base, const json_t *requirement,
                          GError **error) {
  return base == NULL || fail(error, ERROR_CONFLICT, FAILED "table already exists");
}

static gboolean has_uuid(const Rule *rule, const json_t *base, const json_t *requirement,
                         GError **error) {
  const char *stored = member_text(base, rule->subject);
  const char *expected = member_text(requirement, "uuid");
  return text_equal_caseless(stored, expected) ||
         fail(error, ERROR_CONFLICT, FAILED "%s does not match: expected %s != %s", rule->words,
              text_or(stored, "null"), expected);
}

static gboolean has_id(const Rule *rule, const json_t *base, const json_t *requirement,
                       GError **error) {
  const gint64 stored = member_number(base, rule->subject);
  const gint64 expected = member_number(requirement, rule->members[0].name);
  return stored == expected ||
         fail(error, ERROR_CONFLICT, FAILED "%s changed: expected id %s != %s", rule->words,
              ID_KEY(expected), ID_KEY(stored));
}

static gboolean has_ref(const Rule *rule, const json_t *base, const json_t *requirement,
                        GError **error) {
  const char *name = member_text(requirement, "ref");
  const json_t *ref = member(member(base, "refs"), name);
  const json_t *expected = member(requirement, "snapshot-id");
  if (ref == NULL)
    return expected == NULL ||
           fail(error, ERROR_CONFLICT, FAILED "branch or tag %s is missing, expected %s", name,
                ID_KEY(json_integer_value(expected)));
  const char *type = text_equal_caseless(member_text(ref, "type"), "tag") ? "tag" : "branch";
  if (expected == NULL)
    return fail(error, ERROR_CONFLICT, FAILED "%s %s was created concurrently", type, name);
  return json_equal(expected, member(ref, "snapshot-id")) ||
         fail(error, ERROR_CONFLICT, FAILED "%s %s has changed: expected id %s != %s", type, name,
              ID_KEY(json_integer_value(expected)), ID_KEY(member_number(ref, "snapshot-id")));
}

#define ID_RULE(name, subject, words)                                                              \
  { "assert-" name, TABLE_METADATA, has_id, {{name, AN_INT, NEEDED}}, subject, words }

static const Rule rules[] = {
    {ASSERT_CREATE, TABLE_METADATA, is_absent, {{0}}, NULL, NULL},
    {"assert-table-uuid",
     TABLE_METADATA,
     has_uuid,
     {{"uuid", A_TEXT, NEEDED}},
     "table-uuid",
     "UUID"},
    {"assert-view-uuid",
     VIEW_METADATA,
     has_uuid,
     {{"uuid", A_TEXT, NEEDED}},
     "view-uuid",
     "view UUID"},
    {"assert-ref-snapshot-id",
     TABLE_METADATA,
     has_ref,
     {{"ref", A_TEXT, NEEDED}, {"snapshot-id", A_LONG, OPTIONAL}},
     NULL,
     NULL},
    ID_RULE("last-assigned-field-id", "last-column-id", "last assigned field id"),
    ID_RULE("last-assigned-partition-id", "last-partition-id", "last assigned partition id"),
    ID_RULE("current-schema-id", "current-schema-id", "current schema"),
    ID_RULE("default-spec-id", "default-spec-id", "default partition spec"),
    ID_RULE("default-sort-order-id", "default-sort-order-id", "default sort order"),
};

static const Rule *find_rule(MetadataKind kind, const json_t *requirement, GError **error) {
  if (!members_check(requirement, MEMBERS({"type", A_TEXT, NEEDED}), "A requirement", error))
    return NULL;
  const char *type = member_text(requirement, "type");
  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
    if (rule->kind == kind && text_equal_caseless(type, rule->type))
      return members_check(requirement, rule->members, rule->type, error) ? rule : NULL;
  return fail_null(error, ERROR_INVALID_INPUT, "'%s' is not a requirement of a %s", type,
                   kind == TABLE_METADATA ? "table" : "view");
}

gboolean requirements_assert_create(const json_t *requirements) {
  FOR_EACH (requirement, requirements)
    if (text_equal_caseless(member_text(requirement, "type"), ASSERT_CREATE))
      return TRUE;
  return FALSE;
}

static gboolean check_forms(MetadataKind kind, const json_t *requirements, GError **error) {
  if (requirements != NULL && !json_is_null(requirements) && !json_is_array(requirements))
    return fail(error, ERROR_INVALID_INPUT, "'requirements' must be a list");
  const gboolean creates = requirements_assert_create(requirements);
  FOR_EACH (requirement, requirements) {
    const Rule *rule = find_rule(kind, requirement, error);
    if (rule == NULL)
      return FALSE;
    if (creates && rule->holds != is_absent)
      return fail(error, ERROR_INVALID_INPUT, ASSERT_CREATE " cannot come with %s", rule->type);
  }
  return TRUE;
}

gboolean requirements_check(MetadataKind kind, const json_t *base, const json_t *requirements,
                            GError **error) {
  if (!check_forms(kind, requirements, error))
    return FALSE;
  FOR_EACH (requirement, requirements) {
    const Rule *rule = find_rule(kind, requirement, NULL);
    if (base == NULL && rule->holds != is_absent)
      return fail(error, ERROR_CONFLICT, FAILED "there is nothing for %s to check", rule->type);
    if (!rule->holds(rule, base, requirement, error))
      return FALSE;
  }
  return TRUE;
}
