#include "db/privilege_store.h"

#include "db/records.h"
#include "db/sequence.h"

static const DbSequence grant_sequence = {"MTablePrivilege", "TBL_PRIVS", "TBL_GRANT_ID"};

static gboolean add_grants(Db *db, DbBatch *batch, gint64 table_id, const char *principal_type,
                           GHashTable *grants_by_principal, GError **error) {
  GHashTableIter entries;
  gpointer principal = NULL;
  gpointer list = NULL;
  g_hash_table_iter_init(&entries, grants_by_principal);
  while (g_hash_table_iter_next(&entries, &principal, &list)) {
    const GPtrArray *grants = list;
    gint64 id = 0;
    if (!db_take_new_ids(db, &grant_sequence, grants->len, &id, error))
      return FALSE;
    for (guint index = 0; index < grants->len; index++) {
      const HmsPrivilegeGrantInfo *grant = grants->pdata[index];
      db_batch_add(batch, id + index, table_id, principal, principal_type, grant->privilege,
                   grant->grantor, principal_type_name(grant->grantorType), grant->grantOption,
                   g_get_real_time() / G_USEC_PER_SEC, "SQL");
    }
  }
  return TRUE;
}

gboolean privilege_store_add_to_table(Db *db, gint64 table_id,
                                      const HmsPrincipalPrivilegeSet *privileges, GError **error) {
  g_autoptr(DbBatch) batch =
      db_batch_new(db, "TBL_PRIVS",
                   "TBL_GRANT_ID, TBL_ID, PRINCIPAL_NAME, PRINCIPAL_TYPE, TBL_PRIV, GRANTOR, "
                   "GRANTOR_TYPE, GRANT_OPTION, CREATE_TIME, AUTHORIZER");
  return privileges == NULL ||
         (add_grants(db, batch, table_id, "USER", privileges->userPrivileges, error) &&
          add_grants(db, batch, table_id, "GROUP", privileges->groupPrivileges, error) &&
          add_grants(db, batch, table_id, "ROLE", privileges->rolePrivileges, error) &&
          db_batch_insert(batch, error));
}
