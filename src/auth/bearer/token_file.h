/* The file of bearer tokens, whose lines are USER = TOKEN. No message quotes any of it, since a
 * token may have been typed anywhere. */
#pragma once

#include <glib.h>

typedef struct TokenFile TokenFile;

/* Both fail with ERROR_USAGE. */
TokenFile *token_file_load(const char *path, GError **error) G_GNUC_WARN_UNUSED_RESULT;
TokenFile *token_file_parse(const char *bytes, gsize length,
                            GError **error) G_GNUC_WARN_UNUSED_RESULT;
void token_file_free(TokenFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenFile, token_file_free)

/* Whose the token is, or NULL. The time taken says nothing about any token. */
const char *token_file_user(const TokenFile *self, const char *token);
