/* The frame around a block, and the block's literals. */

#include "base/compiler.h"
#include "input/zstd/zstd-private.h"

#include <zstd.h>

/* Frame header descriptors. */
#define WITH_WINDOW 0x00
#define WITH_TWO_BYTE_SIZE 0x60
#define TWO_BYTE_SIZE_BIAS 256
/* Window descriptors: 64 KiB and 128 MiB. */
#define MIN_WINDOW 0x30
#define MAX_WINDOW 0x88
#define BLOCK_HEADER_SIZE 3
#define BLOCK_SIZE_SHIFT 3
#define LAST_COMPRESSED_BLOCK 0x5

enum
{
  LITERALS_RAW,
  LITERALS_REPEATED,
  LITERALS_HUFFMAN,
};

/* Begins a frame of unknown size with a window of 128 KiB. */
static const guint8 literals_frame_header[] = { 0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38 };

struct _KvsZstd
{
  ZSTD_DCtx *library;
  KvsZstdCoders coders;
  guint8 literals_frame[sizeof literals_frame_header + BLOCK_HEADER_SIZE + KVS_ZSTD_MAX_SIZE];
  guint8 literals[KVS_ZSTD_MAX_SIZE + KVS_ZSTD_SLACK];
};

KvsZstd *
kvs_zstd_new (void)
{
  KvsZstd *zstd = g_new0 (KvsZstd, 1);

  zstd->library = ZSTD_createDCtx ();
  if (!zstd->library)
    g_error ("out of memory");
  kvs_zstd_init_coders (&zstd->coders);
  return zstd;
}

void
kvs_zstd_free (KvsZstd *zstd)
{
  ZSTD_freeDCtx (zstd->library);
  g_free (zstd);
}

static guint64
take_number (KvsCursor *cursor, guint size)
{
  const guint8 *bytes = kvs_cursor_take (cursor, size);
  guint64 number = 0;

  while (bytes && size > 0)
    number = number << 8 | bytes[--size];
  return number;
}

/* Whether it describes a frame of @size bytes, with no dictionary or checksum. */
static gboolean
take_frame_header (KvsCursor *cursor, gsize size)
{
  if (take_number (cursor, 4) != ZSTD_MAGICNUMBER)
    return FALSE;
  switch (take_number (cursor, 1))
    {
    case WITH_WINDOW:
      return take_number (cursor, 1) - MIN_WINDOW <= MAX_WINDOW - MIN_WINDOW;
    case WITH_TWO_BYTE_SIZE:
      return take_number (cursor, 2) + TWO_BYTE_SIZE_BIAS == size;
    default:
      return FALSE;
    }
}

/* Whether the rest is one compressed block. */
static gboolean
take_block_header (KvsCursor *cursor)
{
  guint64 header = take_number (cursor, BLOCK_HEADER_SIZE);

  return header == (cursor->left << BLOCK_SIZE_SHIFT | LAST_COMPRESSED_BLOCK);
}

/* libzstd's Huffman decoder is not public, but it is all that a block without sequences needs. */
static gboolean
unpack_literals (KvsZstd *zstd, const guint8 *section, gsize section_size, gsize n_literals)
{
  guint32 block_header =
      GUINT32_TO_LE ((section_size + 1) << BLOCK_SIZE_SHIFT | LAST_COMPRESSED_BLOCK);
  guint8 *end = zstd->literals_frame;

  end = mempcpy (end, literals_frame_header, sizeof literals_frame_header);
  end = mempcpy (end, &block_header, BLOCK_HEADER_SIZE);
  end = mempcpy (end, section, section_size);
  *end++ = 0; /* the number of sequences */
  return n_literals == ZSTD_decompressDCtx (zstd->library, zstd->literals, KVS_ZSTD_MAX_SIZE,
                                            zstd->literals_frame, end - zstd->literals_frame);
}

static gboolean
take_literals (KvsZstd *zstd, KvsCursor *cursor, KvsZstdBlock *block)
{
  const guint8 *section = cursor->at;
  guint64 header = take_number (cursor, 1);
  guint type = header & 3, format = header >> 2 & 3;
  guint64 stored_size;

  if (type >= LITERALS_HUFFMAN)
    {
      guint more_bytes = MAX (format, 1) + 1, size_bits = 4 * more_bytes + 2;

      header |= take_number (cursor, more_bytes) << 8;
      block->n_literals = header >> 4 & ((1U << size_bits) - 1);
      stored_size = header >> (4 + size_bits);
    }
  else
    {
      block->n_literals =
          format % 2 == 0 ? header >> 3 : header >> 4 | take_number (cursor, (format + 1) / 2) << 4;
      stored_size = type == LITERALS_RAW ? block->n_literals : 1;
    }
  block->literals = zstd->literals;
  return kvs_cursor_take (cursor, stored_size) && cursor->left > 0 &&
         unpack_literals (zstd, section, cursor->at - section, block->n_literals);
}

/* 0 also for more than fit in KVS_ZSTD_MAX_SIZE. */
static guint
take_sequence_count (KvsCursor *cursor)
{
  guint first = take_number (cursor, 1);

  if (first == 0xff)
    return 0;
  return first < 0x80 ? first : (first - 0x80) << 8 | take_number (cursor, 1);
}

gboolean
kvs_zstd_unpack_quickly (KvsZstd *zstd, const guint8 *packed, gsize packed_size, guint8 *out,
                         gsize size)
{
  KvsCursor cursor = { packed, packed_size };
  KvsZstdBlock block;

  if (!KVS_RUNS_WIDE_CODE || size > KVS_ZSTD_MAX_SIZE || packed_size > size ||
      !take_frame_header (&cursor, size) || !take_block_header (&cursor) ||
      !take_literals (zstd, &cursor, &block))
    return FALSE;
  block.n_sequences = take_sequence_count (&cursor);
  if (block.n_sequences == 0 || !kvs_zstd_read_coders (&zstd->coders, &cursor) || cursor.left == 0)
    return FALSE;
  block.stream = cursor.at;
  block.stream_size = cursor.left;
  return kvs_zstd_run_sequences (&zstd->coders, &block, out, size);
}

gboolean
kvs_zstd_unpack (KvsZstd *zstd, const guint8 *packed, gsize packed_size, guint8 *out, gsize size)
{
  return kvs_zstd_unpack_quickly (zstd, packed, packed_size, out, size) ||
         size == ZSTD_decompressDCtx (zstd->library, out, size, packed, packed_size);
}
