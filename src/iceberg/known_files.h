/* The UUIDs in the files that this node verified last. A commit usually builds on one of them, and
 * need not read it again: Iceberg never rewrites a metadata file. No refusal rests on this. */
#pragma once

void known_files_add(const char *location, const char *uuid);
/* A copy, or NULL. */
char *known_files_uuid(const char *location);
