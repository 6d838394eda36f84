/* The handlers that routes.c lists. Those for entries serve tables and views alike. */
#pragma once

#include "rest_api/rest_call.h"

#define HANDLER(name) gboolean rest_##name(RestCall *call, GError **error)

HANDLER(list_namespaces);
HANDLER(create_namespace);
HANDLER(load_namespace);
HANDLER(find_namespace);
HANDLER(drop_namespace);
HANDLER(update_namespace);

HANDLER(list_entries);
HANDLER(load_entry);
HANDLER(find_entry);
HANDLER(rename_entry);
HANDLER(drop_entry);
HANDLER(take_report);

HANDLER(create_entry);
HANDLER(register_entry);
HANDLER(update_entry);
HANDLER(commit_transaction);
