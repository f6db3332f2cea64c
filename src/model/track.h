#pragma once

#include "model/span.h"

/* A track holds the spans of one kind and one owner, sorted by start. It never changes, and it is
 * read a block at a time:
 *
 *   for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
 */
typedef struct _KvsTrack KvsTrack;

#define KVS_BLOCK_SPANS 2048

const KvsTrack *kvs_track_get_empty (void);
void kvs_track_free (KvsTrack *track);

guint32 kvs_track_get_length (const KvsTrack *track);
/* From the first start to the latest end, which is inclusive here. The track must not be empty. */
KvsRange kvs_track_get_extent (const KvsTrack *track);
KvsSpan kvs_track_get_span (const KvsTrack *track, guint32 index);

/* The first span that starts at or after @time, or the length if there is none. */
guint32 kvs_track_search (const KvsTrack *track, gint64 time);
/* The first span that ends at or after @time, or the length if there is none. Where spans overlap,
 * some of those that follow it may have ended earlier. */
guint32 kvs_track_search_end (const KvsTrack *track, gint64 time);
/* The spans that start in @range. */
KvsIndexRange kvs_track_find_starts (const KvsTrack *track, KvsRange range);
/* Finds the first span that has begun by @time, and ends after it. */
gboolean kvs_track_find_span_at (const KvsTrack *track, gint64 time, guint32 *index);

/* These take the first, or the last, block off @range. They are FALSE once it is empty. They
 * clear @block before they fill it. */
gboolean kvs_track_next_block (const KvsTrack *track, KvsIndexRange *range, KvsBlock *block);
gboolean kvs_track_previous_block (const KvsTrack *track, KvsIndexRange *range, KvsBlock *block);

/* How much of @range lies in gaps that are flagged KVS_SPAN_THEN_GUEST. */
guint64 kvs_track_get_guest_time (const KvsTrack *track, KvsRange range);

/* Yields totals that cover a range of spans: a block's own where it has some, and otherwise one for
 * each span. */
typedef struct
{
  const KvsTrack *track;
  KvsIndexRange rest;
  gboolean is_by_span;
  KvsBlock block; /* That of the latest totals. It has columns only if it has no totals. */
  guint position;
  guint n_positions;
} KvsTotalsIter;

static inline KvsTotalsIter
kvs_track_iterate (const KvsTrack *track, KvsIndexRange range, gboolean is_by_span)
{
  return (KvsTotalsIter){ .track = track, .rest = range, .is_by_span = is_by_span };
}

static inline void
kvs_totals_iter_clear (KvsTotalsIter *iter)
{
  kvs_block_clear (&iter->block);
}

gboolean kvs_totals_iter_next_block (KvsTotalsIter *iter);

static inline gboolean
kvs_totals_iter_next (KvsTotalsIter *iter, KvsTotals *totals)
{
  const KvsBlock *block = &iter->block;

  if (G_UNLIKELY (iter->position == iter->n_positions) && !kvs_totals_iter_next_block (iter))
    return FALSE;
  *totals = block->n_totals ? block->totals[iter->position]
                            : kvs_block_get_span_totals (block, iter->position);
  iter->position++;
  return TRUE;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTrack, kvs_track_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsTotalsIter, kvs_totals_iter_clear)
