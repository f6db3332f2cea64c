#pragma once

/* Only the model includes this. */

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
  /* The columns lie in one allocation, which holds no pointers and begins with @starts. */
  gint64 *starts;
  guint64 *extents;
  guint64 *pcs;
  guint32 *classes;

  /* Sealing fills in these. Each has an entry before every block, and one behind the last. */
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

/* These two return NULL when memory runs out. A copy is not sealed. */
KvsChunk *kvs_chunk_new (guint32 first, guint32 capacity, gboolean has_pcs);
KvsChunk *kvs_chunk_copy (const KvsChunk *chunk, guint32 capacity);
KvsChunk *kvs_chunk_ref (KvsChunk *chunk);
void kvs_chunk_unref (KvsChunk *chunk);

/* @previous is the sealed chunk before it, or NULL. FALSE when memory runs out. */
gboolean kvs_chunk_seal (KvsChunk *chunk, const KvsChunk *previous);

/* The spans from position @first up to @end, without totals. */
static inline KvsBlock
kvs_chunk_get_columns (const KvsChunk *chunk, guint32 first, guint32 end)
{
  return (KvsBlock){
    .first = chunk->first + first,
    .count = end - first,
    .starts = chunk->starts + first,
    .extents = chunk->extents + first,
    .classes = chunk->classes + first,
    .pcs = chunk->pcs ? chunk->pcs + first : NULL,
  };
}

static inline guint
kvs_chunk_count_blocks (const KvsChunk *chunk)
{
  return (chunk->length + KVS_BLOCK_SPANS - 1) / KVS_BLOCK_SPANS;
}

/* Where a track stands after @block, if it stood at @state before it. */
KvsTrackState kvs_track_state_advance (KvsTrackState state, const KvsBlock *block);
