/* The files of a SQLite store. */
#pragma once

#include <glib.h>

/* It points into the URL. NULL unless that is of SQLite, and names a file. */
const char *sqlite_file_path(const char *url);

void sqlite_file_make_folder(const char *path);
/* As open(2) for writing, with more `flags`. The file and its folder are made if they are missing.
 */
int sqlite_file_make(const char *path, int flags);

void sqlite_file_remove_journals(const char *path);
