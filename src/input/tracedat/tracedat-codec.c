#include "input/tracedat/tracedat-codec.h"

#include "base/out-of-memory.h"

#include <zlib.h>
#include <zstd_errors.h>

static gboolean
decompress_zlib (const guint8 *compressed, gsize compressed_size, guint8 *out, gsize size)
{
  uLongf decompressed_size = size;
  int result = uncompress (out, &decompressed_size, compressed, compressed_size);

  if (result == Z_MEM_ERROR)
    kvs_exit_out_of_memory ();
  return result == Z_OK && decompressed_size == size;
}

static gboolean
decompress_zstd (ZSTD_DCtx *zstd, const guint8 *compressed, gsize compressed_size, guint8 *out,
                 gsize size)
{
  gsize result = zstd ? ZSTD_decompressDCtx (zstd, out, size, compressed, compressed_size)
                      : ZSTD_decompress (out, size, compressed, compressed_size);

  if (ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation)
    kvs_exit_out_of_memory ();
  return result == size;
}

gboolean
kvs_codec_decompress (KvsCodec codec, ZSTD_DCtx *zstd, const guint8 *compressed,
                      gsize compressed_size, guint8 *out, gsize size)
{
  return codec == KVS_CODEC_ZLIB ? decompress_zlib (compressed, compressed_size, out, size)
                                 : decompress_zstd (zstd, compressed, compressed_size, out, size);
}
