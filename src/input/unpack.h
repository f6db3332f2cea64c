#pragma once

#include "input/source.h"

/* Unpacks a gzip, xz or zstd stream into a temporary file. */
typedef struct _KvsUnpacker KvsUnpacker;

#define KVS_PACKING_MAGIC_SIZE 6

/* "gzip", "xz", "zstd" or NULL. */
const char *kvs_detect_packing (const guint8 *head, gsize size);

/* A stream that asks to keep more than 2 ^ @max_window_log bytes in memory counts as damaged. */
KvsUnpacker *kvs_unpacker_new (const char *packing, guint max_window_log, GError **error);
void kvs_unpacker_free (KvsUnpacker *unpacker);

/* Damage is not an error: what follows it is ignored, and the result says so. */
gboolean kvs_unpacker_feed (KvsUnpacker *unpacker, const guint8 *data, gsize size, GError **error);
const KvsSource *kvs_unpacker_get_output (const KvsUnpacker *unpacker);
/* With @must_end, a stream that stops in mid-frame counts as damaged. */
KvsSource *kvs_unpacker_finish (KvsUnpacker *unpacker, gboolean must_end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsUnpacker, kvs_unpacker_free)
