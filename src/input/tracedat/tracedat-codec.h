#pragma once

#include <glib.h>
#include <zstd.h>

typedef enum
{
  KVS_CODEC_NONE,
  KVS_CODEC_ZSTD,
  KVS_CODEC_ZLIB
} KvsCodec;

/* Whether @compressed decompresses to exactly @size bytes. @zstd saves making a context, and may be
 * NULL. */
gboolean kvs_codec_decompress (KvsCodec codec, ZSTD_DCtx *zstd, const guint8 *compressed,
                               gsize compressed_size, guint8 *out, gsize size);
