/* Passes on a metadata file's JSON as its bytes come, be they plain, gzip or zstd. */
#pragma once

#include "warehouse/file.h"

typedef struct Unpacker Unpacker;

Unpacker *unpacker_new(FileConsumer consume, gpointer data);
void unpacker_free(Unpacker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, unpacker_free)

/* A FileConsumer. */
gboolean unpacker_take(const guint8 *bytes, gsize size, gpointer unpacker,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Fails with ERROR_DAMAGED if the compressed data has not ended. */
gboolean unpacker_finish(const Unpacker *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;
