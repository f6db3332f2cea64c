#pragma once

#include "model/summary.h"
#include "query/scatter.h"

/* A span's key is its bin, and below that its shade. */
#define KVS_KEY_SHADE_BITS 4
#define KVS_KEY_SHADES (1 << KVS_KEY_SHADE_BITS)
#define KVS_N_SCATTER_BINS ((KVS_DURATION_BITS + 1) << KVS_SCATTER_BIN_BITS)
#define KVS_N_SCATTER_KEYS (KVS_N_SCATTER_BINS * KVS_KEY_SHADES)

/* Fewer spans than this have no node, and are read one by one. */
#define KVS_MIN_SCATTER_SPANS 64

#define KVS_NO_POSITION G_MAXUINT16

typedef struct
{
  guint16 key;
  guint16 count;
} KvsScatterEntry;

/* The tree is split as that of model/summary.h is. */
typedef struct
{
  gint64 start;
  gint64 last_start;
  guint32 first_entry;
  guint16 n_entries;
  guint16 first; /* These three are positions in the chunk. */
  guint16 split;
  guint16 end;
  guint16 slowest;  /* the position of its longest span that is shown, or KVS_NO_POSITION */
  guint16 children; /* The nodes of the halves that have one follow each other from here. */
} KvsScatterNode;

typedef struct
{
  guint16 *keys;         /* by position */
  KvsScatterNode *nodes; /* The root is first. A short chunk has none. */
  KvsScatterEntry *entries;
} KvsScatterChunk;

struct _KvsScatter
{
  KvsScatterInfo info;
  KvsTrace *trace;
  guint *first_chunks; /* by vCPU, with one more at the end */
  KvsScatterChunk *chunks;
};

/* @best or @position, whichever is the longer of the spans that are neither muted nor left out.
 * Both may be KVS_NO_POSITION. */
static inline guint
kvs_scatter_choose_slower (const KvsScatterChunk *chunk, const KvsBlock *spans, guint best,
                           guint position)
{
  const guint shade =
      position == KVS_NO_POSITION ? KVS_SHADE_NONE : chunk->keys[position] % KVS_KEY_SHADES;

  if (shade == KVS_SHADE_NONE || shade == KVS_SHADE_MUTED)
    return best;
  return best == KVS_NO_POSITION ||
                 kvs_block_get_duration (spans, position) > kvs_block_get_duration (spans, best)
             ? position
             : best;
}
