/* Building statements that depend on the layout, and running them. */
#pragma once

#include "db/db.h"

DbRows *sql_query(const Sql *self, Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean sql_execute(const Sql *self, Db *db, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Runs `head` followed by a list of ids, as often as it takes to cover them all. */
gboolean sql_execute_for_ids(Db *db, const char *head, const GArray *ids,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same for a query, whose first column is gathered. */
GArray *sql_query_ids_for_ids(Db *db, const char *head, const GArray *ids,
                              GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Foresees such a query, unless it would take several statements. */
void sql_foresee_for_ids(Db *db, const char *head, const GArray *ids);

GArray *id_list_new(void);
GArray *id_list_of(gint64 id);
/* Sorts it in place, and takes out repeats. */
GArray *id_list_sort(GArray *ids);
gboolean id_list_contains(const GArray *sorted, gint64 id);
