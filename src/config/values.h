/* A setting's text to its field, and back. `fields` is the struct that its offset is in. */
#pragma once

#include "config/declarations.h"

gboolean value_store(gpointer fields, const Declaration *setting, const char *value,
                     GError **error);
char *value_as_text(gconstpointer fields, const Declaration *setting);
