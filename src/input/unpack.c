#include "input/unpack.h"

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
} Step;

typedef struct
{
  const char *name;
  const char *magic;
  gsize magic_size;
  gboolean (*start_frame) (KvsUnpacker *unpacker);
  StepResult (*step) (KvsUnpacker *unpacker, Step *step);
} Codec;

struct _KvsUnpacker
{
  const Codec *codec;
  KvsSource *target;
  guint64 packed_size;
  guint max_window_log;
  gboolean in_frame;
  z_stream gzip;
  lzma_stream xz;
  ZSTD_DCtx *zstd;
  guint8 output[OUTPUT_SIZE];
};

static gboolean
start_gzip (KvsUnpacker *unpacker)
{
  inflateEnd (&unpacker->gzip);
  return inflateInit2 (&unpacker->gzip, GZIP_WINDOW) == Z_OK;
}

static StepResult
step_gzip (KvsUnpacker *unpacker, Step *step)
{
  z_stream *stream = &unpacker->gzip;
  int result;

  stream->next_in = step->input;
  stream->avail_in = step->input_left;
  stream->next_out = unpacker->output;
  stream->avail_out = OUTPUT_SIZE;
  result = inflate (stream, Z_NO_FLUSH);
  *step = (Step){ stream->next_in, stream->avail_in, OUTPUT_SIZE - stream->avail_out };
  if (result == Z_STREAM_END)
    return STEP_FRAME_END;
  if (result == Z_MEM_ERROR)
    return STEP_OUT_OF_MEMORY;
  return result == Z_OK || result == Z_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static gboolean
start_xz (KvsUnpacker *unpacker)
{
  return lzma_stream_decoder (&unpacker->xz, (guint64) 1 << unpacker->max_window_log, 0) == LZMA_OK;
}

static StepResult
step_xz (KvsUnpacker *unpacker, Step *step)
{
  lzma_stream *stream = &unpacker->xz;
  lzma_ret result;

  stream->next_in = step->input;
  stream->avail_in = step->input_left;
  stream->next_out = unpacker->output;
  stream->avail_out = OUTPUT_SIZE;
  result = lzma_code (stream, LZMA_RUN);
  *step = (Step){ stream->next_in, stream->avail_in, OUTPUT_SIZE - stream->avail_out };
  if (result == LZMA_STREAM_END)
    return STEP_FRAME_END;
  if (result == LZMA_MEM_ERROR)
    return STEP_OUT_OF_MEMORY;
  return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static gboolean
start_zstd (KvsUnpacker *unpacker)
{
  /* A 32-bit libzstd allows less. */
  int most = ZSTD_dParam_getBounds (ZSTD_d_windowLogMax).upperBound;

  if (!unpacker->zstd)
    unpacker->zstd = ZSTD_createDCtx ();
  if (unpacker->zstd)
    ZSTD_DCtx_setParameter (unpacker->zstd, ZSTD_d_windowLogMax,
                            MIN ((int) unpacker->max_window_log, most));
  return unpacker->zstd != NULL;
}

static StepResult
step_zstd (KvsUnpacker *unpacker, Step *step)
{
  ZSTD_inBuffer input = { step->input, step->input_left, 0 };
  ZSTD_outBuffer output = { unpacker->output, OUTPUT_SIZE, 0 };
  gsize result = ZSTD_decompressStream (unpacker->zstd, &output, &input);

  *step = (Step){ step->input + input.pos, step->input_left - input.pos, output.pos };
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
kvs_detect_packing (const guint8 *head, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (codecs); i++)
    if (size >= codecs[i].magic_size && memcmp (head, codecs[i].magic, codecs[i].magic_size) == 0)
      return codecs[i].name;
  return NULL;
}

KvsUnpacker *
kvs_unpacker_new (const char *packing, guint max_window_log, GError **error)
{
  g_autoptr (KvsUnpacker) unpacker = g_new0 (KvsUnpacker, 1);

  for (unpacker->codec = codecs; !g_str_equal (unpacker->codec->name, packing); unpacker->codec++)
    continue;
  unpacker->max_window_log = max_window_log;
  unpacker->target = kvs_source_new_temporary (error);
  if (!unpacker->target)
    return NULL;
  unpacker->target->packing = unpacker->codec->name;
  return g_steal_pointer (&unpacker);
}

void
kvs_unpacker_free (KvsUnpacker *unpacker)
{
  inflateEnd (&unpacker->gzip);
  lzma_end (&unpacker->xz);
  ZSTD_freeDCtx (unpacker->zstd);
  g_clear_pointer (&unpacker->target, kvs_source_unref);
  g_free (unpacker);
}

gboolean
kvs_unpacker_feed (KvsUnpacker *unpacker, const guint8 *data, gsize size, GError **error)
{
  KvsSource *target = unpacker->target;
  Step step = { data, size, 0 };

  unpacker->packed_size += size;
  while (!target->packing_damaged &&
         (step.input_left > 0 || (unpacker->in_frame && step.produced == OUTPUT_SIZE)))
    {
      StepResult result;

      /* Archivers and block devices pad with zeros. */
      if (!unpacker->in_frame && *step.input == 0)
        {
          step = (Step){ step.input + 1, step.input_left - 1, 0 };
          continue;
        }
      result = unpacker->in_frame || unpacker->codec->start_frame (unpacker)
                   ? unpacker->codec->step (unpacker, &step)
                   : STEP_OUT_OF_MEMORY;
      if (result == STEP_OUT_OF_MEMORY || !kvs_check_memory (NULL))
        return kvs_fail (error, KVS_ERROR_LIMIT, _ ("There is not enough memory to unpack it."));
      unpacker->in_frame = result == STEP_MORE;
      target->packing_damaged = result == STEP_DAMAGED;
      if (!kvs_source_append (target, unpacker->output, step.produced, error) ||
          !kvs_source_check_ratio (target, unpacker->packed_size, error))
        return FALSE;
    }
  return TRUE;
}

const KvsSource *
kvs_unpacker_get_output (const KvsUnpacker *unpacker)
{
  return unpacker->target;
}

KvsSource *
kvs_unpacker_finish (KvsUnpacker *unpacker, gboolean must_end)
{
  unpacker->target->packing_damaged |= must_end && unpacker->in_frame;
  return g_steal_pointer (&unpacker->target);
}
