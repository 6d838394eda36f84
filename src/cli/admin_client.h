/* The commands' side of the admin calls. */
#pragma once

#include "cli/options.h"
#include "wire/admin_types.h"

/* --server, --json, and those for signing in. */
const GOptionEntry *admin_options(void);
gboolean admin_wants_json(void);
/* For a command to paste: the options that say how to reach the server. */
void admin_append_given_options(GString *command);

HmsCredentials *admin_credentials(GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Calls a method with its one argument, and returns its result. All calls share a connection, and
 * once that has failed, so do they all. */
gpointer admin_call(const char *method, gconstpointer request, GType result_type,
                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* The same, for a request that has a field for credentials. */
#define admin_call_with_token(method, request, result_type, error)                                 \
  (HMS_SET(request, credentials, admin_credentials(error)),                                        \
   (request)->credentials != NULL ? admin_call(method, request, result_type, error) : NULL)

/* An earlier release passes over the fields of a request that it does not know. */
gboolean fail_too_old(const char *feature, GError **error);
/* After a call that the first release refuses in other words, for lack of a field that it wants. */
void admin_explain_refusal(const char *feature, GError **error);

/* Whether the table exists, or with none the database. A plain no sets no error. */
gboolean admin_finds(const char *database, const char *table, GError **error);
