/* The subcommands. Each gets the arguments from its own last word on. */
#pragma once

#include <glib.h>

gboolean command_serve(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_schema_init(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_schema_check(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_schema_utf8(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_store_copy(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_locks(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_unlock(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_show(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_check(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_history(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_repoint(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_audit(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_policy_explain(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_status(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_config_show(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_list(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_health(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_rewind(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_undrop(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_protect(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean command_table_unprotect(char **arguments, GError **error) G_GNUC_WARN_UNUSED_RESULT;
