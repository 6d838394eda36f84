/* Telling with one system call that a local file is as it was, as git does for its index. */
#pragma once

#include <glib.h>

/* Any change to the file, or to the settings that name the roots, changes this. It is 0 for a file
 * elsewhere, a missing one, or one so new that the clock might not show its next change. */
guint64 file_stamp(const char *location);
