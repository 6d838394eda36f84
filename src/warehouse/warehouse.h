/* The metastore's own work on files, on local disk, S3 and HDFS.
 *
 * All of it is confined to the roots in the settings. Elsewhere, and on storage that has no
 * endpoint, a function fails with ERROR_OUT_OF_REACH. ERROR_STORAGE means that the storage failed,
 * refused or was too slow, so nothing is known about the file. Any thread may call these. */
#pragma once

#include "warehouse/file.h"

/* Whether icelatch can do file work there. */
gboolean warehouse_reaches(const char *location);
/* The same, judged by its name alone, so it never waits. A link may still lead out of the roots. */
gboolean warehouse_may_reach(const char *location);
/* Whether work there goes over the network, and so may be slow. */
gboolean warehouse_is_remote(const char *location);

gboolean warehouse_status(const char *location, FileStatus *status,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Every file below a folder, at any depth. A missing folder is empty. */
gboolean warehouse_list(const char *folder, FileVisitor visit, gpointer data,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Fails with ERROR_FILE_MISSING if there is certainly no such regular file. `deadline` is a reading
 * of g_get_monotonic_time(); with 0, it may take as long as the bytes keep coming. */
gboolean warehouse_read(const char *location, gint64 deadline, FileConsumer consume, gpointer data,
                        GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Makes a file, and any folders above it. Never replaces one: ERROR_ALREADY_EXISTS. On success it
 * is whole and durable. After ERROR_STORAGE it may be there, or arrive later. An object in a bucket
 * that has these very bytes is taken for this call's own. */
gboolean warehouse_write_new(const char *location, GBytes *content,
                             GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Deletes these files (char *), never a folder. A missing one is no failure. Tries all, and reports
 * the first failure. Nothing goes to a trash, and of a link only the link goes. */
gboolean warehouse_delete_files(GPtrArray *locations, GError **error);

/* Where it really is, with ".." and links resolved; or NULL if that is out of reach. */
char *warehouse_resolve(const char *folder);

/* Whether it is a root, or has one inside it. */
gboolean warehouse_holds_root(const char *location);
/* A table may be given any location. This fails for one that holds a whole root. */
gboolean warehouse_check_expendable(const char *location, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Deletes the parents of a location that are now empty, as far up as `boundary`, which stays. */
void warehouse_delete_empty_parents(const char *location, const char *boundary);
/* The locations of the roots. */
GPtrArray *warehouse_roots(void);
/* Logs the roots on which no file work can be done, and why. */
void warehouse_warn_of_unreachable_roots(void);

/* Deletes what has had its time in the trash on local disk. For one thread only. */
void warehouse_expire_trash(void);

/* This thread starts on a call, or a round of upkeep. Within one, storage that has been waited for
 * in vain is not waited for again. */
void warehouse_begin_work(void);
/* The process is ending, so failing storage is no longer waited for. */
void warehouse_stop_waiting(void);
