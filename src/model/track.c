#include "model/track.h"

#include <string.h>

#define MIN_GROWTH 16

/* With more classes than this, a block's totals would be as long to read as its spans. */
#define MAX_BLOCK_CLASSES (KVS_BLOCK_SPANS / 8)
#define N_SLOTS (MAX_BLOCK_CLASSES * 4)

guint32
kvs_track_search (const KvsTrack *track, gint64 time)
{
  guint32 low = 0;

  for (guint32 count = track->length; count > 0; count /= 2)
    if (track->starts[low + count / 2] < time)
      low += count - count / 2;
  return low;
}

guint32
kvs_track_search_end (const KvsTrack *track, gint64 time)
{
  guint32 index = kvs_track_search (track, time);

  while (index > 0 && kvs_track_end (track, index - 1) >= time)
    index--;
  return index;
}

static guint64
sum_guest_time (const KvsTrack *track, guint32 first, guint32 end)
{
  guint64 sum = 0;

  for (guint32 i = first; i < end; i++)
    if (G_LIKELY (kvs_track_flags (track, i) & KVS_SPAN_THEN_GUEST))
      sum += track->starts[i + 1] - kvs_track_end (track, i);
  return sum;
}

guint64
kvs_track_guest_before (const KvsTrack *track, guint32 index)
{
  guint32 block = index / KVS_BLOCK_SPANS;

  return (block ? track->blocks[block].guest_before : 0) +
         sum_guest_time (track, block * KVS_BLOCK_SPANS, index);
}

static gsize
get_row_size (const KvsTrack *track, gboolean with_pcs)
{
  return sizeof *track->starts + sizeof *track->extents + (with_pcs ? sizeof *track->pcs : 0) +
         sizeof *track->classes;
}

gboolean
kvs_track_init (KvsTrack *track, KvsArena *arena, gsize capacity, gboolean with_pcs)
{
  gsize size;

  *track = (KvsTrack){ .arena = arena };
  if (capacity == 0)
    return TRUE;
  if (capacity > G_MAXINT32 ||
      !g_size_checked_mul (&size, capacity, get_row_size (track, with_pcs)))
    return FALSE;
  track->starts = kvs_arena_take (arena, size);
  if (!track->starts)
    return FALSE;
  track->extents = (guint64 *) track->starts + capacity;
  track->pcs = with_pcs ? track->extents + capacity : NULL;
  track->classes = (guint32 *) ((with_pcs ? track->pcs : track->extents) + capacity);
  track->capacity = capacity;
  return TRUE;
}

gboolean
kvs_track_grow (KvsTrack *track)
{
  const gboolean with_pcs = track->pcs != NULL;
  KvsTrack larger;

  if (!kvs_track_init (&larger, track->arena, (gsize) track->capacity * 2 + MIN_GROWTH, with_pcs))
    return FALSE;
  g_assert (larger.starts);
  larger.length = track->length;
  if (track->length > 0)
    {
      memcpy (larger.starts, track->starts, track->length * sizeof *track->starts);
      memcpy (larger.extents, track->extents, track->length * sizeof *track->extents);
      memcpy (larger.classes, track->classes, track->length * sizeof *track->classes);
      if (with_pcs)
        memcpy (larger.pcs, track->pcs, track->length * sizeof *track->pcs);
    }
  kvs_arena_release (track->starts, track->capacity * get_row_size (track, with_pcs));
  *track = larger;
  return TRUE;
}

static gboolean
resize_totals (KvsTrack *track, gsize count)
{
  KvsTotals *totals = g_try_renew (KvsTotals, track->totals, count);

  if (totals)
    track->totals = totals;
  return totals != NULL;
}

/* Returns the number of classes, or 0 if there are too many. */
static guint
summarize_block (const KvsTrack *track, guint32 first, KvsTotals *totals)
{
  guint16 slots[N_SLOTS] = { 0 }; /* index + 1 */
  guint n_totals = 0;

  for (guint32 i = first; i < first + KVS_BLOCK_SPANS; i++)
    {
      guint32 class_id = track->classes[i];
      guint64 duration = kvs_track_duration (track, i);
      guint slot = class_id % N_SLOTS;
      KvsTotals *sum;

      while (slots[slot] && totals[slots[slot] - 1].class_id != class_id)
        slot = (slot + 1) % N_SLOTS;
      if (G_UNLIKELY (!slots[slot]))
        {
          if (n_totals == MAX_BLOCK_CLASSES)
            return 0;
          totals[n_totals] =
              (KvsTotals){ .class_id = class_id, .min = duration, .max = duration, .longest = i };
          slots[slot] = ++n_totals;
        }
      sum = &totals[slots[slot] - 1];
      sum->count++;
      sum->total += duration;
      sum->squares += (double) (gint64) duration * (double) (gint64) duration;
      sum->min = MIN (sum->min, duration);
      if (G_UNLIKELY (duration > sum->max))
        {
          sum->max = duration;
          sum->longest = i;
        }
    }
  return n_totals;
}

gboolean
kvs_track_summarize (KvsTrack *track)
{
  guint32 n_blocks = track->length / KVS_BLOCK_SPANS;
  gsize n_totals = 0, capacity = 0;

  if (n_blocks == 0)
    return TRUE;
  track->blocks = g_try_new0 (KvsBlock, n_blocks + 1);
  if (!track->blocks)
    return FALSE;
  for (guint32 i = 0; i < n_blocks; i++)
    {
      KvsBlock *block = &track->blocks[i];
      guint32 first = i * KVS_BLOCK_SPANS;

      if (n_totals + MAX_BLOCK_CLASSES > capacity)
        {
          capacity = 2 * capacity + MAX_BLOCK_CLASSES;
          if (!resize_totals (track, capacity))
            return FALSE;
        }
      block->first_totals = n_totals;
      block->n_totals = summarize_block (track, first, track->totals + n_totals);
      block[1].guest_before =
          block->guest_before +
          (track->pcs ? sum_guest_time (track, first, first + KVS_BLOCK_SPANS) : 0);
      n_totals += block->n_totals;
    }
  return resize_totals (track, n_totals + 1);
}

void
kvs_track_clear (KvsTrack *track)
{
  g_free (track->blocks);
  g_free (track->totals);
  *track = (KvsTrack){ 0 };
}
