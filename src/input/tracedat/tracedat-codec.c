#include "input/tracedat/tracedat-codec.h"

#include "base/out-of-memory.h"

#include <zlib.h>
#include <zstd_errors.h>

static gboolean
unpack_zlib (const guint8 *packed, gsize packed_size, guint8 *out, gsize size)
{
  uLongf unpacked_size = size;
  int result = uncompress (out, &unpacked_size, packed, packed_size);

  if (result == Z_MEM_ERROR)
    kvs_exit_out_of_memory ();
  return result == Z_OK && unpacked_size == size;
}

static gboolean
unpack_zstd (ZSTD_DCtx *zstd, const guint8 *packed, gsize packed_size, guint8 *out, gsize size)
{
  gsize result = zstd ? ZSTD_decompressDCtx (zstd, out, size, packed, packed_size)
                      : ZSTD_decompress (out, size, packed, packed_size);

  if (ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation)
    kvs_exit_out_of_memory ();
  return result == size;
}

gboolean
kvs_codec_unpack (KvsCodec codec, ZSTD_DCtx *zstd, const guint8 *packed, gsize packed_size,
                  guint8 *out, gsize size)
{
  return codec == KVS_CODEC_ZLIB ? unpack_zlib (packed, packed_size, out, size)
                                 : unpack_zstd (zstd, packed, packed_size, out, size);
}
