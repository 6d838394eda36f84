#include "store/privilege/role_store.h"

#include "db/match.h"
#include "db/write.h"
#include "store/record/records.h"
#include "store/sequence.h"

#define MEMBERSHIPS " FROM ROLE_MAP JOIN ROLES ON ROLES.ROLE_ID = ROLE_MAP.ROLE_ID"

static const DbSequence role_sequence = {"MRole", "ROLES", "ROLE_ID"};
static const DbSequence membership_sequence = {"MRoleMap", "ROLE_MAP", "ROLE_GRANT_ID"};

gboolean role_store_lock(Db *db, const char *role, GError **error) {
  g_autoptr(Sql) named = sql_new(NULL);
  sql_match_text(named, db, "ROLES.ROLE_NAME", role);
  g_autoptr(DbRows) rows =
      db_hold(db, &(DbHold){.table = "ROLES", .columns = "ROLE_ID", .condition = named}, error);
  return rows != NULL;
}

gboolean role_store_find(Db *db, const char *role, gint64 *id, GError **error) {
  g_autoptr(Sql) sql = sql_new("SELECT ROLE_ID FROM ROLES WHERE ");
  sql_match_text(sql, db, "ROLES.ROLE_NAME", role);
  return db_take_integer(sql_query(sql, db, error), id);
}

GPtrArray *role_store_names(Db *db, GError **error) {
  return db_take_texts(db_query(
      db, error,
      "SELECT ROLE_NAME FROM ROLES WHERE ROLE_NAME IS NOT NULL ORDER BY EXACT(ROLE_NAME)"));
}

gboolean role_store_insert(Db *db, const char *role, const char *owner, GError **error) {
  gint64 id = 0;
  return db_take_new_ids(db, &role_sequence, 1, &id, error) &&
         db_insert(db, error, "ROLES", "ROLE_ID, ROLE_NAME, OWNER_NAME, CREATE_TIME", id, role,
                   owner, g_get_real_time() / G_USEC_PER_SEC);
}

gboolean role_store_delete(Db *db, gint64 id, const char *role, GError **error) {
  g_autoptr(Sql) memberships = sql_new(NULL);
  sql_add(memberships, "DELETE FROM ROLE_MAP WHERE ROLE_ID = ? OR (", id);
  sql_match_principal(memberships, db, "ROLE_MAP", (Principal){role, HMS_PRINCIPAL_TYPE_ROLE});
  sql_add(memberships, ")");
  if (!sql_execute(memberships, db, error))
    return FALSE;
  if (!privilege_store_delete_for_role(db, role, error))
    return FALSE;
  return db_execute(db, error, "DELETE FROM ROLES WHERE ROLE_ID = ?", id);
}

static void match_member(Sql *sql, const Db *db, Principal member) {
  sql_add(sql, " AND ");
  sql_match_principal(sql, db, "ROLE_MAP", member);
}

static GPtrArray *read_memberships(Db *db, Sql *sql, gpointer (*build)(const DbRows *),
                                   GError **error) {
  sql_add(sql, " ORDER BY ROLE_GRANT_ID");
  g_autoptr(DbRows) rows = sql_query(sql, db, error);
  if (rows == NULL)
    return NULL;
  GPtrArray *objects = hms_list_new();
  while (db_next(rows))
    g_ptr_array_add(objects, build(rows));
  return objects;
}

static gpointer build_role(const DbRows *row) {
  HmsRole *role = HMS_NEW(ROLE);
  HMS_SET_TEXT(role, roleName, db_text(row, 0));
  HMS_SET(role, createTime, db_int(row, 1));
  HMS_SET_TEXT(role, ownerName, db_text(row, 2));
  return role;
}

GPtrArray *role_store_roles_of(Db *db, Principal member, GError **error) {
  g_autoptr(Sql) sql = sql_new("SELECT ROLE_NAME, CREATE_TIME, OWNER_NAME" MEMBERSHIPS
                               " WHERE ROLE_NAME IS NOT NULL");
  match_member(sql, db, member);
  return read_memberships(db, sql, build_role, error);
}

static gpointer build_grant(const DbRows *row) {
  HmsRolePrincipalGrant *grant = HMS_NEW(ROLE_PRINCIPAL_GRANT);
  HMS_SET_TEXT(grant, roleName, db_text(row, 0));
  HMS_SET_TEXT(grant, principalName, db_text(row, 1));
  grant->principalType = principal_type_parse(db_text(row, 2));
  grant->__isset_principalType = grant->principalType != 0;
  HMS_SET(grant, grantOption, db_int(row, 3) != 0);
  HMS_SET(grant, grantTime, db_int(row, 4));
  HMS_SET_TEXT(grant, grantorName, db_text(row, 5));
  grant->grantorPrincipalType = principal_type_parse(db_text(row, 6));
  grant->__isset_grantorPrincipalType = grant->grantorPrincipalType != 0;
  return grant;
}

GPtrArray *role_store_grants(Db *db, const char *role, Principal member, GError **error) {
  g_autoptr(Sql) sql = sql_new("SELECT ROLE_NAME, PRINCIPAL_NAME, PRINCIPAL_TYPE, GRANT_OPTION,"
                               " ADD_TIME, GRANTOR, GRANTOR_TYPE" MEMBERSHIPS " WHERE 1 = 1");
  if (role != NULL) {
    sql_add(sql, " AND ");
    sql_match_text(sql, db, "ROLES.ROLE_NAME", role);
  }
  if (member.name != NULL)
    match_member(sql, db, member);
  return read_memberships(db, sql, build_grant, error);
}

gboolean role_store_grant(Db *db, gint64 id, Principal member, Principal grantor, gboolean option,
                          GError **error) {
  gint64 grant_id = 0;
  return db_take_new_ids(db, &membership_sequence, 1, &grant_id, error) &&
         db_insert(db, error, "ROLE_MAP",
                   "ROLE_GRANT_ID, ROLE_ID, PRINCIPAL_NAME, PRINCIPAL_TYPE, GRANTOR, "
                   "GRANTOR_TYPE, GRANT_OPTION, ADD_TIME",
                   grant_id, id, member.name, principal_type_name(member.type), grantor.name,
                   principal_type_name(grantor.type), option != FALSE,
                   g_get_real_time() / G_USEC_PER_SEC);
}

gboolean role_store_revoke(Db *db, gint64 id, Principal member, gboolean only_option,
                           GError **error) {
  g_autoptr(Sql) sql =
      sql_new(only_option ? "UPDATE ROLE_MAP SET GRANT_OPTION = 0" : "DELETE FROM ROLE_MAP");
  sql_add(sql, " WHERE ROLE_ID = ?", id);
  match_member(sql, db, member);
  return sql_execute(sql, db, error);
}
