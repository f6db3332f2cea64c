#pragma once

#include "input/bytes.h"
#include "input/zstd/chunk.h"

/* Every length and offset then fits in 16 bits. trace-cmd's chunks are ten pages. */
#define KVS_ZSTD_MAX_SIZE 65000
#define KVS_ZSTD_MAX_LOG 9
#define KVS_ZSTD_MAX_STATES (1 << KVS_ZSTD_MAX_LOG)

/* A sequence is three numbers, each from its own finite state entropy coder. */
enum
{
  KVS_ZSTD_LITERAL_LENGTH,
  KVS_ZSTD_OFFSET,
  KVS_ZSTD_MATCH_LENGTH,
  KVS_ZSTD_N_CODERS,
};

typedef struct
{
  guint16 value; /* plus so many value_bits from the stream */
  guint16 next;  /* plus so many next_bits; an index into the states of all coders */
  guint8 value_bits;
  guint8 next_bits;
  guint16 all_bits;
} KvsZstdState;

typedef struct
{
  KvsZstdState states[KVS_ZSTD_N_CODERS * KVS_ZSTD_MAX_STATES];
  guint logs[KVS_ZSTD_N_CODERS];                /* each coder has 1 << log states */
  guint64 transitions[4 * KVS_ZSTD_MAX_STATES]; /* the half of a state that its rank decides */
} KvsZstdCoders;

typedef struct
{
  const guint8 *literals; /* with KVS_ZSTD_SLACK behind them */
  gsize n_literals;
  const guint8 *stream; /* with 8 bytes before it */
  gsize stream_size;
  guint n_sequences;
} KvsZstdBlock;

/* coders.c */
void kvs_zstd_init_coders (KvsZstdCoders *coders);
/* Reads a block's compression modes and the distributions behind them. */
gboolean kvs_zstd_read_coders (KvsZstdCoders *coders, KvsCursor *cursor);

/* sequences.c: this is KVS_WIDE_CODE. */
gboolean kvs_zstd_run_sequences (const KvsZstdCoders *coders, const KvsZstdBlock *block,
                                 guint8 *out, gsize size);
