/* The USER:PASSWORD of a store's URL. */
#pragma once

#include <glib.h>

/* Reads the text before the "@". `password` is left alone if there is none. */
void url_account_parse(const char *start, const char *end, char **user, char **password);
