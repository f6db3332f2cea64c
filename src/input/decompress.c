#include "input/decompress.h"

#include "base/error.h"
#include "base/memory.h"

#define ZLIB_CONST
#include <glib/gi18n.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define OUTPUT_SIZE (256 << 10)
#define GZIP_WINDOW (16 + MAX_WBITS)

typedef enum
{
  STEP_MORE,
  STEP_FRAME_END,
  STEP_DAMAGED,
  STEP_OUT_OF_MEMORY,
} StepResult;

typedef struct
{
  const guint8 *input;
  gsize input_left;
  gsize produced;
} Buffers;

typedef struct
{
  const char *name;
  const char *magic;
  gsize magic_size;
  gboolean (*start_frame) (KvsDecompressor *decompressor);
  StepResult (*step) (KvsDecompressor *decompressor, Buffers *buffers);
} Codec;

struct _KvsDecompressor
{
  const Codec *codec;
  KvsSource *target;
  guint64 compressed_size;
  guint max_window_log;
  gboolean in_frame;
  z_stream gzip;
  lzma_stream xz;
  ZSTD_DCtx *zstd;
  guint8 output[OUTPUT_SIZE];
};

static gboolean
start_gzip (KvsDecompressor *decompressor)
{
  inflateEnd (&decompressor->gzip);
  return inflateInit2 (&decompressor->gzip, GZIP_WINDOW) == Z_OK;
}

static StepResult
step_gzip (KvsDecompressor *decompressor, Buffers *buffers)
{
  z_stream *stream = &decompressor->gzip;
  int result;

  stream->next_in = buffers->input;
  stream->avail_in = buffers->input_left;
  stream->next_out = decompressor->output;
  stream->avail_out = OUTPUT_SIZE;
  result = inflate (stream, Z_NO_FLUSH);
  *buffers = (Buffers){ .input = stream->next_in,
                        .input_left = stream->avail_in,
                        .produced = OUTPUT_SIZE - stream->avail_out };
  if (result == Z_STREAM_END)
    return STEP_FRAME_END;
  if (result == Z_MEM_ERROR)
    return STEP_OUT_OF_MEMORY;
  return result == Z_OK || result == Z_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static gboolean
start_xz (KvsDecompressor *decompressor)
{
  return lzma_stream_decoder (&decompressor->xz, (guint64) 1 << decompressor->max_window_log, 0) ==
         LZMA_OK;
}

static StepResult
step_xz (KvsDecompressor *decompressor, Buffers *buffers)
{
  lzma_stream *stream = &decompressor->xz;
  lzma_ret result;

  stream->next_in = buffers->input;
  stream->avail_in = buffers->input_left;
  stream->next_out = decompressor->output;
  stream->avail_out = OUTPUT_SIZE;
  result = lzma_code (stream, LZMA_RUN);
  *buffers = (Buffers){ .input = stream->next_in,
                        .input_left = stream->avail_in,
                        .produced = OUTPUT_SIZE - stream->avail_out };
  if (result == LZMA_STREAM_END)
    return STEP_FRAME_END;
  if (result == LZMA_MEM_ERROR)
    return STEP_OUT_OF_MEMORY;
  return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static gboolean
start_zstd (KvsDecompressor *decompressor)
{
  /* A 32-bit libzstd allows less. */
  int most = ZSTD_dParam_getBounds (ZSTD_d_windowLogMax).upperBound;

  if (!decompressor->zstd)
    decompressor->zstd = ZSTD_createDCtx ();
  if (decompressor->zstd)
    ZSTD_DCtx_setParameter (decompressor->zstd, ZSTD_d_windowLogMax,
                            MIN ((int) decompressor->max_window_log, most));
  return decompressor->zstd != NULL;
}

static StepResult
step_zstd (KvsDecompressor *decompressor, Buffers *buffers)
{
  ZSTD_inBuffer input = { .src = buffers->input, .size = buffers->input_left, .pos = 0 };
  ZSTD_outBuffer output = { .dst = decompressor->output, .size = OUTPUT_SIZE, .pos = 0 };
  gsize result = ZSTD_decompressStream (decompressor->zstd, &output, &input);

  *buffers = (Buffers){ .input = buffers->input + input.pos,
                        .input_left = buffers->input_left - input.pos,
                        .produced = output.pos };
  if (ZSTD_isError (result))
    return ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation ? STEP_OUT_OF_MEMORY
                                                                      : STEP_DAMAGED;
  return result == 0 ? STEP_FRAME_END : STEP_MORE;
}

static const Codec codecs[] = {
  { .name = "gzip",
    .magic = "\x1f\x8b\x08",
    .magic_size = 3,
    .start_frame = start_gzip,
    .step = step_gzip },
  { .name = "xz",
    .magic = "\xfd\x37zXZ",
    .magic_size = 6,
    .start_frame = start_xz,
    .step = step_xz },
  { .name = "zstd",
    .magic = "\x28\xb5\x2f\xfd",
    .magic_size = 4,
    .start_frame = start_zstd,
    .step = step_zstd },
  /* pzstd begins with a frame to skip. */
  { .name = "zstd",
    .magic = "\x50\x2a\x4d\x18",
    .magic_size = 4,
    .start_frame = start_zstd,
    .step = step_zstd },
};

const char *
kvs_detect_compression (const guint8 *head, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (codecs); i++)
    if (size >= codecs[i].magic_size && memcmp (head, codecs[i].magic, codecs[i].magic_size) == 0)
      return codecs[i].name;
  return NULL;
}

KvsDecompressor *
kvs_decompressor_new (const char *compression, guint max_window_log, GError **error)
{
  g_autoptr (KvsDecompressor) decompressor = g_new0 (KvsDecompressor, 1);

  for (decompressor->codec = codecs; !g_str_equal (decompressor->codec->name, compression);
       decompressor->codec++)
    continue;
  decompressor->max_window_log = max_window_log;
  decompressor->target = kvs_source_new_temporary (error);
  if (!decompressor->target)
    return NULL;
  decompressor->target->compression = decompressor->codec->name;
  return g_steal_pointer (&decompressor);
}

void
kvs_decompressor_free (KvsDecompressor *decompressor)
{
  inflateEnd (&decompressor->gzip);
  lzma_end (&decompressor->xz);
  ZSTD_freeDCtx (decompressor->zstd);
  g_clear_pointer (&decompressor->target, kvs_source_unref);
  g_free (decompressor);
}

gboolean
kvs_decompressor_feed (KvsDecompressor *decompressor, const guint8 *data, gsize size,
                       GError **error)
{
  KvsSource *target = decompressor->target;
  Buffers buffers = { .input = data, .input_left = size, .produced = 0 };

  decompressor->compressed_size += size;
  while (!target->compression_damaged &&
         (buffers.input_left > 0 || (decompressor->in_frame && buffers.produced == OUTPUT_SIZE)))
    {
      StepResult result;

      /* Archivers and block devices pad with zeros. */
      if (!decompressor->in_frame && *buffers.input == 0)
        {
          buffers = (Buffers){ .input = buffers.input + 1,
                               .input_left = buffers.input_left - 1,
                               .produced = 0 };
          continue;
        }
      result = decompressor->in_frame || decompressor->codec->start_frame (decompressor)
                   ? decompressor->codec->step (decompressor, &buffers)
                   : STEP_OUT_OF_MEMORY;
      if (result == STEP_OUT_OF_MEMORY || !kvs_check_memory (NULL))
        return kvs_fail (error, KVS_ERROR_LIMIT, _ ("There is not enough memory to unpack it."));
      decompressor->in_frame = result == STEP_MORE;
      target->compression_damaged = result == STEP_DAMAGED;
      if (!kvs_source_append (target, decompressor->output, buffers.produced, error) ||
          !kvs_source_check_ratio (target, decompressor->compressed_size, error))
        return FALSE;
    }
  return TRUE;
}

const KvsSource *
kvs_decompressor_get_output (const KvsDecompressor *decompressor)
{
  return decompressor->target;
}

KvsSource *
kvs_decompressor_finish (KvsDecompressor *decompressor, gboolean must_end)
{
  decompressor->target->compression_damaged |= must_end && decompressor->in_frame;
  return g_steal_pointer (&decompressor->target);
}
