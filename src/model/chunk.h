#pragma once

/* Only the model includes this. */

#include "base/spill.h"
#include "model/summary.h"

#define KVS_CHUNK_BLOCKS 8
#define KVS_CHUNK_SPANS (KVS_CHUNK_BLOCKS * KVS_BLOCK_SPANS)

/* What a track has reached before a block. */
typedef struct
{
  gint64 latest_end;
  guint64 guest_time;
} KvsTrackState;

/* Up to KVS_CHUNK_SPANS consecutive spans of a track. Once it is sealed it never changes, and the
 * snapshots of its track share it. */
typedef struct
{
  guint32 first; /* The track's index of its first span. */
  guint32 length;
  guint32 capacity;
  gboolean has_pcs;
  /* The columns lie in one piece of memory, or have been spilled since the chunk was sealed. */
  guint64 *memory;
  KvsSpilled *spilled;

  /* Sealing fills in these. The arrays have an entry before every block, and one at the end. */
  gint64 first_start;
  KvsTrackState states[KVS_CHUNK_BLOCKS + 1];
  guint32 first_totals[KVS_CHUNK_BLOCKS + 1];
  KvsTotals *totals;

  KvsSummary *summary; /* Only drawing needs it, so it is made on first use. */
} KvsChunk;

/* All of a track's chunks but the last are full. */
struct _KvsTrack
{
  guint32 length;
  guint n_chunks;
  gboolean may_overlap;
  KvsChunk *chunks[];
};

typedef struct
{
  gint64 *starts;
  guint64 *extents;
  guint64 *pcs;
  guint32 *classes;
} KvsChunkColumns;

static inline KvsChunkColumns
kvs_chunk_lay_out (const KvsChunk *chunk, guint64 *memory)
{
  guint64 *pcs = memory + 2 * (gsize) chunk->capacity + 1;

  return (KvsChunkColumns){
    .starts = (gint64 *) memory,
    .extents = memory + chunk->capacity + 1,
    .pcs = chunk->has_pcs ? pcs : NULL,
    .classes = (guint32 *) (chunk->has_pcs ? pcs + chunk->capacity : pcs),
  };
}

/* These two return NULL when memory runs out. A copy is not sealed. */
KvsChunk *kvs_chunk_new (guint32 first, guint32 capacity, gboolean has_pcs);
KvsChunk *kvs_chunk_copy (const KvsChunk *chunk, guint32 capacity);
KvsChunk *kvs_chunk_ref (KvsChunk *chunk);
void kvs_chunk_unref (KvsChunk *chunk);

/* @previous is the sealed chunk before it, or NULL. FALSE when memory runs out. */
gboolean kvs_chunk_seal (KvsChunk *chunk, const KvsChunk *previous);
/* Moves a sealed chunk's columns out of memory if that is short. No track may have it yet. */
void kvs_chunk_spill_if_needed (KvsChunk *chunk);

/* The spans from position @first up to @end, without totals. Clear the block after use. */
static inline KvsBlock
kvs_chunk_get_columns (const KvsChunk *chunk, guint32 first, guint32 end)
{
  const KvsChunkColumns columns = kvs_chunk_lay_out (
      chunk,
      G_UNLIKELY (chunk->spilled) ? (guint64 *) kvs_spilled_pin (chunk->spilled) : chunk->memory);

  return (KvsBlock){
    .first = chunk->first + first,
    .count = end - first,
    .starts = columns.starts + first,
    .extents = columns.extents + first,
    .classes = columns.classes + first,
    .pcs = columns.pcs ? columns.pcs + first : NULL,
    .pinned = chunk->spilled,
  };
}

static inline guint
kvs_chunk_count_blocks (const KvsChunk *chunk)
{
  return (chunk->length + KVS_BLOCK_SPANS - 1) / KVS_BLOCK_SPANS;
}

/* Where a track stands after @block, if it stood at @state before it. */
KvsTrackState kvs_track_state_advance (KvsTrackState state, const KvsBlock *block);
