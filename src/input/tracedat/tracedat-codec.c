#include "input/tracedat/tracedat-codec.h"

#include <zlib.h>

gboolean
kvs_codec_unpack (KvsCodec codec, ZSTD_DCtx *zstd, const guint8 *packed, gsize packed_size,
                  guint8 *out, gsize size)
{
  uLongf unpacked_size = size;

  if (codec == KVS_CODEC_ZLIB)
    return uncompress (out, &unpacked_size, packed, packed_size) == Z_OK && unpacked_size == size;
  return size == (zstd ? ZSTD_decompressDCtx (zstd, out, size, packed, packed_size)
                       : ZSTD_decompress (out, size, packed, packed_size));
}
