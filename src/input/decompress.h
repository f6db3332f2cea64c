#pragma once

#include "input/source.h"

/* Decompresses a gzip, xz or zstd stream into a temporary file. */
typedef struct _KvsDecompressor KvsDecompressor;

#define KVS_COMPRESSION_MAGIC_SIZE 6

/* "gzip", "xz", "zstd" or NULL. */
const char *kvs_detect_compression (const guint8 *head, gsize size);

/* A stream that asks to keep more than 2 ^ @max_window_log bytes in memory counts as damaged. */
KvsDecompressor *kvs_decompressor_new (const char *compression, guint max_window_log,
                                       GError **error);
void kvs_decompressor_free (KvsDecompressor *decompressor);

/* Damage is not an error: what follows it is ignored, and the result says so. */
gboolean kvs_decompressor_feed (KvsDecompressor *decompressor, const guint8 *data, gsize size,
                                GError **error);
const KvsSource *kvs_decompressor_get_output (const KvsDecompressor *decompressor);
/* With @must_end, a stream that stops in mid-frame counts as damaged. */
KvsSource *kvs_decompressor_finish (KvsDecompressor *decompressor, gboolean must_end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsDecompressor, kvs_decompressor_free)
