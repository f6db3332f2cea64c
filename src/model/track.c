#include "model/chunk.h"

const KvsTrack *
kvs_track_get_empty (void)
{
  static const KvsTrack empty;

  return &empty;
}

void
kvs_track_free (KvsTrack *track)
{
  for (guint i = 0; i < track->n_chunks; i++)
    kvs_chunk_unref (track->chunks[i]);
  g_free (track);
}

guint32
kvs_track_get_length (const KvsTrack *track)
{
  return track->length;
}

static const KvsChunk *
get_chunk (const KvsTrack *track, guint32 index)
{
  return track->chunks[index / KVS_CHUNK_SPANS];
}

static KvsTrackState
get_state_after_block (const KvsTrack *track, guint32 block)
{
  return track->chunks[block / KVS_CHUNK_BLOCKS]->states[block % KVS_CHUNK_BLOCKS + 1];
}

KvsRange
kvs_track_get_extent (const KvsTrack *track)
{
  return (KvsRange){
    .from = track->chunks[0]->first_start,
    .to = get_state_after_block (track, (track->length - 1) / KVS_BLOCK_SPANS).latest_end,
  };
}

KvsSpan
kvs_track_get_span (const KvsTrack *track, guint32 index)
{
  const KvsChunk *chunk = get_chunk (track, index);
  g_auto (KvsBlock) columns = kvs_chunk_get_columns (chunk, 0, chunk->length);

  return kvs_block_get_span (&columns, index - chunk->first);
}

guint32
kvs_track_search (const KvsTrack *track, gint64 time)
{
  g_auto (KvsBlock) spans = { 0 };
  guint32 n_begun = 0, position = 0;

  for (guint count = track->n_chunks; count > 0; count /= 2)
    if (track->chunks[n_begun + count / 2]->first_start < time)
      n_begun += count - count / 2;
  if (n_begun == 0)
    return 0;
  spans = kvs_track_read_chunk (track, n_begun - 1);
  for (guint32 count = spans.count; count > 0; count /= 2)
    if (spans.starts[position + count / 2] < time)
      position += count - count / 2;
  return spans.first + position;
}

static guint32
search_overlapping_ends (const KvsTrack *track, gint64 time)
{
  guint32 block = 0, index;

  for (guint32 count = (track->length + KVS_BLOCK_SPANS - 1) / KVS_BLOCK_SPANS; count > 0;
       count /= 2)
    if (get_state_after_block (track, block + count / 2).latest_end < time)
      block += count - count / 2;
  index = MIN (block * KVS_BLOCK_SPANS, track->length);
  while (index < track->length && kvs_track_get_span (track, index).end < time)
    index++;
  return index;
}

guint32
kvs_track_search_end (const KvsTrack *track, gint64 time)
{
  guint32 index;

  if (track->may_overlap)
    return search_overlapping_ends (track, time);
  index = kvs_track_search (track, time);
  while (index > 0 && kvs_track_get_span (track, index - 1).end >= time)
    index--;
  return index;
}

KvsIndexRange
kvs_track_find_starts (const KvsTrack *track, KvsRange range)
{
  const guint32 first = kvs_track_search (track, range.from);

  /* Most ranges that are asked about are those of one exit, and hold nothing. */
  if (first == track->length || kvs_track_get_span (track, first).start >= range.to)
    return (KvsIndexRange){ .first = first, .end = first };
  return (KvsIndexRange){ .first = first, .end = kvs_track_search (track, range.to) };
}

gboolean
kvs_track_find_span_at (const KvsTrack *track, gint64 time, guint32 *index)
{
  *index = kvs_track_search_end (track, time + 1);
  return *index < track->length && kvs_track_get_span (track, *index).start <= time;
}

/* The spans must lie in one block. */
static void
read_block (const KvsTrack *track, guint32 first, guint32 end, gboolean totals_suffice,
            KvsBlock *block)
{
  const KvsChunk *chunk = get_chunk (track, first);
  const guint32 *first_totals = &chunk->first_totals[(first - chunk->first) / KVS_BLOCK_SPANS];
  const gboolean is_whole =
      first % KVS_BLOCK_SPANS == 0 && end == MIN (first + KVS_BLOCK_SPANS, track->length);
  const gboolean has_totals = is_whole && first_totals[1] > first_totals[0];

  kvs_block_clear (block);
  *block = has_totals && totals_suffice
               ? (KvsBlock){ .first = first, .count = end - first }
               : kvs_chunk_get_columns (chunk, first - chunk->first, end - chunk->first);
  if (has_totals)
    {
      block->totals = chunk->totals + first_totals[0];
      block->n_totals = first_totals[1] - first_totals[0];
    }
}

static gboolean
read_first (const KvsTrack *track, KvsIndexRange *range, gboolean totals_suffice, KvsBlock *block)
{
  const guint32 first = range->first;

  if (first >= range->end)
    return FALSE;
  range->first = MIN (range->end, (first / KVS_BLOCK_SPANS + 1) * KVS_BLOCK_SPANS);
  read_block (track, first, range->first, totals_suffice, block);
  return TRUE;
}

gboolean
kvs_track_next_block (const KvsTrack *track, KvsIndexRange *range, KvsBlock *block)
{
  return read_first (track, range, FALSE, block);
}

gboolean
kvs_totals_iter_next_block (KvsTotalsIter *iter)
{
  KvsBlock *block = &iter->block;

  if (!read_first (iter->track, &iter->rest, !iter->is_by_span, block))
    return FALSE;
  if (iter->is_by_span)
    block->n_totals = 0;
  iter->position = 0;
  iter->n_positions = block->n_totals ? block->n_totals : block->count;
  return TRUE;
}

gboolean
kvs_track_previous_block (const KvsTrack *track, KvsIndexRange *range, KvsBlock *block)
{
  const guint32 end = range->end;

  if (range->first >= end)
    return FALSE;
  range->end = MAX (range->first, (end - 1) / KVS_BLOCK_SPANS * KVS_BLOCK_SPANS);
  read_block (track, range->end, end, FALSE, block);
  return TRUE;
}

static guint64
get_guest_time_before (const KvsTrack *track, gint64 time)
{
  const guint32 n_begun = kvs_track_search (track, time);
  const KvsChunk *chunk;
  guint32 position;
  g_auto (KvsBlock) earlier = { 0 };
  KvsSpan last;
  guint64 sum;

  if (n_begun == 0)
    return 0;
  chunk = get_chunk (track, n_begun - 1);
  position = n_begun - 1 - chunk->first;
  earlier = kvs_chunk_get_columns (chunk, position - position % KVS_BLOCK_SPANS, position);
  sum = kvs_track_state_advance (chunk->states[position / KVS_BLOCK_SPANS], &earlier).guest_time;
  last = kvs_track_get_span (track, n_begun - 1);
  if (last.flags & KVS_SPAN_THEN_GUEST)
    sum += CLAMP (time, last.end, last.gap_end) - last.end;
  return sum;
}

guint64
kvs_track_get_guest_time (const KvsTrack *track, KvsRange range)
{
  return get_guest_time_before (track, range.to) - get_guest_time_before (track, range.from);
}

guint
kvs_track_count_chunks (const KvsTrack *track)
{
  return track->n_chunks;
}

guint
kvs_track_find_chunk (const KvsTrack *track, guint32 index)
{
  return index / KVS_CHUNK_SPANS;
}

KvsIndexRange
kvs_track_get_chunk_spans (const KvsTrack *track, guint chunk)
{
  const guint32 first = track->chunks[chunk]->first;

  return (KvsIndexRange){ .first = first, .end = first + track->chunks[chunk]->length };
}

KvsBlock
kvs_track_read_chunk (const KvsTrack *track, guint chunk)
{
  return kvs_chunk_get_columns (track->chunks[chunk], 0, track->chunks[chunk]->length);
}

const KvsSummary *
kvs_track_get_summary (const KvsTrack *track, guint chunk, const guint32 *families)
{
  KvsChunk *own = track->chunks[chunk];
  KvsSummary *summary = g_atomic_pointer_get (&own->summary);
  g_auto (KvsBlock) columns = { 0 };

  if (summary)
    return summary;
  columns = kvs_track_read_chunk (track, chunk);
  summary = kvs_summary_new_for_classes (&columns, families);
  /* Another thread may have made the same summary meanwhile. */
  if (summary && !g_atomic_pointer_compare_and_exchange (&own->summary, NULL, summary))
    kvs_summary_free (summary);
  return g_atomic_pointer_get (&own->summary);
}
